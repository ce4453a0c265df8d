import json
import subprocess
import sys

import pytest

from tests.conftest import ROOT

pytestmark = pytest.mark.one_database


def test_from_a_study_file_to_an_export_with_no_server(site):
    assert site.run("load", ROOT / "examples" / "private.yaml").stdout == "/s/private/\n"
    assert site.run("simulate", "private", "--participants", 12).stdout == ""
    analysed = site.run("analyse", "private", "--format", "json")
    assert "simulated" in analysed.stderr
    assert {row["n"] for row in json.loads(analysed.stdout) if row["method"] == "median"} == {12}
    site.run("report", "private", "--out", "out/report.html")
    site.run("export", "private", "--out", "out")
    assert "piano" in (site.folder / "out" / "report.html").read_text(encoding="utf-8")
    files = ["out/responses.csv", "--questions", "out/questions.csv"]
    again = site.run("aggregate", *files, "--settings", "out/analysis.json", "--format", "csv")
    assert again.stdout == (site.folder / "out" / "results.csv").read_text(encoding="utf-8")


def test_a_users_mistake_gets_one_message_and_stores_nothing(site):
    (site.folder / "bad.yaml").write_text("slug: bad\ntitel: T\n")
    mistakes = {
        ("load", "bad.yaml"): "line 2",
        ("load", "missing.yaml"): "does not exist",
        ("analyse", "bad"): "There is no study “bad”",
        ("import", "bad", "bad.yaml"): "Error",
        ("lode",): "No such command",
    }
    for arguments, message in mistakes.items():
        done = site.run(*arguments, check=False)
        assert (done.returncode > 0, done.stdout, message in done.stderr) == (True, "", True)


def test_the_models_and_the_migrations_agree(site):
    assert "No changes" in site.run("makemigrations", "--check", "--dry-run").stdout


def test_manage_py_aggregates_a_file_without_django_or_a_data_folder(site):
    (site.folder / "a.csv").write_text("question,participant,answer\nq,a,1.5\nq,b,2.5\n")
    command = [sys.executable, "-X", "importtime", ROOT / "manage.py", "aggregate", "a.csv"]
    done = subprocess.run(
        command, cwd=site.folder, env=site.environment, capture_output=True, text=True
    )
    assert (done.returncode, "django" in done.stderr) == (0, False)
    assert not (site.folder / "home").exists()
