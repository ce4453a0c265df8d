import re
from functools import partial
from xml.etree import ElementTree

import pandas as pd
from click.testing import CliRunner
from PIL import Image

from aggregation.learning import simulated_doctors, two_cluster_experiment
from aggregation.reproduction import networks
from crowdlab.cli import main


def reproduce(*arguments):
    return CliRunner().invoke(main, ["reproduce", *map(str, arguments)], catch_exceptions=False)


def test_the_page_stands_alone_and_each_figure_has_its_files(tmp_path, monkeypatch):
    fewer = partial(two_cluster_experiment, training=300, testing=300)
    monkeypatch.setattr(networks, "two_cluster_experiment", fewer)
    result = reproduce("--out", tmp_path, "--only", "5", "--only", "clusters")
    assert result.exit_code == 0
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert re.search(r"<td>37</td>\s*<td>38</td>", page)
    assert set(re.findall(r'(?:src|href)="(#|\w+:?)', page)) == {"#", "data:"}
    assert page.count("<img") == 5
    assert (
        "Threshold cost (0.45)" in ElementTree.parse(tmp_path / "figure-5.svg").getroot().itertext()
    )
    with Image.open(tmp_path / "figure-5.png") as image:
        assert image.width > 2 * 1000
    curves = pd.read_csv(tmp_path / "figure-5.csv").set_index(["panel", "series", "x"])["y"]
    assert curves["Squared cost", "choosing", 0] == 0.5
    numbers = pd.read_csv(tmp_path / "numbers.csv").set_index("quantity")
    assert 0.49 < float(numbers.loc["Error of the mean", "ours"]) < 0.51


def test_figure_7_takes_a_users_tables(tmp_path, monkeypatch):
    monkeypatch.setattr("aggregation.learning.diagnoses._STEPS", 20)
    files = tmp_path / "responses.csv", tmp_path / "questions.csv"
    for frame, file in zip(simulated_doctors(), files, strict=True):
        frame.to_csv(file, index=False)
    result = reproduce("--out", tmp_path, "--only", "7", "--splits", 2, "--figure-7", *files)
    assert result.exit_code == 0
    data = pd.read_csv(tmp_path / "figure-7.csv")
    assert data["panel"].str.endswith("(your simulated table)").all()
    by_size = data[data["panel"].str.startswith("C")]
    assert by_size.groupby("series").size().tolist() == [4] * 4
    assert "0.804 ± 0.060" in (tmp_path / "index.html").read_text(encoding="utf-8")


def test_mistakes_get_one_message(tmp_path):
    (file := tmp_path / "file").touch()
    assert "Cannot write to" in reproduce("--out", file / "folder", "--only", "5").stderr
    assert "give --figure-7" in reproduce("--out", tmp_path, "--study", "moles").stderr
    left_out = reproduce("--out", tmp_path, "--only", "5", "--figure-4", file, file)
    assert "leaves out Figure 4" in left_out.stderr
