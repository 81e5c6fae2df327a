"""The rules of docs/scoring.md as plain sets and loops. It shares no code with the scorer."""

from fractions import Fraction
from math import hypot, log2
from statistics import fmean


def ancestors(term, parents):
    return {term}.union(*(ancestors(parent, parents) for parent in parents[term]))


def closure(terms, parents):
    return set().union(*(ancestors(term, parents) for term in terms))


def propagated(scores, parents, rule, cap):
    scores = dict(sorted(scores.items(), key=lambda item: (-item[1], item[0]))[:cap])

    def final(term):
        below = [final(child) for child in parents if term in parents[child]]
        return (
            scores[term]
            if rule == "fill" and term in scores
            else max([scores.get(term, 0), *below])
        )

    return {term: final(term) for term in closure(scores, parents)}


def accretion(training, parents):
    sets = [closure(terms, parents) for terms in training.values()]

    def having(terms):
        return sum(set(terms) <= annotated for annotated in sets)

    return {t: log2((having(ps) + 1) / (having([t]) + 1)) if ps else 0 for t, ps in parents.items()}


def ratio(a, b):
    return a / b if b else 0


def harmonic(a, b):
    return ratio(2 * a * b, a + b)


def at_threshold(proteins, ia, tau):
    """`proteins` are (truth, scores, countable terms)."""
    pairs = [(t, {term for term, s in scores.items() if s >= tau}) for t, scores, _ in proteins]

    def weight(terms):
        return sum(ia[term] for term in terms)

    values = {}
    for prefix, size in (("", len), ("w", weight)):
        precision = fmean([size(p & t) / size(p) for t, p in pairs if size(p)] or [0])
        values[f"{prefix}fmax"] = harmonic(
            precision, fmean(ratio(size(p & t), size(t)) for t, p in pairs)
        )
        hits = sum(size(p & t) for t, p in pairs)
        values[f"micro_{prefix}fmax"] = harmonic(
            ratio(hits, sum(size(p) for _, p in pairs)), ratio(hits, sum(size(t) for t, _ in pairs))
        )
    values["smin"] = hypot(
        fmean(weight(t - p) for t, p in pairs), fmean(weight(p - t) for t, p in pairs)
    )
    values["nsmin"] = hypot(
        fmean(ratio(weight(t - p), weight(p | t)) for t, p in pairs),
        fmean(ratio(weight(p - t), weight(p | t)) for t, p in pairs),
    )
    return values


def threshold_metrics(proteins, ia, thresholds):
    """By metric, the best value and the highest threshold that gives it."""
    curve = {
        k: at_threshold(proteins, ia, Fraction(k, thresholds)) for k in range(1, thresholds + 1)
    }
    best = {}
    for metric in curve[1]:
        value = (min if metric.endswith("smin") else max)(point[metric] for point in curve.values())
        tied = max(k for k, point in curve.items() if abs(point[metric] - value) < 1e-12)
        best[metric] = (value, tied / thresholds)
    return best


def auprc(proteins, rule):
    pairs = [(scores.get(term, 0), term in t) for t, scores, terms in proteins for term in terms]
    area, recall, precision = 0, 0, 1
    for cut in sorted({score for score, _ in pairs}, reverse=True):
        called = [is_true for score, is_true in pairs if score >= cut]
        new_recall, new_precision = sum(called) / sum(t for _, t in pairs), fmean(called)
        height = (precision + new_precision) / 2 if rule == "trapezoid" else new_precision
        area += (new_recall - recall) * height
        recall, precision = new_recall, new_precision
    return area


def term_aurocs(proteins, min_positives):
    aurocs = {}
    for term in set().union(*(terms for *_, terms in proteins)):
        scored = [
            (scores.get(term, 0), term in t) for t, scores, terms in proteins if term in terms
        ]
        positives, negatives = ([s for s, t in scored if t == side] for side in (True, False))
        if len(positives) >= min_positives and negatives:
            aurocs[term] = fmean((p > n) + (p == n) / 2 for p in positives for n in negatives)
    return aurocs
