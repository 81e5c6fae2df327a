"""Real processes on loopback: `cafa serve`, PostgreSQL and Redis."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import requests

from tests.conftest import require


def eventually(check, seconds=180):
    deadline = time.monotonic() + seconds
    while not (outcome := check()):
        assert time.monotonic() < deadline, f"{check} did not come true"
        time.sleep(0.2)
    return outcome


class Site:
    def __init__(self, home, **variables):
        ambient = {k: v for k, v in os.environ.items() if not k.startswith(("CAFA_", "DJANGO_"))}
        own = {"CAFA_HOME": str(home), "CAFA_CACHE": os.environ["CAFA_CACHE"]}
        self.home, self.variables = home, ambient | own | variables

    def cafa(self, *arguments):
        done = subprocess.run(
            _cafa(arguments), env=self.variables, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def running(self, *arguments, until):
        """Gives what the command printed, once that holds `until`."""
        log = self.home / f"{arguments[0]}.log"
        with (
            log.open("w") as output,
            _process(_cafa(arguments), env=self.variables, stdout=output, stderr=output) as process,
        ):
            eventually(lambda: until in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield log.read_text()
        assert "Traceback" not in log.read_text(), log.read_text()

    @contextmanager
    def serving(self, *options):
        with self.running("serve", "--port", "0", *options, until="Ctrl-C") as printed:
            self.url = re.search(r"http://127.0.0.1:\d+", printed)[0]
            self.password = re.search(r"password (\w+)", printed)[1]
            yield self

    def session(self, username):
        """Requests with a new token of an account, which is made if need be."""
        code = (
            f"print(ApiToken.issue(User.objects.get_or_create(username={username!r})[0], 'test'))"
        )
        session = requests.Session()
        session.headers["Authorization"] = (
            "Bearer " + self.cafa("manage", "shell", "-c", code).split()[-1]
        )
        return session

    def board(self, slug, **parameters):
        url = f"{self.url}/api/v1/challenges/{slug}/leaderboard/"
        return requests.get(url, parameters, timeout=30).json()

    def rows(self, slug, **parameters):
        return {row["method"]: row for row in self.board(slug, **parameters)["results"]}


@contextmanager
def postgres_and_redis():
    """Gives the variables that docker-compose.yml sets."""
    initdb = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    require(initdb and shutil.which("redis-server"), "PostgreSQL and Redis")
    programs, quiet = Path(initdb).resolve().parent, {"stdout": subprocess.DEVNULL}
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        options = quiet | {"cwd": folder, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "postgres")
            options["user"] = "postgres"
        subprocess.run([initdb, "-U", "cafa", "-E", "UTF8", "-N", "data"], check=True, **options)
        database, broker = _free_port(), _free_port()
        postgres = [programs / "postgres", "-D", "data", "-p", database, "-k", folder, "-F"]
        stack.enter_context(_process(postgres, **options))
        redis = ["redis-server", "--bind", "127.0.0.1", "--port", broker, "--save", ""]
        stack.enter_context(_process(redis, **options))
        is_ready = [programs / "pg_isready", "-h", "127.0.0.1", "-p", database]
        eventually(lambda: subprocess.run(is_ready, **quiet).returncode == 0)
        yield {
            "CAFA_DATABASE_URL": f"postgres://cafa@127.0.0.1:{database}/postgres",
            "CAFA_BROKER_URL": f"redis://127.0.0.1:{broker}/0",
        }


def _cafa(arguments):
    return [sys.executable, "-m", "cafa_site", *map(str, arguments)]


@contextmanager
def _process(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])
