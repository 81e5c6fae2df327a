"""What the metrics and abbreviations mean. A key is the anchor that links lead to."""

from assessment.scoring.protocol import METRICS

_METRICS = {
    "fmax": "The highest harmonic mean of precision and recall over all thresholds. Both are "
    "worked out per protein and then averaged. Precision averages over the proteins that have a "
    "prediction at the threshold.",
    "wfmax": "Fmax with each term weighted by its information accretion, so that rare terms "
    "count for more.",
    "smin": "The lowest semantic distance over all thresholds: the root of the sum of the squares "
    "of remaining uncertainty, the bits of truth that were missed, and misinformation, the bits "
    "that were wrongly predicted. Lower is better.",
    "nsmin": "Smin with each protein's bits divided by those of its true and predicted terms "
    "together. Lower is better.",
    "micro_fmax": "Fmax over all (protein, term) pairs at once, so that a protein with many terms "
    "counts for more.",
    "micro_wfmax": "Micro Fmax with each term weighted by its information accretion.",
    "auprc": "The area under the curve of precision and recall, over all (protein, term) pairs.",
    "auroc": "For one term, the chance that a protein with it is scored above one without it; "
    "0.5 is guessing. A board gives the mean over the terms that have enough proteins.",
}

GLOSSARY = {name: (METRICS[name].label, text) for name, text in _METRICS.items()} | {
    "average-precision": (
        "Average precision",
        "For one term, the mean precision at the scores of the proteins that have it.",
    ),
    "aspect": (
        "Aspect: MFO, BPO, CCO, HPO",
        "A part of the ontology, scored on its own: molecular function, biological process and "
        "cellular component, or human phenotype. Overall is the mean over the aspects.",
    ),
    "knowledge": (
        "Knowledge: NK, LK, PK",
        "What was known of a protein at t0. No Knowledge: no experimental term in any aspect. "
        "Limited Knowledge: none in this aspect, but some in another. Partial Knowledge: some in "
        "this aspect, which are left out of both the truth and the predictions.",
    ),
    "t0": (
        "t0 and t1",
        "The annotation releases at the deadline and at the assessment. The truth is what "
        "proteins gained between them.",
    ),
    "mode": (
        "Mode: full, partial",
        "Full mode averages over every protein of a board, so one without predictions costs "
        "recall. Partial mode averages over the proteins that a method covers.",
    ),
    "coverage": ("Coverage, C", "The share of a board's proteins that a method predicts for."),
    "threshold": (
        "Threshold, tau",
        "A term counts as predicted if its score is at least this. A board gives the threshold at "
        "which a method does best.",
    ),
    "interval": (
        "95% interval",
        "The middle 95% of a score over resamples of the proteins, drawn with replacement. Every "
        "method meets the same resamples, and its best threshold is chosen anew in each.",
    ),
    "ia": (
        "Information accretion, IA",
        "The bits that a term adds to its parents: minus log2 of the share of the proteins with "
        "all its parents that also have the term.",
    ),
    "propagation": (
        "Propagation",
        "A term implies its ancestors, so they are added to the truth and to the predictions "
        "before anything is counted.",
    ),
    "post-hoc": (
        "Post hoc",
        "Uploaded after the cut-off, when the truth could be known. It is scored, but not ranked.",
    ),
}
