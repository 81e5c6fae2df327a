"""The figures and the table of a benchmark's own proteins, beside the training data."""

from collections.abc import Iterator, Sequence

from assessment.figures.chart import Axis, Chart, Look, Series
from assessment.figures.tables import Table
from assessment.scoring.protocol import ALL, KNOWLEDGE
from assessment.scoring.sets import TRAINING, SetSummary
from assessment.scoring.terms.aspects import aspect_label

_NAMES = KNOWLEDGE | {ALL: "Benchmark", TRAINING: "All annotated at t0"}


def charts(sets: Sequence[SetSummary]) -> Iterator[Chart]:
    for aspect in dict.fromkeys(one["aspect"] for one in sets):
        own = [one for one in sets if one["aspect"] == aspect and one["proteins"]]
        yield Chart(
            "depth",
            "lines",
            "Depth of leaf terms",
            aspect_label(aspect),
            "A leaf is a protein's term with none of its others below it. Its depth is the "
            "shortest path from the root.",
            Axis("Depth", is_whole=True),
            Axis("Share of the leaves"),
            [_shares(one, one["leaf_depths"], 0, 1) for one in own],
        )
        lines = [
            _shares(one, bits["counts"], bits["bin_width"] / 2, bits["bin_width"])
            for one in own
            if (bits := one["information"])
        ]
        if lines:
            yield Chart(
                "information",
                "lines",
                "Total information of proteins",
                aspect_label(aspect),
                "The summed information accretion of a protein's terms. The last bin takes in "
                "the top 1%.",
                Axis("Total information (bits)"),
                Axis("Share of the proteins"),
                lines,
            )


def table(sets: Sequence[SetSummary]) -> Table:
    rows = [
        {"aspect": aspect_label(one["aspect"]), "set": _NAMES[one["group"]]}
        | {"proteins": one["proteins"], "terms": one["terms"]}
        | {"median_depth": one["median_depth"], "median_bits": one["median_information"]}
        for one in sets
    ]
    return Table("sets", "Proteins, and their distinct terms after propagation, per set.", rows)


def _shares(of: SetSummary, counts: Sequence[int], first: float, step: float) -> Series:
    name, total = f"{_NAMES[of['group']]} (n = {of['proteins']:,})", sum(counts) or 1
    look = Look.numbered(list(_NAMES).index(of["group"]), of["group"] == TRAINING)
    places = [first + place * step for place in range(len(counts))]
    return Series(name, look, places, [count / total for count in counts])
