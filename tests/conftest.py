import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parent.parent
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """`make check` leaves nothing out: there, a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("CROWDLAB_TEST_EVERYTHING"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real data sets, which is no part of the repository."""
    folder = Path(os.environ.get("CROWDLAB_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real data sets are missing: set CROWDLAB_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="module")
def browser():
    """Real Chromium. It lasts for one module, since its event loop gets in the way of the ORM."""
    from playwright.sync_api import sync_playwright

    found = os.environ.get("CROWDLAB_TEST_BROWSER") or next(
        filter(None, map(shutil.which, BROWSERS)), None
    )
    if not found:
        pytest.skip("Chromium is missing: install it, or set CROWDLAB_TEST_BROWSER to its path")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=found)
        yield chromium
        chromium.close()
