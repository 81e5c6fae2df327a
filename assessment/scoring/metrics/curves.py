"""The threshold metrics. Each is the best point of a curve.

The last axis of every array is the threshold. Any axis before it, such as the resample, is kept.
"""

from typing import NamedTuple

import numpy as np

from assessment.scoring.arrays import Floats, Ints
from assessment.scoring.metrics.tally import Sums, Totals
from assessment.scoring.protocol import METRICS

TIE = 1e-12  # values this close differ only by the order in which they were summed

# What each curve is made of, so that resampling need add up nothing else.
SUMS = {
    "fmax": ("recall", "precision", "predicting"),
    "wfmax": ("weighted_recall", "weighted_precision", "weighted_predicting"),
    "smin": ("correct_weight", "wrong_weight"),
    "nsmin": ("normal_ru_change", "normal_mi"),
    "micro_fmax": ("correct", "predicted"),
    "micro_wfmax": ("correct_weight", "wrong_weight"),
}


class Curve(NamedTuple):
    """Recall and precision, or remaining uncertainty and misinformation."""

    x: Floats
    y: Floats


def curve(metric: str, sums: Sums, totals: Totals) -> Curve:
    proteins = totals.proteins
    match metric:
        case "fmax":
            return Curve(ratio(sums.recall, proteins), ratio(sums.precision, sums.predicting))
        case "wfmax":
            precision = ratio(sums.weighted_precision, sums.weighted_predicting)
            return Curve(ratio(sums.weighted_recall, proteins), precision)
        case "smin":
            missed = np.abs(totals.truth_weight - sums.correct_weight)
            return Curve(ratio(missed, proteins), ratio(sums.wrong_weight, proteins))
        case "nsmin":
            missed = np.abs(totals.truths_with_weight + sums.normal_ru_change)
            return Curve(ratio(missed, proteins), ratio(sums.normal_mi, proteins))
        case "micro_fmax":
            recall = ratio(sums.correct, totals.truth_size)
            return Curve(recall, ratio(sums.correct, sums.predicted))
        case "micro_wfmax":
            precision = ratio(sums.correct_weight, sums.correct_weight + sums.wrong_weight)
            return Curve(ratio(sums.correct_weight, totals.truth_weight), precision)
    raise KeyError(metric)


def values(metric: str, points: Curve) -> Floats:
    """The semantic distance, or the harmonic mean, at each threshold."""
    x, y = points
    if METRICS[metric].lower_is_better:
        return np.sqrt(x * x + y * y)
    return ratio(2 * x * y, x + y)


def best(metric: str, by_threshold: Floats) -> Floats:
    choose = np.min if METRICS[metric].lower_is_better else np.max
    return np.asarray(choose(by_threshold, axis=-1))


def best_threshold(metric: str, by_threshold: Floats) -> Ints:
    """The position of the best threshold. Of those that tie, the highest."""
    top = best(metric, by_threshold)[..., None]
    is_tied = abs(by_threshold - top) <= TIE * (1 + abs(top))
    return np.asarray(is_tied.shape[-1] - 1 - is_tied[..., ::-1].argmax(axis=-1))


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """0 / 0 is 0. Adding the tiniest number changes no other denominator, and needs no branch."""
    return numerator / (denominator + np.finfo(denominator.dtype).tiny)
