"""Seeded files that combine many ways of saving, read in blocks of a few lines."""

import gzip
import random
import re

import pytest

from assessment.formats.challenge.folder import ChallengeFiles
from assessment.scoring.errors import InputError
from tests.conftest import IS_THOROUGH
from tests.small import TARGETS, go

TERMS = [2, 3, 4, 12, 13, 14]
SEEDS = range(150 if IS_THOROUGH else 50)


@pytest.fixture
def read(folder, tmp_path, monkeypatch):
    monkeypatch.setattr("assessment.formats.text.sources.BLOCK_BYTES", 400)
    monkeypatch.setattr("assessment.formats.text.cells._MANY", 3)
    files = ChallengeFiles.in_folder(folder)

    def read(content):
        (path := tmp_path / "run").write_bytes(content)
        [reading] = files.reader(files.targets).read(path)
        rows = reading.predictions.to_frame(files.ontology).rows()
        return {(target, term): score for target, term, score in rows}, reading.report

    return read


def saved(draw, rows):
    """The lines of a file, and the number of each row's line."""
    separator = draw.choice(["\t", ",", ";", " "])
    has_header, is_quoted, is_padded = (draw.random() < 0.4 for _ in range(3))
    order = [0, 1, 2, *[3] * draw.randrange(2)]
    if has_header:
        draw.shuffle(order)

    def line(cells):
        cells = [f'"{cells[place]}"' if is_quoted else cells[place] for place in order]
        return separator.join(" " * (is_padded * draw.randrange(3)) + cell for cell in cells)

    def number(score):
        if isinstance(score, str):
            return score
        text = draw.choice([f"{score}", f"{score:.4f}", f"{score:e}", f"{score:.2f}".lstrip("0")])
        return (
            text.replace(".", ",")
            if (separator != "," or is_quoted) and draw.random() < 0.3
            else text
        )

    lines = draw.choice([[], ["My predictions"], ['# one, "two', ""]])
    lines += [line(["Protein", "GO_term", "Confidence", "note"])] * has_header
    numbers = []
    for target, term, score in rows:
        target = draw.choice([target, target, f"sp|{target}|A_HUMAN"])
        term = draw.choice([term, term, term.lower(), term.replace(":", "_")])
        lines.append(line([target, term, number(score), "née"]))
        numbers.append(len(lines))
        lines += draw.choice([[]] * 8 + [[""], ["  "], ["# a comment"]])
    return lines, numbers


def packed(draw, lines):
    ending = draw.choice(["\n", "\r\n"])
    text = draw.choice(["", "\ufeff"]) + ending.join(lines) + draw.choice(["", ending])
    return draw.choice([bytes, gzip.compress])(text.encode())


def random_rows(draw):
    return [
        (draw.choice([*TARGETS, "X"]), go(draw.choice([*TERMS, 77])), draw.randrange(101) / 100)
        for _ in range(draw.randrange(20, 80))
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_way_of_saving_gives_the_same_rows(read, seed):
    rows, expected = random_rows(draw := random.Random(seed)), {}
    for target, term, score in rows:
        if target != "X" and term != go(77) and score > expected.get((target, term), 0):
            expected[target, term] = score
    found, report = read(packed(draw, saved(draw, rows)[0]))
    assert found == expected
    dropped = sum(f.count for f in report.findings if f.description.startswith("dropped"))
    assert report.rows_read == len(rows) == report.rows_kept + dropped


@pytest.mark.parametrize("seed", SEEDS)
def test_a_bad_score_is_found_on_its_line(read, seed):
    rows = random_rows(draw := random.Random(seed))
    place = draw.randrange(len(rows))
    rows[place] = (*rows[place][:2], draw.choice(["1.01", "-0.2", "nan", "inf", "high", "64%"]))
    lines, numbers = saved(draw, rows)
    with pytest.raises(InputError, match=f"run, line {numbers[place]}: the score"):
        read(packed(draw, lines))


@pytest.mark.parametrize("seed", SEEDS)
def test_damage_gives_a_message_or_a_reading_but_never_a_crash(read, seed):
    draw = random.Random(seed)
    content = bytearray(packed(draw, saved(draw, random_rows(draw))[0]))
    for _ in range(draw.randrange(1, 6)):
        start = draw.randrange(len(content))
        content[start : start + draw.randrange(9)] = draw.choices(b'\0\t\n\r ",;|#\xff1', k=3)
    try:
        found, _ = read(bytes(content))
    except InputError as error:
        assert re.match(r"run[ ,]", str(error))
    else:
        assert all(0 < score <= 1 for score in found.values())
