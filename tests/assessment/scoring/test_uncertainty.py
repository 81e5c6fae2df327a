import numpy as np
import pytest

from assessment.scorer import Scorer, compare
from assessment.scoring.benchmark import Board
from assessment.scoring.uncertainty import comparison
from assessment.scoring.uncertainty.resampling import Resampler
from tests import small
from tests.assessment.scoring.cases import Case


def test_each_protein_is_drawn_as_in_a_plain_bootstrap(tmp_path):
    benchmark = Case(1, tmp_path, proteins=60).scorer.benchmark
    counts = Resampler.of(benchmark, Board("second", "NK"), 0).multiplicity(slice(0, 20_000))
    size = counts.shape[1]
    assert (counts.sum(axis=1) == size).all()
    assert counts.mean(axis=0) == pytest.approx(1, abs=0.04)
    assert counts.var(axis=0) == pytest.approx(1 - 1 / size, abs=0.06)


def test_the_seed_alone_decides_the_resamples(tmp_path):
    benchmark = Case(1, tmp_path).scorer.benchmark

    def draws(seed, resamples):
        return Resampler.of(benchmark, Board("first"), seed).multiplicity(resamples)

    assert np.array_equal(draws(4, slice(0, 10))[6:], draws(4, slice(6, 10)))
    assert not np.array_equal(draws(4, slice(0, 10)), draws(5, slice(0, 10)))


def test_a_better_method_wins_whichever_way_the_metric_runs(folder):
    scorer = Scorer.from_folder(folder)
    perfect = scorer.evaluate([(target, small.go(term), 1.0) for target, term in small.TRUTH])
    wrong = scorer.evaluate([("T2", small.go(2), 1.0)])
    board = {"aspect": "mfo", "knowledge": "NK", "bootstrap": 200}
    for metric in ("fmax", "smin"):
        [row] = compare(perfect, wrong, metric=metric, **board)
        assert (row["low"] > 0, row["wins"]) == (True, 1)
    [level] = compare(perfect, perfect, **board)
    assert (level["margin"], level["ties"]) == (0, 1)
    [sets] = compare([perfect, wrong], [wrong], **board)
    assert sets["margin"] == pytest.approx(0.5)


@pytest.mark.parametrize("losses", [0, 240, *range(247, 254), 260, 5000, 9750, 10_000])
def test_the_quick_verdict_is_that_of_the_interval(losses):
    margins = np.random.default_rng(losses).random(10_000) * np.where(
        np.arange(10_000) < losses, -1, 1
    )
    first, second = 0.5 + margins / 10, np.full(10_000, 0.5)
    assert (
        comparison.is_tied("fmax", first, second)
        is not comparison.compare("fmax", [first], [second]).is_decisive
    )


def test_a_board_without_the_last_protein_has_draws_of_its_own():
    whole, without_last = (Resampler(0, size, np.arange(5, dtype=np.int32)) for size in (5, 4))
    for resampler in (whole, without_last):
        counts = resampler.multiplicity(slice(0, 3))
        assert counts.shape == (3, resampler.size)
        assert set(counts.sum(axis=1)) == {resampler.size}
