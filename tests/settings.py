import atexit
import os
import shutil
import tempfile

# Before the settings are read, so that no test can touch a real site's home or broker.
_home = tempfile.mkdtemp(prefix="cafa-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in ("CAFA_URL", "CAFA_EMAIL_URL", "CAFA_QUEUES"):
    os.environ.pop(_name, None)
os.environ |= {
    "CAFA_HOME": _home,
    "CAFA_CACHE": f"{_home}/cache",
    "CAFA_BROKER_URL": "memory://",
    "CAFA_DATABASE_URL": os.environ.get("CAFA_TEST_DATABASE_URL", ""),
}

from cafa_site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test would list every static file
