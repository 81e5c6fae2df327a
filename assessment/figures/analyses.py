"""The figures of where methods do well, how far their scores hold, and how alike they are."""

from collections.abc import Iterator, Mapping, Sequence

from assessment.figures.boards import Method, baseline_note
from assessment.figures.chart import Axis, Cell, Chart, Series
from assessment.scoring.breakdown import REMOTE_IDENTITY, BinScore
from assessment.scoring.protocol import METRICS
from assessment.scoring.reliability import ScoreBin

_OWN_THRESHOLD = "Each part has its own best threshold, and its number of proteins in brackets."
_FREQUENCY = "A protein's label frequency is the mean number of training proteins per true term"
# By analysis: the title, the axis if the bins lie in an order, and the caption.
ANALYSES = {
    "hard": (
        "Fmax on the hard parts",
        "",
        "Identity is the highest to a training protein, and label frequency is a share of the "
        "board's highest.",
    ),
    "identity": (
        "Fmax by sequence identity",
        "Highest identity to a training protein",
        "A protein without a DIAMOND hit is in the lowest bin.",
    ),
    "frequency": ("Fmax by label frequency", "Bins of equal size", f"{_FREQUENCY}."),
    "frequency_share": (
        "Fmax by label frequency",
        "Bins of equal width",
        f"{_FREQUENCY}, here as a share of the board's highest.",
    ),
    "unseen": (
        "Fmax on species unseen in training",
        "",
        f"Proteins with at most {REMOTE_IDENTITY:.0%} identity to a training protein.",
    ),
}


def by_bin(about: str, of: Mapping[Method, Sequence[BinScore]]) -> Iterator[Chart]:
    """A figure for each analysis that has proteins."""
    for analysis, (title, axis, note) in ANALYSES.items():
        rows = {one: [row for row in own if row["analysis"] == analysis] for one, own in of.items()}
        rows = {method: own for method, own in rows.items() if any(row["proteins"] for row in own)}
        if not rows:
            continue
        labels = [f"{row['bin']} ({row['proteins']:,})" for row in next(iter(rows.values()))]
        values = {method: [row["fmax"] for row in own] for method, own in rows.items()}
        caption = f"{note} {_OWN_THRESHOLD}"
        if not axis:
            yield _table(analysis, title, about, caption, labels, values)
            continue
        places = list(range(len(labels)))
        lines = [Series(one.name, one.look, places, own) for one, own in values.items()]
        x, y = Axis(axis, labels), Axis("Fmax", limits=(0, 1.02))
        yield Chart(analysis, "lines", title, about, caption + baseline_note(rows), x, y, lines)


def by_species(
    about: str, metric: str, species: Sequence[str], of: Mapping[Method, Sequence[float | None]]
) -> Chart:
    caption = "Each column has its own best threshold, and its number of proteins in brackets."
    title = f"{METRICS[metric].label} by species"
    return _table(f"{metric}-species", title, about, caption, species, of)


def likeness(about: str, of: Mapping[Method, Sequence[float | None]]) -> Chart:
    caption = (
        "Of the (protein, term) pairs that either method predicts at the threshold of its own "
        "Fmax, the share that both predict: the Jaccard index."
    )
    names = [method.name for method in of]
    return _table("likeness", "How alike the predictions are", about, caption, names, of)


def calibration(about: str, of: Mapping[Method, Sequence[ScoreBin]]) -> Chart:
    lines = [
        Series(
            method.name,
            method.look,
            [one["score"] for one in own],
            [one["correct"] for one in own],
            hints=[f"{one['pairs']:,} pairs" for one in own],
        )
        for method, own in of.items()
    ]
    x, y = (Axis(title, limits=(0, 1.02)) for title in ("Mean score", "Share that is true"))
    caption = (
        "Propagated predictions, in ten bins of score. On the diagonal, a score is the chance of "
        "being in the truth. The truth is incomplete, so a share is a lower bound."
    ) + baseline_note(of)
    diagonal = [([0, 1], [0, 1])]
    return Chart("calibration", "lines", "Calibration", about, caption, x, y, lines, (), diagonal)


def _table(
    name: str,
    title: str,
    about: str,
    caption: str,
    columns: Sequence[str],
    of: Mapping[Method, Sequence[float | None]],
) -> Chart:
    highest = max([1e-9, *(value or 0 for own in of.values() for value in own)])
    cells = [
        Cell(row, column, f"{value:.2f}", value / highest)
        for row, own in enumerate(of.values())
        for column, value in enumerate(own)
        if value is not None
    ]
    x, y = Axis(labels=columns), Axis(labels=[method.name for method in of])
    return Chart(name, "cells", title, about, caption, x, y, cells=cells)
