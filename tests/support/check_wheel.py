"""Build the wheel, install it outside the checkout, and run the demo from it.

Run as `python -m tests.support.check_wheel`.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.site import Site, eventually

ROOT = Path(__file__).resolve().parents[2]


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


def install(folder):
    # The wheel is built from the source archive, so this checks both.
    uv("build", ROOT, "--out-dir", folder / "dist")
    uv("venv", "--python", sys.executable, folder / "venv")
    [wheel] = folder.glob("dist/*.whl")
    pins = ("--constraint", ROOT / "requirements.lock")
    uv("pip", "install", "--compile-bytecode", "--python", folder / "venv", *pins, wheel)
    return folder / "venv" / "bin" / "crowdlab"


def check_demo(site):
    visitor = site.visit(re.search(r"Take part: (\S+)", site.output)[1]).submit()
    assert "Step 1 of" in visitor.text
    researcher, results = site.researcher(), "/admin/studies/demo-resistant/results/"
    eventually(lambda: "Danube" in researcher.open(results).text)
    for page in (visitor, researcher):
        for address in re.findall(r'(?:href|src)="(/static/[^"]+)"', page.page.html):
            assert page.client.get(address).status_code == 200, address


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="crowdlab-wheel-") as scratch:
        site = Site(Path(scratch), {}, program=[install(Path(scratch))])
        try:
            check_demo(site.start("demo"))
        finally:
            site.stop()
    print("The wheel runs the demo.")
