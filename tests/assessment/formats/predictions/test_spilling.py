"""Rows that go to disk give the same predictions and report as rows that stay in memory."""

import errno
import gzip
import io
import random
import tempfile
import tracemalloc

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

from assessment.formats.predictions import piles
from assessment.formats.predictions.piles import Pile, Rows, Scratch
from assessment.formats.text import limits, sources
from cafa_site.cli import main
from tests.assessment.formats.predictions.test_predictions import CLEAN, parquet, zipped
from tests.small import TARGETS, go, table

TERMS = [2, 3, 4, 12, 13, 14, 77, 91]


def random_upload(draw):
    """Up to three models, of one or two files. Some say their model only at their end."""
    members = {}
    for half in draw.choice([[TARGETS], [TARGETS[:3], TARGETS[3:]], [["*"]], [TARGETS[:1]]]):
        for model in draw.sample("123", draw.randint(1, 3)):
            targets = [*half, *draw.choice([[]] * 12 + [["X"], TARGETS[:1], ["*"]])]
            rows = table(
                (draw.choice(targets), draw.choice(TERMS), draw.randrange(6) / 5)
                for _ in range(draw.randrange(5, 40))
            )
            text = draw.choice([f"MODEL {model}\n{rows}", f"{rows}MODEL {model}\n"])
            members[f"{len(members)}.txt"] = text
    return zipped(members)


@pytest.mark.parametrize("seed", range(25))
def test_spilling_changes_nothing(outcome, monkeypatch, seed):
    draw = random.Random(seed)
    asked = random_upload(draw), draw.random() < 0.6, draw.choice([None, 1, 2])
    expected = outcome(*asked)
    monkeypatch.setattr(sources, "BLOCK_BYTES", 250)
    monkeypatch.setattr(piles, "HELD_ROWS", draw.choice([0, 15, 40]))
    monkeypatch.setattr(piles, "RANGE_ROWS", draw.choice([1, 10]))
    assert outcome(*asked) == expected


def test_the_first_dropped_rows_are_shown_whichever_run_drops_them(outcome, monkeypatch):
    monkeypatch.setattr(sources, "BLOCK_BYTES", 40)
    monkeypatch.setattr(piles, "HELD_ROWS", 2)
    monkeypatch.setattr(piles, "RANGE_ROWS", 1)
    rows = [("T2", 4, 0.1), ("T1", 3, 0.2), *[("T1", 4, 0.5)] * 6, ("T2", 4, 0.9)]
    [(_, report)] = outcome(table(rows), cap=1)
    found = {f.reason: (f.count, [one["line"] for one in f.examples]) for f in report.findings}
    assert found == {"duplicate": (6, [1, 4, 5, 6, 7]), "over_cap": (1, [2])}
    assert report.rows_kept == 2


@pytest.mark.parametrize("targets", [1, 1000])
def test_memory_does_not_follow_the_rows(monkeypatch, targets):
    monkeypatch.setattr(piles, "RANGE_ROWS", 10_000)
    draw, size, runs = np.random.default_rng(0), 10_000, 100
    owners, terms = draw.integers(targets, size=size), draw.integers(100, size=size)
    pile, scratch = Pile(), Scratch()
    for run in range(runs):
        numbers = np.arange(size) + run * size
        pile.add(Rows(numbers, numbers, owners, terms, draw.random(size)))
        pile.spill(scratch, targets)
        if not run:
            tracemalloc.start()  # once the loops are compiled
    kept = sum(len(one.kept) for one in pile.ranges(targets))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    scratch.close()
    assert kept == len(set(zip(owners, terms, strict=True))) == size * runs - pile.duplicates.count
    assert peak < 2 * size * runs  # in bytes, of which a row has 24


@pytest.mark.parametrize("content", [CLEAN, parquet(), gzip.compress(parquet())], ids=range(3))
def test_a_small_file_needs_no_disk(outcome, monkeypatch, tmp_path, content):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert outcome(content)[0][1].rows_kept == 3


def test_a_large_packed_parquet_file_is_read_from_disk(outcome, monkeypatch, tmp_path):
    expected = outcome(parquet())
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(sources, "BLOCK_BYTES", 100)
    monkeypatch.setattr(sources, "UNPACKED_BYTES", 150)
    assert outcome(gzip.compress(parquet())) == expected
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_parquet_has_a_limit_of_its_own(outcome, monkeypatch, pack):
    monkeypatch.setattr(limits, "PARQUET_BYTES", 100)
    assert "the most for Parquet" in outcome(pack(parquet()))


def test_parquet_rows_are_numbered_across_batches(outcome, monkeypatch):
    monkeypatch.setattr("assessment.formats.predictions.frames.BATCH_ROWS", 2)
    scores = [0.5] * 20 + [7]
    frame = pl.DataFrame({"target": "T1", "term": go(4), "score": scores})
    frame.write_parquet(content := io.BytesIO(), row_group_size=5)
    assert "row 21: the score" in outcome(content.getvalue())


class FullDisk(io.BytesIO):
    def write(self, data):
        raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_is_not_the_fault_of_the_file(outcome, folder, save, monkeypatch):
    monkeypatch.setattr(piles, "HELD_ROWS", 0)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: FullDisk())
    with pytest.raises(OSError) as raised:
        outcome(CLEAN)
    assert raised.value.errno == errno.ENOSPC
    done = CliRunner().invoke(main, ["validate", str(folder), str(save(CLEAN))])
    assert done.exit_code == 1
    assert f"{tempfile.gettempdir()}: No space left on device. A large file needs" in done.output
