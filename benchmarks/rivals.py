"""Run the other evaluators. They share an import name, so each gets its own environment."""

import json
import subprocess
import venv
from pathlib import Path
from typing import Any

WORK = Path(__file__).parent / ".work"
REQUIREMENTS = {"cafaeval": "cafaeval==1.3.0", "protea": "cafaeval-protea[fast]==0.1.0"}

# Their files are rounded, so take the table that their function returns.
_PROGRAM = """
import json, sys
from cafaeval.evaluation import cafa_eval
table, _ = cafa_eval(*sys.argv[2:5], **json.loads(sys.argv[5]))
table.reset_index().to_csv(sys.argv[1], index=False)
"""


def command(
    rival: str, ontology: Path, predictions: Path, truth: Path, out: Path, options: dict[str, Any]
) -> list[str]:
    """`predictions` is a folder. `out` gets one row per aspect and threshold."""
    files = map(str, (out, ontology, predictions, truth))
    return [str(python_with(rival)), "-c", _PROGRAM, *files, json.dumps(options, default=str)]


def program(rival: str) -> Path:
    return python_with(rival).with_name("cafaeval")


def python_with(package: str) -> Path:
    """An environment with a rival at its pinned version, or with any other package."""
    home, requirement = WORK / package, REQUIREMENTS.get(package, package)
    python, installed = home / "bin" / "python", home / "installed"
    if not installed.exists():
        venv.create(home, clear=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", requirement], check=True)
        installed.touch()
    return python
