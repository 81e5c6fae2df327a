import atexit
import json
import os
import shutil
import tempfile

# Before the settings are read, so that no test can touch a real site's home or broker.
_home = tempfile.mkdtemp(prefix="cafa-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith(("CAFA_", "AWS_"))]:
    if not _name.startswith("CAFA_TEST_"):
        del os.environ[_name]
os.environ |= {"CAFA_HOME": _home, "CAFA_CACHE": f"{_home}/cache", "CAFA_BROKER_URL": "memory://"}
os.environ |= json.loads(os.environ.get("CAFA_TEST_SERVICES", "{}"))

from cafa_site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test would list every static file
