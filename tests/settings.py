"""The site's own settings, kept away from the user's data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["RECSITE_DATA_DIR"] = tempfile.mkdtemp(prefix="recsite-test-")
os.environ["RECSITE_SECRET_KEY"] = "for tests only"
atexit.register(shutil.rmtree, os.environ["RECSITE_DATA_DIR"], ignore_errors=True)
# Playwright runs an event loop, which Django would take for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from recsite.settings import *  # noqa: F403
from recsite.settings import DATA_DIR, DATABASES

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that threads and second connections meet the locks that they meet in use.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
