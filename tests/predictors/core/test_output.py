import os
from collections import Counter

import pytest
from xopen import xopen

from assessment.scoring.names import Names
from predictors import methods
from predictors.core import batches, bound
from predictors.core.output import write_output
from predictors.core.progress import Meter
from predictors.core.task import Prediction
from tests.predictors.support import Stop, task_for


@pytest.fixture
def task(motif_folder, tmp_path):
    return task_for(motif_folder, tmp_path / "work")


def written(path, prediction, task, targets=None):
    write_output(path, prediction, task.files.ontology, targets)
    with xopen(path) as file:
        return [tuple(line.split()) for line in file]


def test_the_file_does_not_depend_on_the_size_of_a_batch(diamond, task, tmp_path, monkeypatch):
    monkeypatch.setattr(bound, "ALWAYS_KEPT", 2)
    monkeypatch.setattr(bound, "MOST_ROWS", 4)
    prediction, out = methods.find("diamond").predict(task), tmp_path / "out.tsv"
    at_once = written(out, prediction, task)
    assert max(Counter(target for target, *_ in at_once).values()) == 4
    for size, count in ((1, 20), (7, 3)):
        monkeypatch.setattr(batches, "TARGETS_PER_BATCH", size)
        assert len(list(prediction.batches())) == count
        assert written(out, prediction, task) == at_once


def test_naive_has_the_same_bound_once_and_for_each_target(task, tmp_path, monkeypatch):
    monkeypatch.setattr(bound, "ALWAYS_KEPT", 2)
    monkeypatch.setattr(bound, "MOST_ROWS", 10)
    prediction = methods.find("naive").predict(task)
    once = written(tmp_path / "once.tsv", prediction, task)
    assert [target for target, *_ in once] == ["*"] * 10
    each = written(tmp_path / "each.tsv", prediction, task, Names("AB"))
    assert each == [(target, term, score) for target in "AB" for _, term, score in once]


def test_batches_are_computed_one_at_a_time(task, monkeypatch):
    monkeypatch.setattr(batches, "TARGETS_PER_BATCH", 7)
    naive, asked = methods.find("naive").predict(task).annotations, []

    def predict(targets, advance):
        asked.append(len(targets))
        return naive.for_proteins(Names(targets["protein"]))

    prediction = batches.in_batches(task, [predict], Meter.reporting_to(task.report), {})
    assert [list(asked) for _ in prediction.batches()] == [[7], [7, 7], [7, 7, 6]]
    assert "seconds" in prediction.details


def test_a_stopped_run_leaves_the_earlier_file(task, tmp_path):
    naive, out = methods.find("naive").predict(task), tmp_path / "out.tsv.gz"
    written(out, naive, task)
    earlier = out.read_bytes()
    assert earlier.startswith(b"\x1f\x8b")

    def stopped():
        yield naive.annotations.for_proteins(Names("AB"))
        raise Stop

    with pytest.raises(Stop):
        written(out, Prediction(stopped), task)
    assert list(tmp_path.iterdir()) == [out] and out.read_bytes() == earlier


def test_a_pipe_and_a_link_are_written_through(task, tmp_path):
    naive, link, pipe = methods.find("naive").predict(task), tmp_path / "link", tmp_path / "pipe"
    link.symlink_to(tmp_path / "out.tsv")
    assert written(link, naive, task) and link.is_symlink()
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_output(pipe, naive, task.files.ontology)
        assert reader.read() == link.read_bytes()
