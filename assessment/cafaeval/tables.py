"""The scorer's sums, laid out in cafaeval's tables."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from assessment.atomic import replacing
from assessment.scoring.arrays import Floats
from assessment.scoring.measurement import Measurement
from assessment.scoring.metrics import curves
from assessment.scoring.metrics.curves import Curve, ratio
from assessment.scoring.metrics.tally import Sums, Totals

KEYS = ("filename", "ns", "tau")
NORMS = ("cafa", "pred", "gt")
# For each table of best rows, the column that chooses the row, and that column's metric.
_PLAIN = {"f": ("f", "fmax"), "s": ("s", "smin"), "f_micro": ("f_micro", "micro_fmax")}
_WEIGHTED = {
    "f": _PLAIN["f"],
    "f_w": ("f_w", "wfmax"),
    "s": ("s_w", "smin"),
    "f_micro": _PLAIN["f_micro"],
    "f_micro_w": ("f_micro_w", "micro_wfmax"),
}


class Tables(NamedTuple):
    every: pl.DataFrame
    best: dict[str, pl.DataFrame]


class _Counts(NamedTuple):
    """Sums over proteins by threshold, of terms or of their weights."""

    predicting: Floats
    precision: Floats
    recall: Floats
    correct: Floats
    wrong: Floats
    truth: Floats


def tables_of(method: str, measurement: Measurement, norm: str, stride: int) -> Tables:
    """Every `stride`-th threshold. One without a prediction is listed only where it is the best."""
    benchmark, found = measurement.benchmark, []
    is_weighted = benchmark.weights is not None
    for aspect in sorted(benchmark.aspects):
        tally = measurement.tally(aspect)
        sums, totals = tally.sums([np.arange(len(tally.covered))])
        columns = {"tau": np.arange(1, tally.threshold_count + 1) / tally.threshold_count}
        for ending, counts in _counts(sums, totals, is_weighted).items():
            own = _columns(counts, len(tally.covered), norm)
            columns |= {name + ending: values[0] for name, values in own.items()}
        columns = {name: values[stride - 1 :: stride] for name, values in columns.items()}
        rows = pl.DataFrame({"filename": method, "ns": aspect, **columns})
        is_listed, best = columns["n"] > 0, {}
        for name, (column, metric) in (_WEIGHTED if is_weighted else _PLAIN).items():
            values = columns[column]
            if norm == "pred" and metric == "smin":  # a mean over no proteins is no distance of 0
                values = np.where(columns["n" + column[1:]] > 0, values, values.max() + 1)
            is_listed[place := int(curves.best_threshold(metric, values))] = True
            coverage = columns["cov_w"].max() if name.endswith("_w") else tally.covered.mean()
            best[name] = rows[place].hstack([pl.Series("cov_max", [coverage])])
        found.append(Tables(rows.filter(is_listed), best))
    return joined(found)


def joined(parts: Sequence[Tables]) -> Tables:
    best = {name: pl.concat(part.best[name] for part in parts) for name in parts[0].best}
    return Tables(pl.concat(part.every for part in parts), best)


def write_tables(
    every: pl.DataFrame, best: Mapping[str, pl.DataFrame], folder: Path, step: float
) -> None:
    """Numbers have one decimal more than the step needs."""
    decimals = math.ceil(-math.log10(step)) + 1
    folder.mkdir(parents=True, exist_ok=True)
    tables = {"all": every} | {f"best_{metric}": table for metric, table in best.items()}
    for name, table in tables.items():
        with replacing(folder / f"evaluation_{name}.tsv") as draft:
            table.write_csv(draft, separator="\t", float_precision=decimals, float_scientific=False)


def _counts(sums: Sums, totals: Totals, is_weighted: bool) -> dict[str, _Counts]:
    """By the ending of their columns' names."""
    means = (sums.predicting, sums.precision, sums.recall)
    plain = _Counts(*means, sums.correct, sums.predicted - sums.correct, totals.truth_size)
    means = (sums.weighted_predicting, sums.weighted_precision, sums.weighted_recall)
    weighted = _Counts(*means, sums.correct_weight, sums.wrong_weight, totals.truth_weight)
    return {"": plain, "_w": weighted} if is_weighted else {"": plain}


def _columns(counts: _Counts, proteins: int, norm: str) -> dict[str, Floats]:
    n, everyone = counts.predicting, np.full_like(counts.predicting, proteins)

    def mean(total: Floats, over: Floats = n if norm == "pred" else everyone) -> Floats:
        return np.divide(abs(total), over, out=np.zeros_like(over), where=over > 0)

    tp, fp, fn = map(mean, (counts.correct, counts.wrong, counts.truth - counts.correct))
    macro = Curve(mean(counts.recall), mean(counts.precision, everyone if norm == "gt" else n))
    micro = Curve(ratio(tp, tp + fn), ratio(tp, tp + fp))
    return {
        **{"n": n, "tp": tp, "fp": fp, "fn": fn, "pr": macro.y, "rc": macro.x, "cov": n / proteins},
        **{"mi": fp, "ru": fn, "f": curves.values("fmax", macro)},
        **{"s": curves.values("smin", Curve(fn, fp)), "pr_micro": micro.y, "rc_micro": micro.x},
        "f_micro": curves.values("micro_fmax", micro),
    }
