import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import click
from rich import progress as bars
from rich.console import Console

from assessment.formats.challenge.folder import ChallengeFiles
from assessment.scoring.errors import InputError, counted
from assessment.scoring.terms.aspects import aspect_label
from cafa_site.cli.commands.predict_container import run_image
from cafa_site.cli.folders import open_challenge
from cafa_site.cli.options import FILE, FOLDER, parse_settings, set_option
from cafa_site.cli.output import print_json, warn_of_findings
from predictors import methods, neural
from predictors.core.output import write_output
from predictors.core.task import Prediction, Progress, Task, require_installed

_FACTS: dict[str, Callable[[Any], str]] = {
    "terms": partial(counted, noun="term"),
    "epochs": partial(counted, noun="epoch"),
    "alpha": "α {}".format,
    "validation_fmax": "validation Fmax {:.3f}".format,
}


@click.command("predict")
@click.argument("method", type=click.Choice([*methods.names(), "container"], case_sensitive=False))
@click.argument("folder", type=FOLDER)
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="The file to write. An ending such as .gz compresses it.",
)
@click.option("--aspect", "aspects", multiple=True, help="Predict this aspect.  [default: all]")
@click.option("--profile", help="small, paper or tiny.  [default: paper on a GPU, else small]")
@set_option("Change one setting of the profile, as in epochs=20 or language_model=FOLDER.")
@click.option(
    "--model",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep models, checkpoints and searches in this folder, and reuse those that it has.",
)
@click.option("--fasta", type=FILE, help="Predict these sequences, not the folder's targets.")
@click.option("--image", help="For the method container: the image to run, as a site would.")
@click.option(
    "--gpu", is_flag=True, help="Refuse to run a network on the CPU. Give an image the GPUs."
)
@click.option("--json", "as_json", is_flag=True, help="Print versions and tuned values as JSON.")
def command(method: str, folder: Path, out: Path, **options: Any) -> None:
    """Run a baseline, or a container image, on a challenge folder's t0 data.

    With --model, a run that was stopped resumes when the command is repeated. With --model and
    --fasta, and neither --profile nor --set, the model that was trained last is applied as it is.
    """
    if not out.parent.is_dir():  # Say so before hours of training.
        raise InputError(f"There is no folder {out.parent} to write {out.name} in. Make it first.")
    files = open_challenge(folder)
    if options["fasta"]:
        files.paths["targets"] = options["fasta"]
        files.paths.pop("target_list", None)
    if method == "container":
        run_image(files, out, options)
    elif options["image"]:
        raise InputError("--image goes with the method container.")
    else:
        _run_baseline(method, files, out, options)


def _run_baseline(method: str, files: ChallengeFiles, out: Path, options: dict[str, Any]) -> None:
    predictor = methods.find(method)
    require_installed(predictor.missing())
    if options["profile"] and not predictor.PROFILES:
        raise InputError(f"{predictor.LABEL} has no profiles. Leave out --profile.")
    if options["gpu"]:
        neural.require_gpu()
    model, settings = options["model"], parse_settings(options["settings"])
    is_applying = bool(options["fasta"]) or "train_terms" not in files.paths
    with (
        nullcontext(model) if model else tempfile.TemporaryDirectory() as workspace,
        _progress_display() as report,
        neural.recognising_full_gpu(),
    ):
        task = Task(
            files,
            Path(workspace),
            profile=options["profile"],
            settings=settings,
            report=report,
            is_saved_model=is_applying and not (options["profile"] or settings),
        )
        task.aspects = tuple(dict.fromkeys(map(task.files.ontology.aspect, options["aspects"])))
        # A folder without targets.fasta may name its targets in files that the task cannot see.
        targets = (task.files if "targets" in files.paths else files).targets
        prediction = predictor.predict(task)
        covered = write_output(out, prediction, task.files.ontology, targets)
    for findings in task.files.reports:
        warn_of_findings(findings)
    if options["as_json"]:
        print_json({"method": method, "profile": prediction.variant, **prediction.details})
        return
    name = predictor.LABEL + (f" ({prediction.variant})" if prediction.variant else "")
    click.echo(f"{name} predicted {covered:,} of {counted(len(targets), 'target')}, in {out}.")
    _print_details(prediction)


def _print_details(prediction: Prediction) -> None:
    if diamond := prediction.details.get("diamond"):
        click.echo(f"DIAMOND {diamond['version']} {diamond['flags']}")
    for aspect, details in prediction.details.get("aspects", {}).items():
        facts = [describe(details[name]) for name, describe in _FACTS.items() if name in details]
        click.echo(f"{aspect_label(aspect)}: {', '.join(facts)}")


@contextmanager
def _progress_display() -> Iterator[Callable[[Progress], None]]:
    """On standard error: a line per epoch, and a bar or, in a log, a line per stage."""
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    columns = (bars.BarColumn(), bars.TextColumn("{task.description}", markup=False))
    last = Progress("")

    def report(progress: Progress) -> None:
        nonlocal last
        for aspect, epochs in progress.losses.items():
            shown = last.losses.get(aspect, [])
            for epoch in (epoch for epoch in epochs if epoch not in shown):
                console.print(
                    f"{aspect_label(aspect)} epoch {epoch['epoch']}: training loss "
                    f"{epoch['training']:.4f}, validation loss {epoch['validation']:.4f}, "
                    f"Fmax {epoch['fmax']:.3f}"
                )
        text = f"{progress.done:4.0%} {progress.stage}"
        if progress.seconds_left is not None:
            text += f" ({timedelta(seconds=round(progress.seconds_left))} left)"
        if progress.stage != last.stage and not console.is_terminal:
            console.print(text)
        display.update(bar, completed=progress.done, description=text, visible=True)
        last = progress

    display = bars.Progress(*columns, console=console, transient=True)
    bar = display.add_task("", total=1, visible=False)
    with display if console.is_terminal else nullcontext():
        yield report
