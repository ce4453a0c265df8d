"""What each released version stored (see tests/support/make_fixtures.py) still opens whole."""

import csv
import gzip
import io
import json
import zipfile

import pytest

from experiments.studies.files import read_path
from tests.support.load import count, sql
from tests.support.make_fixtures import FIXTURES
from tests.support.site import Site, installation

pytestmark = pytest.mark.parametrize("stored", sorted(FIXTURES.iterdir()), ids=lambda p: p.name)


def assert_exports_the_same(site, stored, tables=None):
    """Later versions may add columns and files, and must keep these."""

    def rows(content):
        reader = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
        return [{column: cell.removesuffix(".0") for column, cell in r.items()} for r in reader]

    site.run("export", "stored", "--out", "out")
    with zipfile.ZipFile(stored / "export.zip") as export:
        every = [n for n in export.namelist() if n.endswith(".csv") and n != "codebook.csv"]
        assert len(rows(export.read("responses.csv"))) == 24
        for name in tables or every:
            then, now = rows(export.read(name)), rows((site.folder / "out" / name).read_bytes())
            assert [{c: new[c] for c in old} for old, new in zip(then, now, strict=True)] == then
    assert read_path(site.folder / "out" / "study.zip").pictures["map.png"].width == 40


def assert_has_every_row(site, stored):
    with zipfile.ZipFile(stored / "backup.zip") as backup:
        rows = json.loads(backup.read("manifest.json"))["rows"]
    for label, expected in rows.items():
        if expected and not label.startswith(("contenttypes", "auth.permission")):
            assert count(site, label.replace(".", "_")) == expected, label


def test_the_database(stored, tmp_path):
    site = Site(tmp_path, {"DATABASE_URL": ""})
    (tmp_path / "home").mkdir()
    content = gzip.decompress((stored / "db.sqlite3.gz").read_bytes())
    (tmp_path / "home" / "db.sqlite3").write_bytes(content)
    assert_exports_the_same(site, stored)
    assert_has_every_row(site, stored)
    assert count(site, "participation_participant WHERE token IS NOT NULL") == 0
    assert count(site, "auth_user WHERE password NOT LIKE '!%'") == 0
    assert count(site, "studies_apikey") == count(site, "crowdlab_sitekey") == 0


def test_the_backup(stored, tmp_path):
    with installation(tmp_path) as site:
        site.run("restore", stored / "backup.zip")
        assert_exports_the_same(site, stored)
        assert_has_every_row(site, stored)
        assert float(sql(site, "SELECT amount FROM recruitment_payment")[0][0]) == 1.1


def test_the_export(stored, tmp_path):
    with installation(tmp_path) as site:
        site.run("import", "stored", stored / "export.zip")
        assert_exports_the_same(site, stored, ["responses.csv", "questions.csv"])


def test_the_study_files(stored):
    studies = {file.name: read_path(file) for file in (stored / "studies").iterdir()}
    assert len(studies) > 10
    illustrated = studies["stored.zip"]
    assert [question.id for question in illustrated.spec.questions] == ["width", "007", "rain"]
    assert illustrated.spec.consent.endswith("Größe, année, 数.")
    assert illustrated.pictures["map.png"].height == 30
