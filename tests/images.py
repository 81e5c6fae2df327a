"""Tiny images of shell scripts, for real Podman. No registry is needed."""

import io
import os
import shutil
import subprocess
import tarfile
import uuid
from contextlib import contextmanager
from pathlib import Path

from tests.conftest import require

# For a machine without systemd, whose own limits are lower than those that Podman asks for.
CONFIGURATION = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
"""


def podman(*arguments, **options):
    return subprocess.check_output(
        ["podman", *arguments], stderr=subprocess.PIPE, **options
    ).decode()


def containers_of(reference):
    """Running or not."""
    name = reference.partition("@")[0]
    return [line for line in podman("ps", "-a", "--format={{.Image}}").split() if name in line]


@contextmanager
def packing(folder, monkeypatch):
    """Gives a function from a script to the pinned name of its image. `$OUT` is its output."""
    require(all(map(shutil.which, ("podman", "runc", "busybox"))), "Podman, runc and BusyBox")
    if "CONTAINERS_CONF" not in os.environ:
        (folder / "containers.conf").write_text(CONFIGURATION)
        monkeypatch.setenv("CONTAINERS_CONF", str(folder / "containers.conf"))
    made = []

    def pack(script):
        made.append(name := f"localhost/tests/{uuid.uuid4().hex}")
        files = {"bin/sh": Path(shutil.which("busybox")).read_bytes()}
        files["run.sh"] = f"OUT=${{10}}\n{script}\n".encode()
        with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
            for path, data in files.items():
                (member := tarfile.TarInfo(path)).size, member.mode = len(data), 0o755
                archive.addfile(member, io.BytesIO(data))
        entry = 'ENTRYPOINT ["/bin/sh", "/run.sh"]'
        podman("import", "--quiet", "--change", entry, "-", name, input=content.getvalue())
        return f"{name}@{podman('image', 'inspect', '--format={{.Digest}}', name).strip()}"

    yield pack
    if made:
        podman("rmi", "--force", *made)
