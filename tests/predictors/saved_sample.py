"""Save small models, with the scores that they gave, for every later commit to open.

python -m tests.predictors.saved_sample NAME
"""

import json
import shutil
import sys
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

from cafa_site.cli import main
from tests.predictors.synthetic import write_challenge

SAVED = Path(__file__).parent / "saved"
SMALLER = {"tale": {"dense_size": 16}, "deepgocnn": {"filters": 8}, "esm": {"hidden_size": 16}}
# The method, its workspace, and its settings.
RUNS = [
    ("tale-plus", "work", SMALLER["tale"]),
    ("tale", "ablated", SMALLER["tale"] | {"label_embedding": False}),
    ("deepgocnn", "work", SMALLER["deepgocnn"]),
    ("esm", "work", SMALLER["esm"]),
]


def in_32_bits():
    """So that the scores do not depend on the kind of CPU."""
    return patch("predictors.neural.hardware.Hardware.for_wide_products", lambda self: self)


def save(folder):
    write_challenge(folder / "challenge", 60, 4, 13, lengths=(60, 90))
    for method, workspace, settings in RUNS:
        command = ["predict", method, "challenge"]
        command += [
            "--model",
            workspace,
            "--out",
            f"{method}.tsv",
            "--aspect=mfo",
            "--profile=tiny",
        ]
        command += [f"--set={name}={json.dumps(value)}" for name, value in settings.items()]
        with chdir(folder), in_32_bits():
            main(command, standalone_mode=False)
    shutil.rmtree(folder / "work" / "embeddings")  # so that the test computes them again


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        save(Path(name))
        with tarfile.open(SAVED / f"{sys.argv[1]}.tar.xz", "x:xz") as archive:
            archive.add(name, ".")
