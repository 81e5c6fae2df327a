import tempfile
from pathlib import Path

import click

from assessment.formats.folder import ChallengeFiles
from assessment.formats.writing import write_predictions
from cafa_site.cli.options import FILE, FOLDER
from predictors import methods
from predictors.task import Task


@click.command("predict")
@click.argument("method", type=click.Choice(methods.names()))
@click.argument("folder", type=FOLDER)
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--aspect", "aspects", multiple=True, help="Predict this aspect.  [default: all]")
@click.option("--fasta", type=FILE, help="Predict these sequences, not the folder's targets.")
def command(
    method: str, folder: Path, out: Path, aspects: tuple[str, ...], fasta: Path | None
) -> None:
    """Run a baseline on a challenge folder's t0 data."""
    files = ChallengeFiles.in_folder(folder)
    if fasta:
        files.paths["targets"] = fasta
    with tempfile.TemporaryDirectory() as workspace:
        task = Task(files, Path(workspace), tuple(map(files.ontology.aspect, aspects)))
        prediction = methods.find(method).predict(task)
    write_predictions(out, prediction.annotations.for_proteins(files.targets), files.ontology)
