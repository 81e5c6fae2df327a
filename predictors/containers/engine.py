"""Podman or Docker: which there is, what it can enforce, and how a container is confined."""

import json
import os
import resource
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from assessment.formats.text.limits import GB
from assessment.scoring.errors import InputError

DATA, OUTPUT = "/app/data", "/app/output"
_NOBODY, _PLENTY = 65534, 32768
# It outlives its parent, and is no descendant, which a watchdog would kill too. When the pipe
# closes, for whatever reason, it removes the container. The second time is for one being created.
_GUARD = 'exec 3<&0; (read -r _ <&3; "$0" rm -f "$@"; sleep 3; "$0" rm -f "$@") &'


@dataclass(frozen=True)
class Limits:
    memory_gb: float = 32
    processes: int = 512
    minutes: float = 48 * 60
    output_gb: float = 20  # all that it writes outside its memory
    threads: int = len(os.sched_getaffinity(0))
    has_gpu: bool = False


@dataclass(frozen=True)
class Engine:
    program: str

    @classmethod
    def find(cls) -> "Engine":
        chosen = os.environ.get("CAFA_CONTAINER_ENGINE")
        if not (
            found := next(filter(shutil.which, [chosen] if chosen else ["podman", "docker"]), "")
        ):
            raise InputError(f"Running an image needs {chosen or 'Podman or Docker'}. Install it.")
        return cls(found)

    def ask(self, *arguments: str) -> str:
        done = subprocess.run([self.program, *arguments], capture_output=True, check=False)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()[-600:]
            raise InputError(f"{self.program} {arguments[0]} failed: {said}")
        return done.stdout.decode(errors="replace")

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return dict(json.loads(self.ask("info", "--format", "{{json .}}")))

    @property
    def _is_podman(self) -> bool:
        return "host" in self._facts  # a program called docker may be Podman

    def unenforced(self) -> list[str]:
        """The limits that this machine would let pass without an error."""
        if not self._is_podman:
            names = {"memory": "MemoryLimit", "swap": "SwapLimit", "processes": "PidsLimit"}
            return [limit for limit, name in names.items() if not self._facts.get(name)]
        host = self._facts["host"]
        is_powerless = host["security"]["rootless"] and host["cgroupVersion"] == "v1"
        controllers = () if is_powerless else host["cgroupControllers"] or ()
        names = {"memory": "memory", "processes": "pids"}
        return [limit for limit, name in names.items() if name not in controllers]

    def require_limits(self) -> None:
        if lacking := self.unenforced():
            raise InputError(
                f"{self.program} cannot limit a container's {' or '.join(lacking)} on this "
                "machine, so it runs no team's image. It needs those cgroup controllers."
            )

    @contextmanager
    def container(
        self, name: str, image: str, arguments: list[str], folder: Path, limits: Limits
    ) -> Iterator[None]:
        """It is created, but not started. It is removed even if this process is killed."""
        at_once = ["--time", "0"] * self._is_podman + ["--volumes", name]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = ["sh", "-c", _GUARD, self.program, *at_once]
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True, **quiet):  # type: ignore[call-overload]
            try:
                self.ask(
                    "create",
                    "--name",
                    name,
                    *self._confinement(folder, limits),
                    "--",
                    image,
                    *arguments,
                )
                if not self._is_podman and self._volumes(name):
                    raise InputError("The image declares a VOLUME, whose size Docker cannot limit.")
                yield
            finally:
                subprocess.run(
                    [self.program, "rm", "-f", *at_once], check=False, capture_output=True
                )

    def state(self, name: str) -> dict[str, Any]:
        return dict(json.loads(self.ask("inspect", "--format", "{{json .State}}", name)))

    def _volumes(self, name: str) -> bool:
        mounts = json.loads(self.ask("inspect", "--format", "{{json .Mounts}}", name))
        return any(mount["Type"] == "volume" for mount in mounts)

    def _confinement(self, folder: Path, limits: Limits) -> list[str]:
        memory, largest = round(limits.memory_gb * GB), round(limits.output_gb * GB)
        user = f"{os.getuid() or _NOBODY}:{os.getgid() or _NOBODY}"
        options = [
            *("--network=none", "--read-only", f"--user={user}", "--cap-drop=ALL"),
            *("--security-opt=no-new-privileges", "--no-healthcheck", "--log-driver=none"),
            *(f"--memory={memory}", f"--memory-swap={memory}", f"--pids-limit={limits.processes}"),
            *(f"--ulimit=fsize={largest}:{largest}", "--ulimit=core=0:0"),
            *(f"--ulimit={name}={most}:{most}" for name, most in _within_reach()),
            *("--tmpfs=/tmp:rw,exec,mode=1777", "--shm-size=1g", "--env=HOME=/tmp"),
            *(f"--volume={folder}/data:{DATA}:ro,z", f"--volume={folder}/output:{OUTPUT}:z"),
        ]
        if not self._is_podman:
            return options + ["--gpus=all"] * limits.has_gpu
        # Its own time limit is for the day that both this process and the guard are gone.
        options += [f"--timeout={round(60 * limits.minutes) + 60}", "--http-proxy=false"]
        options += [
            "--image-volume=ignore",
            "--systemd=false",
            *["--userns=keep-id"] * bool(os.getuid()),
        ]
        return options + ["--device=nvidia.com/gpu=all"] * limits.has_gpu


def _within_reach() -> Iterator[tuple[str, int]]:
    """Given any ulimit, Podman asks for a million of these, which a machine may refuse."""
    for name, kind in (("nofile", resource.RLIMIT_NOFILE), ("nproc", resource.RLIMIT_NPROC)):
        _, most = resource.getrlimit(kind)
        yield name, most if 0 < most < _PLENTY else _PLENTY
