"""From the arguments of a command to a scorer and its methods."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from assessment.formats.challenge.folder import ChallengeFiles, files_in, method_names
from assessment.scorer import Assessment, Scorer
from assessment.scoring.errors import InputError
from cafa_site.cli.folders import open_challenge
from cafa_site.cli.options import changed_protocol
from cafa_site.cli.output import warn_of_findings


def open_scorer(source: Path, truth: Path | None, options: dict[str, Any]) -> Scorer:
    return scorer_of(open_files(source, truth, options), options)


def open_files(source: Path, truth: Path | None, options: dict[str, Any]) -> ChallengeFiles:
    """`source` is a challenge folder, or an ontology that goes with `truth`."""
    if not source.is_dir() and not truth:
        raise InputError(f"{source} is not a challenge folder, so TRUTH must be given as well.")
    if options["ia"] and options["train"]:
        raise InputError("Give either --ia or --train, not both.")
    given = {role: options[role] for role in ("ontology", "ia", "known", "terms")}
    given |= {"truth": truth, "train_terms": options["train"]}
    files = open_challenge(source, given, options["protocol"])
    if options["train"]:
        files.paths.pop("ia", None)
    files.protocol = changed_protocol(files.protocol, options["settings"])
    return files


def scorer_of(files: ChallengeFiles, options: dict[str, Any]) -> Scorer:
    scorer = Scorer.from_files(files, options["proteins"])
    for report in scorer.reports:
        warn_of_findings(report)
    return scorer


def prediction_files(predictions: Path) -> dict[Path, str]:
    """Each with its method's name."""
    if not (paths := files_in(predictions) if predictions.is_dir() else [predictions]):
        raise InputError(f"{predictions} holds no files.")
    return method_names(paths)


def methods(scorer: Scorer, predictions: Path, columns: str) -> Iterator[tuple[str, Assessment]]:
    for path, name in prediction_files(predictions).items():
        yield from methods_in(scorer, path, name, columns)


def methods_in(
    scorer: Scorer, path: Path, name: str, columns: str
) -> Iterator[tuple[str, Assessment]]:
    """A file is one method, unless it is an archive of several models."""
    for reading in (readings := scorer.read(path, columns=columns)):
        warn_of_findings(reading.report)
        yield reading.method_name(name, len(readings)), scorer.assess(reading)
