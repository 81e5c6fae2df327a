import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from assessment.atomic import replacing
from assessment.figures.boards import Method
from assessment.formats.challenge.background import read_background
from assessment.formats.challenge.folder import ChallengeFiles
from assessment.formats.text.sources import checksum
from assessment.formats.writing import write_table
from assessment.report.files import Origin, report_files
from assessment.report.study import Entrant, Scope, Study
from assessment.scorer import Scorer
from assessment.scorer.assessment import find_boards
from assessment.scoring.errors import InputError, counted
from assessment.scoring.uncertainty.comparison import RESAMPLES
from cafa_site.cli.inputs import methods_in, open_files, prediction_files, scorer_of
from cafa_site.cli.options import FILE_OR_FOLDER, FOLDER, benchmark_options
from cafa_site.cli.output import counting, print_json
from predictors import methods as baselines

_LIST = ".cafa-report"  # its files, which alone a later report may replace
_NAMING = ("method", "against", "baseline")


@click.command("report")
@click.argument("folder", type=FOLDER)
@click.argument("predictions", type=FILE_OR_FOLDER)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder, or an earlier report to replace.",
)
@benchmark_options
@click.option("--title", help="[default: the folder's name]")
@click.option("--method", multiple=True, help="Draw this one.  [default: top ten and baselines]")
@click.option("--against", multiple=True, help="A column of the grid.  [default: the baselines]")
@click.option("--baseline", multiple=True, help="Besides files named as the built-in ones are.")
@click.option("--align", is_flag=True, help="Run DIAMOND, for the figures by sequence identity.")
@click.option(
    "--bootstrap",
    type=click.IntRange(0, 1_000_000),
    default=RESAMPLES,
    show_default=True,
    metavar="N",
    help="Resamples for the intervals.",
)
def command(folder: Path, predictions: Path, out: Path, **options: Any) -> None:
    """Make a paper's figures and tables for a file or a folder of predictions."""
    _require_replaceable(out)
    files, paths = open_files(folder, None, options), prediction_files(predictions)
    scorer, name = scorer_of(files, options), folder.resolve().name
    origin = Origin(
        options["title"] or name,
        {"challenge": name},
        {path.name: checksum(path) for _, path in sorted(files.paths.items())},
        {path.name: checksum(path) for path in paths},
    )
    if options["align"]:
        files.paths["identities"] = _aligned(files, scorer)
    study = _studied(scorer, files, paths, options)
    with replacing(out.resolve()) as draft, counting("Drawing") as show:
        for file, content in report_files(study, files, origin, show):
            (draft / file).parent.mkdir(parents=True, exist_ok=True)
            (draft / file).write_bytes(content)
        figures = len(list(draft.glob("figures/*.pdf")))
        (draft / _LIST).write_text("".join(f"{file}\n" for file in sorted(_files_in(draft))))
        if out.exists():
            _require_replaceable(out)  # again, since minutes have passed
            shutil.rmtree(out.resolve())
    if options["as_json"]:
        print_json({"page": str(out / "index.html"), "figures": figures})
    else:
        made = f"{counted(figures, 'figure')} of {counted(len(study.entrants), 'method')}"
        click.echo(f"Made {made}. Open {out / 'index.html'}.")


def _files_in(folder: Path) -> Iterator[str]:
    return (path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())


def _require_replaceable(out: Path) -> None:
    if out.resolve() == Path.cwd():
        raise InputError("The report gets a folder of its own. Give one, as in --out report.")
    listed = (out / _LIST).read_text().splitlines() if (out / _LIST).is_file() else []
    if others := set(_files_in(out)) - {_LIST, *listed}:
        raise InputError(f"{out} holds {min(others)}, which no report made. Choose another folder.")


def _studied(
    scorer: Scorer, files: ChallengeFiles, paths: dict[Path, str], options: dict[str, Any]
) -> Study:
    boards = find_boards(scorer.benchmark, options["knowledge"], options["species"])
    asked = (options[name] for name in ("mode", "method", "against", "bootstrap", "seed"))
    background = read_background(files, scorer.benchmark.proteins)
    study = Study(scorer.benchmark, background, Scope(boards, *asked))
    built_in = {_plain(n) for name in baselines.names() for n in (name, baselines.find(name).LABEL)}
    with counting("Scoring") as show:
        for done, (path, stem) in enumerate(paths.items()):
            show(done, len(paths))
            for name, assessment in methods_in(scorer, path, stem, options["columns"]):
                is_baseline = name in options["baseline"] or _plain(name) in built_in
                method = Method(name, len(study.entrants), is_baseline)
                entrant = Entrant(keywords=assessment.report.keywords)
                study.add(method, assessment.measurement, entrant)
    names = [method.name for method in study.entrants]
    if unknown := {name for option in _NAMING for name in options[option]} - set(names):
        raise InputError(f"There is no method “{min(unknown)}”. Use {', '.join(names)}.")
    return study


def _plain(name: str) -> str:
    """Without case and punctuation, and without the number that a bundle puts before it."""
    return re.sub(r"^\d+-|[\W_]", "", name.casefold())


def _aligned(files: ChallengeFiles, scorer: Scorer) -> Path:
    from predictors.alignment.transfer import identities_to_training
    from predictors.core.task import Task

    scratch = Path(click.get_current_context().with_resource(tempfile.TemporaryDirectory()))
    click.echo("Aligning the benchmark's proteins to the training set.", err=True)
    task = Task(files, scratch)
    sequences = task.files.target_sequences
    is_scored = sequences["protein"].is_in(scorer.benchmark.proteins.series.implode())
    task.files.target_sequences = sequences.filter(is_scored)
    write_table(path := scratch / "identities.tsv", identities_to_training(task))
    return path
