"""The product's own settings, with a data folder that lasts for one test run."""

import atexit
import os
import shutil
import tempfile

os.environ["CROWDLAB_HOME"] = _home = tempfile.mkdtemp(prefix="crowdlab-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)

from crowdlab.settings import *  # noqa: E402, F403
from crowdlab.settings import DATABASES, HOME  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads meet the same locks as in production.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
else:
    DATABASES["default"]["TEST"] = {"NAME": f"crowdlab_test_{os.getpid()}"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
