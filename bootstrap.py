#!/usr/bin/env python3
"""Install into .venv, then run the site or its tests. It needs nothing but Python.

python3 bootstrap.py serve [--port N]
python3 bootstrap.py test [options of pytest]
python3 bootstrap.py install
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / "bin" / "python")
EVERYTHING = "neural,test,lint"
TORCH = "torch==2.13.0"  # the release that the tests and the manual's figures use
# Even on two cores, since the tests of faults mostly wait.
IN_PARALLEL = ["--numprocesses=4", "--dist=loadfile", "--no-loadscope-reorder"]


def install(extras: str) -> None:
    recipe = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + TORCH.encode()).hexdigest()
    stamp = VENV / f"installed-{extras}"
    if stamp.exists() and stamp.read_text() == recipe:
        return
    print(f"Installing into {VENV}. The first time, this takes a few minutes.", flush=True)
    if not (VENV / "bin" / "pip").exists():
        venv.create(VENV, with_pip=True, symlinks=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*pip, TORCH, "--editable", f".[{extras}]"], cwd=ROOT).returncode:
        sys.exit("The installation failed. pip says why, above.")
    stamp.write_text(recipe)


def main() -> None:
    command, *options = sys.argv[1:] or [""]
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("This needs Python 3.11 or later.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process compiles the source anew
    if command == "serve":
        install("neural")
        os.execv(PYTHON, [PYTHON, "-m", "cafa_site", "serve", "--demo", *options])
    if command == "install":
        return install(EVERYTHING)
    if command == "test":
        install(EVERYTHING)
        if not shutil.which("chromium"):
            subprocess.run([PYTHON, "-m", "playwright", "install", "chromium"])
        os.chdir(ROOT)
        os.execv(PYTHON, [PYTHON, "-m", "pytest", *IN_PARALLEL, *options])
    sys.exit(__doc__)


if __name__ == "__main__":
    main()
