"""`cafa predict container`: run an image as a site would."""

import shutil
from pathlib import Path
from typing import Any

import click
from xopen import xopen

from assessment.atomic import replacing
from assessment.formats.challenge.folder import ChallengeFiles
from assessment.formats.writing import COMPRESSIONS
from assessment.scoring.errors import InputError
from cafa_site.cli.options import parse_settings
from cafa_site.cli.output import print_json, print_report
from predictors.containers.engine import Engine, Limits
from predictors.containers.running import Log, predictions_of
from predictors.core.task import Task

_SETTINGS = {
    "memory_gb": float,
    "processes": int,
    "minutes": float,
    "output_gb": float,
    "threads": int,
}


def run_image(files: ChallengeFiles, out: Path, options: dict[str, Any]) -> None:
    if not options["image"]:
        raise InputError("Name the image with --image.")
    if any(options[name] for name in ("aspects", "profile", "model")):
        raise InputError("An image takes no --aspect, --profile or --model.")
    limits, engine = _limits(options), Engine.find()
    if lacking := engine.unenforced():
        click.echo(f"This machine cannot limit {' or '.join(lacking)}, as a site would.", err=True)
    log = Log(lambda text: click.echo(text, nl=False, err=True))
    with predictions_of(engine, options["image"], Task(files, Path()), limits, log) as path:
        kind = COMPRESSIONS.get(out.suffix)
        with (
            replacing(out.resolve()) as draft,
            xopen(path, "rb", threads=0) as written,
            xopen(draft, "wb", threads=0, format=kind) as copy,
        ):
            shutil.copyfileobj(written, copy)
    reports = files.reader(files.targets).check(out, "")
    if options["as_json"]:
        print_json([report.to_dict() for report in reports])
    else:
        print_report(reports[0])


def _limits(options: dict[str, Any]) -> Limits:
    given: dict[str, Any] = parse_settings(options["settings"])
    for name, value in given.items():
        if name not in _SETTINGS:
            raise InputError(f"An image has no setting {name!r}. Use {', '.join(_SETTINGS)}.")
        if type(value) not in (int, _SETTINGS[name]) or not 0 < value < 1e9:
            raise InputError(
                f"{name} must be a {'whole ' * (_SETTINGS[name] is int)}number above 0."
            )
    return Limits(**given, has_gpu=options["gpu"])
