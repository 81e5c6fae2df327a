"""Run one image within its limits, and say plainly why it failed if it did."""

import os
import re
import shutil
import signal
import stat
import subprocess
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import IO

from assessment.formats.text.limits import GB
from assessment.scoring.errors import InputError
from predictors.containers.engine import DATA, OUTPUT, Engine, Limits
from predictors.containers.inputs import FILES, write_inputs
from predictors.core.task import Progress, Task

PREDICTIONS = "predictions.tsv"
_LOOK_SECONDS = 0.2
_MOST_FILES = 10_000
_LEAST_FREE_BYTES = 256 << 20
_NO_MORE_PROCESSES = r"can(no|')t fork|[Rr]esource temporarily unavailable|can't start new thread"


class Log:
    """The end of what a container prints."""

    KEPT_BYTES = 64_000

    def __init__(self, echo: Callable[[bytes], object] = lambda text: None) -> None:
        self._end, self._echo = b"", echo

    def follow(self, stream: IO[bytes]) -> None:
        while piece := os.read(stream.fileno(), 1 << 16):
            self._end = (self._end + piece)[-self.KEPT_BYTES :]
            self._echo(piece)

    def __str__(self) -> str:
        return self._end.decode(errors="replace").replace("\0", "")


@contextmanager
def predictions_of(
    engine: Engine, image: str, task: Task, limits: Limits, log: Log
) -> Iterator[Path]:
    """The file lasts as long as the block. `task.report` may raise to stop the container."""
    name = f"cafa-{uuid.uuid4().hex}"
    arguments = [word for option, file in FILES.items() for word in (option, f"{DATA}/{file}")]
    arguments += ["--output_file", f"{OUTPUT}/{PREDICTIONS}", "--num_threads", str(limits.threads)]
    with tempfile.TemporaryDirectory() as scratch:
        data, output = (Path(scratch, part) for part in ("data", "output"))
        task.report(Progress("Preparing its data"))
        data.mkdir()
        write_inputs(task, data)
        output.mkdir()
        for path in (data, *data.iterdir(), output):  # its user may be nobody
            path.chmod(0o777 if path == output else 0o755)
        task.report(Progress("Getting the image"))
        with engine.container(name, image, arguments, Path(scratch), limits):
            status = _watch(engine, name, output, task, limits, log)
            _require_success(
                status, engine.state(name).get("OOMKilled", False), output, limits, log
            )
        yield _written(output)


def _watch(engine: Engine, name: str, output: Path, task: Task, limits: Limits, log: Log) -> int:
    command, started = [engine.program, "start", "--attach", name], time.monotonic()
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, **pipes) as process:  # type: ignore[call-overload]
        (reader := threading.Thread(target=log.follow, args=[process.stdout])).start()
        try:
            while process.poll() is None:
                task.report(Progress("Running"))
                _require_little_output(output, limits)
                if time.monotonic() - started > 60 * limits.minutes:
                    allowed = timedelta(seconds=round(60 * limits.minutes))
                    raise InputError(f"The image ran past its time limit of {allowed}.")
                time.sleep(_LOOK_SECONDS)
        finally:
            process.kill()
            reader.join()
    return int(process.returncode)


def _require_success(status: int, is_starved: bool, output: Path, limits: Limits, log: Log) -> None:
    _require_little_output(output, limits)
    if is_starved or status == 128 + signal.SIGKILL:
        raise InputError(f"The image needed more than its {limits.memory_gb:g} GB of memory.")
    if status and re.search(_NO_MORE_PROCESSES, str(log)):
        raise InputError(
            f"The image needed more than its {limits.processes} processes and threads."
        )
    if status:
        raise InputError(
            f"The image ended with the status {status}: see its log. It runs without a network, "
            f"not as root, and can write only to /tmp and {OUTPUT}."
        )


def _require_little_output(output: Path, limits: Limits) -> None:
    size = count = 0
    for folder, folders, files in os.walk(output, onerror=_refuse_hiding):
        count += len(folders) + len(files)
        if count > _MOST_FILES:
            raise InputError(f"The image wrote more than {_MOST_FILES:,} files.")
        for file in files:
            try:
                size += Path(folder, file).lstat().st_size
            except OSError as error:  # most likely, it has just been removed
                _refuse_hiding(error)
    if size >= round(limits.output_gb * GB):
        raise InputError(f"The image wrote more than its {limits.output_gb:g} GB of output.")
    if shutil.disk_usage(output).free < _LEAST_FREE_BYTES:
        raise InputError("The image was stopped, since the machine's disk is nearly full.")


def _refuse_hiding(error: OSError) -> None:
    if isinstance(error, PermissionError):
        raise InputError("The image made a folder whose size cannot be measured.")


def _written(output: Path) -> Path:
    """Never through a link, which would lead to this machine's own files."""
    for path in (output / PREDICTIONS, output / f"{PREDICTIONS}.gz"):
        if os.path.lexists(path) and stat.S_ISREG(path.lstat().st_mode):
            return path
    raise InputError("The image ended well, but wrote no plain file at --output_file.")
