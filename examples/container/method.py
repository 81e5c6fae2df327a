"""What any method image does: read four files, and write rows of target, term and score."""

import argparse
import subprocess
import tempfile
from pathlib import Path

# Each option, and what its file is called in a challenge folder.
INPUTS = {
    "query_file": "targets.fasta",
    "train_sequences": "train.fasta",
    "annot_file": "train_terms.tsv",
    "graph": "ontology.obo",
}

parser = argparse.ArgumentParser()
for option in (*INPUTS, "output_file"):
    parser.add_argument(f"--{option}", required=True, type=Path)
parser.add_argument("--num_threads", type=int)
given = vars(parser.parse_args())

with tempfile.TemporaryDirectory() as folder:
    for option, name in INPUTS.items():
        Path(folder, name).symlink_to(given[option].resolve())
    command = ["cafa", "predict", "diamond", folder, "--out", given["output_file"]]
    subprocess.run(command, check=True)
