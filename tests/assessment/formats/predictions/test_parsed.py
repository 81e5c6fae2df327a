import errno
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from assessment.formats.predictions import parsed
from assessment.formats.predictions.parsed import read_parsed, write_parsed, write_parsed_parts
from assessment.scoring.compiled import slices
from assessment.scoring.names import Names
from assessment.scoring.terms.annotations import Annotations
from tests.assessment.formats.predictions.test_spilling import FullDisk
from tests.small import go


@pytest.fixture
def ontology(small_files):
    return small_files.ontology


@pytest.fixture
def made(ontology):
    draw, names = np.random.default_rng(0), Names(f"P{n}" for n in range(60))
    owners, terms = draw.integers(60, size=150), draw.integers(len(ontology), size=150)
    return Annotations.from_rows(names, owners, terms, draw.random(150))


@pytest.mark.parametrize("wanted", [[], [7], [59, 0, 31, 99], range(60)])
def test_parts_give_back_the_rows_wanted(made, ontology, tmp_path, monkeypatch, wanted):
    for name in ("_GROUP_ROWS", "_TABLE_ROWS", "_BATCH_TARGETS"):
        monkeypatch.setattr(parsed, name, 7)
    write_parsed_parts(path := tmp_path / "parsed", map(made.take, slices(60, 25)), ontology)
    names = [f"P{n}" for n in wanted]
    found = read_parsed(path, ontology, Names(names)).to_frame(ontology)
    assert found.equals(made.to_frame(ontology).filter(pl.col("target").is_in(names)))


def test_no_rows_can_be_kept(made, ontology, tmp_path):
    write_parsed(path := tmp_path / "parsed", made.take(slice(0)), ontology)
    assert not len(read_parsed(path, ontology, made.proteins))


def test_format_1_is_read_and_written(ontology, tmp_path):
    schema = {"target": pl.String, "terms": pl.List(pl.Int32), "scores": pl.List(pl.Float64)}
    lists = pl.DataFrame([("*", [1, 0], [0.5, 0.25])], schema, orient="row")
    metadata = {"cafa_format": "1", "terms": f"{go(4)}\n{go(3)}"}
    lists.write_parquet(path := tmp_path / "parsed", statistics=False, metadata=metadata)
    found = read_parsed(path, ontology, Names(["T1"]))
    assert found.to_frame(ontology).rows() == [("*", go(3), 0.5), ("*", go(4), 0.25)]
    write_parsed(path, found, ontology)
    assert pl.read_parquet_schema(path) == schema
    assert pl.read_parquet_metadata(path)["cafa_format"] == "1"


def test_a_full_disk_keeps_its_errno(made, ontology, monkeypatch):
    monkeypatch.setattr(Path, "open", lambda *_: FullDisk())
    with pytest.raises(OSError) as raised:
        write_parsed(Path("parsed"), made, ontology)
    assert raised.value.errno == errno.ENOSPC


def test_a_fault_in_a_late_part_is_raised(made, ontology, tmp_path):
    def parts():
        yield made
        raise OSError(errno.EIO, "Input/output error")

    with pytest.raises(OSError) as raised:
        write_parsed_parts(tmp_path / "parsed", parts(), ontology)
    assert raised.value.errno == errno.EIO
