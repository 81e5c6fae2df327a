"""Score a folder of predictions under cafaeval's options."""

import logging
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from assessment.cafaeval.tables import NORMS, Tables, joined, tables_of
from assessment.formats.text.report import Report
from assessment.formats.text.sources import is_litter
from assessment.scorer import File, Scorer
from assessment.scoring.errors import InputError, NoRowsError
from assessment.scoring.protocol import ALL, Protocol

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    ia: File | None
    no_orphans: bool
    norm: str
    prop: str
    max_terms: int | None
    th_step: float
    known: File | None
    toi: File | None

    def __post_init__(self) -> None:
        if self.norm not in NORMS:
            raise InputError(f"norm is one of {', '.join(NORMS)}, not {self.norm!r}.")
        if not (0 < self.th_step < 1 and abs(self.step - self.th_step) < 1e-12):
            raise InputError("th_step must lie between 0 and 1, and have at most four decimals.")

    @property
    def step(self) -> Fraction:
        return Fraction(self.th_step).limit_denominator(10_000)

    @property
    def protocol(self) -> Protocol:
        """A step such as 0.03 takes every third of the thresholds of 0.01."""
        own = {"count_roots": not self.no_orphans, "propagation": self.prop}
        own |= {"step": 1 / self.step.denominator, "term_cap": self.max_terms}
        return Protocol("cafaeval", groups=(ALL,)).changed(own)


def evaluate_folder(ontology: File, predictions: File, truth: File, options: Options) -> Tables:
    """A file without a row that counts is passed over with a warning, as in cafaeval."""
    paths, protocol, found = _named_files(Path(predictions)), options.protocol, []
    scorer = Scorer(
        ontology, truth, protocol=protocol, ia=options.ia, known=options.known, terms=options.toi
    )
    logger.info("%s", protocol.summary)
    for report in scorer.reports:
        _log(report)
    for name, path in paths.items():
        try:
            readings = scorer.read(path)
        except NoRowsError as error:
            logger.warning("%s was not evaluated. %s", name, error)
            continue
        for reading in readings:
            _log(reading.report)
            method = reading.method_name(name, len(readings))
            measurement = scorer.assess(reading).measurement
            found.append(tables_of(method, measurement, options.norm, options.step.numerator))
            logger.info("%s: evaluated", method)
    if not found:
        raise InputError(f"No file in {predictions} has a prediction for a protein of the truth.")
    return joined(found)


def _named_files(folder: Path) -> dict[str, Path]:
    """A method is named by its file's path within the folder, with `_` for `/`."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the predictions.")
    named: dict[str, Path] = {}
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_dir() or any(map(is_litter, parts)):
            continue
        if (other := named.setdefault(name := "_".join(parts), path)) != path:
            raise InputError(f"{other} and {path} would both be called {name}. Rename one.")
    return dict(sorted(named.items()))


def _log(report: Report) -> None:
    for finding in report.findings:
        level = logging.INFO if finding.reason == "other_protein" else logging.WARNING
        logger.log(level, "%s", finding.summary)
