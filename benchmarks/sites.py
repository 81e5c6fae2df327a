"""Run the `cafa` command against a site of its own, for the benchmarks and the tests."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import psutil
import requests

from benchmarks.services import eventually

_TOKENS = """
for name in {names!r}:
    print(ApiToken.issue(User.objects.get_or_create(username=name)[0], "script"))
"""


class Running:
    """A command that goes on until it is stopped, with all its processes in one group."""

    def __init__(
        self, command: list[str], variables: dict[str, str], log: Path, until: str
    ) -> None:
        self.command, self.variables, self.log, self.until = command, variables, log, until
        log.write_text("")

    def start(self) -> str:
        """Gives what it printed, once that holds `until`."""
        earlier = len(self.log.read_text())
        with self.log.open("a") as output:
            self.process = subprocess.Popen(
                self.command, env=self.variables, stdout=output, stderr=output, process_group=0
            )
        eventually(lambda: self.until in self.log.read_text()[earlier:] or self.process.poll())
        assert self.process.poll() is None, self.log.read_text()
        return self.log.read_text()[earlier:]

    def kill(self) -> None:
        family = psutil.Process(self.process.pid).children(recursive=True)
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        psutil.wait_procs(family, timeout=10)  # a dying web process still holds the port


class Site:
    def __init__(self, home: Path, program: Sequence[object] = (), **variables: str) -> None:
        prefixes = ("CAFA_", "DJANGO_", "AWS_")
        ambient = {k: v for k, v in os.environ.items() if not k.startswith(prefixes)}
        own = {"CAFA_HOME": str(home), "CAFA_CACHE": os.environ.get("CAFA_CACHE", "")}
        home.mkdir(parents=True, exist_ok=True)
        self.home, self.logs, self.variables = home, home, ambient | own | variables
        self.program = [*map(str, program or (sys.executable, "-m", "cafa_site"))]

    def attempt(self, *arguments: object, **options: Any) -> subprocess.CompletedProcess[Any]:
        command, options = [*self.program, *map(str, arguments)], {"text": True, **options}
        return subprocess.run(command, capture_output=True, env=self.variables, **options)

    def cafa(self, *arguments: object) -> str:
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stderr
        return str(done.stdout)

    def python(self, code: str) -> str:
        """In Django's shell, which has every model imported."""
        return self.cafa("manage", "shell", "--verbosity=0", "-c", code)

    @contextmanager
    def running(self, *arguments: object, until: str) -> Iterator[Running]:
        command = [*self.program, *map(str, arguments)]
        running = Running(command, self.variables, self.logs / f"{arguments[0]}.log", until)
        try:
            running.start()
            yield running
        finally:
            running.process.terminate()
            running.process.wait()

    @contextmanager
    def serving(self, *options: object) -> Iterator[Self]:
        with self.running("serve", "--port", "0", *options, until="Ctrl-C") as self.server:
            printed = self.server.log.read_text()
            self.url = re.findall(r"http://127.0.0.1:\d+", printed)[0]
            self.password = "".join(re.findall(r", password (\w+)", printed))
            self.server.command += ["--port", self.url.rpartition(":")[2]]  # for a restart
            yield self

    def sessions(self, usernames: Sequence[str]) -> list[requests.Session]:
        """Requests with a new token of each account, which is made if need be."""
        sessions = []
        for token in self.python(_TOKENS.format(names=list(usernames))).split():
            sessions.append(session := requests.Session())
            session.headers["Authorization"] = f"Bearer {token}"
        return sessions

    def session(self, username: str) -> requests.Session:
        return self.sessions([username])[0]

    def board(self, slug: str, **parameters: Any) -> Any:
        url = f"{self.url}/api/v1/challenges/{slug}/leaderboard/"
        return requests.get(url, parameters, timeout=30).json()

    def rows(self, slug: str, **parameters: Any) -> dict[str, Any]:
        return {row["method"]: row for row in self.board(slug, **parameters)["results"]}
