#!/usr/bin/env python3
"""Install into .venv, then run the site or its tests. It needs nothing but Python.

python3 bootstrap.py serve [--port N]
python3 bootstrap.py test [--quick] [options of pytest]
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
LOCK = ROOT / "constraints.txt"
# Four processes even on two cores, since the tests of faults mostly wait.
ALL_TESTS = ["--numprocesses=4", "--dist=loadfile", "--no-loadscope-reorder"]
QUICK_TESTS = ["--numprocesses=2", "--dist=worksteal", "-m", "not slow"]


def install(extras: str) -> None:
    recipe = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + LOCK.read_bytes()).hexdigest()
    stamp = VENV / f"installed-{extras}"
    if stamp.exists() and stamp.read_text() == recipe:
        return
    print(f"Installing into {VENV}. The first time, this takes a few minutes.", flush=True)
    if not (VENV / "bin" / "pip").exists():
        venv.create(VENV, with_pip=True, symlinks=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    pip.append("--no-compile")  # Most of PyTorch's modules are never imported.
    wanted = ["--constraint", LOCK.name, "--editable", f".[{extras}]"]
    if subprocess.run([*pip, *wanted], cwd=ROOT).returncode:
        sys.exit("The installation failed. pip says why, above.")
    stamp.write_text(recipe)


def download_chromium() -> None:
    print("Chromium is not on the PATH, so Playwright will try to download it.", flush=True)
    download = [PYTHON, "-m", "playwright", "install", "chromium"]
    if subprocess.run(download, capture_output=True).returncode:
        print("The download failed. To run the browser tests, install Chromium.", flush=True)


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
        if "--quick" in options:
            options.remove("--quick")
            options = QUICK_TESTS + options
        else:
            options = ALL_TESTS + options
            if not shutil.which("chromium"):
                download_chromium()
        os.chdir(ROOT)
        os.execv(PYTHON, [PYTHON, "-m", "pytest", *options])
    sys.exit(__doc__)


if __name__ == "__main__":
    main()
