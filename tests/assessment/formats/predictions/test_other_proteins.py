"""Passing over the rows of other proteins changes no prediction, report or refusal."""

import random

import pytest

from assessment.formats.predictions import reader
from assessment.formats.predictions.other_proteins import check_wanted_rows
from assessment.formats.text import sources
from tests.small import TARGETS, go

TERMS = [go(number) for number in (2, 3, 4, 12, 13, 14, 77, 91)]
SCORES = ["0.5", "0.125", "0", "1", "1.00", "0.", "1.", "0.999"]
ODD_CELLS = [
    ["", "#X", "sp|T1|A", "T1 ", "é", "END", "*", "-"],
    ["", f"{go(2)}|{go(3)}", f"{go(2)} {go(3)}", "Text", "-", "GO_0000002"],
    ["", "1.01", "2", "10", "01", "-0.1", "0.5x", "0.5.1", "1e-3", "nan", "0.5\t7", "0\r1"],
]


def random_text(draw):
    """The proteins' rows stand together, and some names begin as others do."""
    names = [*TARGETS, *(f"T{number}" for number in range(10, 70)), "T", "T1.2", "A_HUMAN"]
    rows = [
        [name, draw.choice(TERMS), draw.choice(SCORES)]
        for name in draw.sample(names, len(names))
        for _ in range(draw.choice([1, 20, 30]))
    ]
    for row in draw.sample(rows[300:], draw.choice([0, 1, 1, 2])):
        place = draw.randrange(3)
        row[place] = draw.choice(ODD_CELLS[place])
    separator, end = draw.choice("\t\t ,;"), draw.choice(["\n", "\n", "\r\n"])
    heading, ending = draw.choice([("", ""), ("", end), (f"AUTHOR A{end}", f"{end}END{end}")])
    return heading + end.join(map(separator.join, rows)) + ending


@pytest.mark.slow
def test_the_outcome_is_that_of_reading_every_row(outcome, monkeypatch):
    split_rows, split, spared = reader.split_rows, [], []
    monkeypatch.setattr(sources, "BLOCK_BYTES", 8000)
    monkeypatch.setattr(
        reader, "split_rows", lambda b, *rest: split.append(len(b.text)) or split_rows(b, *rest)
    )

    def read(text, checking):
        monkeypatch.setattr(reader, "check_wanted_rows", checking)
        split.clear()
        return outcome(text, are_all_targets=False), sum(split)

    for seed in range(40):
        text = random_text(random.Random(seed))
        found, fewer = read(text, check_wanted_rows)
        expected, every = read(text, lambda check, blocks, wanted: map(check, blocks))
        assert found == expected, seed
        spared.append(fewer < every and not isinstance(found, str))
    assert sum(spared) > 15
