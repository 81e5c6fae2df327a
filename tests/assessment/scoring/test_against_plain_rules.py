from itertools import product
from statistics import fmean

import numba
import numpy as np
import pytest

from assessment.scoring.benchmark import Board
from assessment.scoring.measurement import Measurement
from assessment.scoring.protocol import METRICS, MODES
from assessment.scoring.terms.aspects import OVERALL
from assessment.scoring.uncertainty.resampling import Resampler
from tests.assessment.scoring import plain
from tests.assessment.scoring.cases import DENSE, Case


@pytest.mark.parametrize("seed", [*range(30), *DENSE])
def test_every_metric_on_a_random_challenge(seed, tmp_path):
    case = Case(seed, tmp_path)
    assessment, protocol = case.scorer.evaluate(case.rows), case.protocol
    taxon = [None, 9606][seed % 2]
    for mode in MODES:
        rows = assessment.metrics(mode=mode, species=taxon or "all", all_metrics=True)
        assert len(rows) >= 6
        for row in rows:
            everyone = case.board(row["aspect"], row["knowledge"], taxon)
            covered = [protein for protein in everyone if protein[1]]
            assert (row["proteins"], row["coverage"]) == (
                len(everyone),
                len(covered) / len(everyone),
            )
            proteins = everyone if mode == "full" else covered
            if not proteins:
                assert all(row[metric] is None for metric in METRICS)
                continue
            best = plain.threshold_metrics(
                proteins, case.ia(row["aspect"]), protocol.threshold_count
            )
            for metric, expected in best.items():
                tau = row["tau" if metric == "fmax" else f"{metric}_tau"]
                assert (row[metric], tau) == pytest.approx(expected, abs=1e-9), metric
            assert row["auprc"] == pytest.approx(plain.auprc(proteins, protocol.auprc_rule))
            aurocs = plain.term_aurocs(proteins, protocol.min_positives).values()
            assert row["auroc"] == (pytest.approx(fmean(aurocs)) if aurocs else None)


@pytest.mark.parametrize("seed", [*range(8), *DENSE[:4]])
def test_a_resample_is_the_metric_of_the_proteins_drawn(seed, tmp_path):
    case = Case(seed, tmp_path)
    benchmark, board = case.scorer.benchmark, Board("first")
    measurement = Measurement(benchmark, case.scorer.read(case.rows)[0].predictions)
    resampled = measurement.resampled(board, MODES, benchmark.metrics, count=3, seed=seed)
    everyone = case.board("first", "all")
    for sample, counts in enumerate(Resampler.of(benchmark, board, seed).multiplicity(slice(0, 3))):
        drawn = [p for p, count in zip(everyone, counts, strict=True) for _ in range(int(count))]
        assert len(drawn) == len(everyone)
        for mode in MODES:
            proteins, whole = (
                [p for p in ps if mode == "full" or p[1]] for ps in (drawn, everyone)
            )
            best = plain.threshold_metrics(
                proteins, case.ia("first"), case.protocol.threshold_count
            )
            expected = {metric: value for metric, (value, _) in best.items()}
            eligible = plain.term_aurocs(whole, case.protocol.min_positives)
            expected["auroc"] = fmean(
                v for t, v in plain.term_aurocs(proteins, 1).items() if t in eligible
            )
            found = {metric: resampled[mode, metric][sample] for metric in expected}
            assert found == pytest.approx(expected, rel=1e-5, abs=1e-6)


def test_row_order_and_thread_count_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("assessment.formats.text.sources.BLOCK_BYTES", 4096)
    outcomes = []
    for threads in (1, 2, 7):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        case = Case(0, tmp_path, proteins=900)
        case.rows.sort(key=lambda row: hash((threads, row)))
        path = tmp_path / "predictions.tsv"
        path.write_text("".join(f"{p}\t{t}\t{s}\n" for p, t, s in case.rows))
        outcomes.append(
            case.scorer.evaluate(path).metrics(all_metrics=True, overall=True, bootstrap=600)
        )
    assert outcomes[0] == outcomes[1] == outcomes[2]


@pytest.mark.parametrize("seed", [3, 4, 5, *DENSE[:2]])
def test_all_boards_at_once_equal_each_on_its_own(seed, tmp_path):
    case = Case(seed, tmp_path, proteins=150)
    benchmark = case.scorer.benchmark
    measurement = Measurement(benchmark, case.scorer.read(case.rows)[0].predictions)
    species = {board.species for board in benchmark.boards}
    assert species == {"all", "eukarya", "prokarya", "9606", "83333"}
    together = measurement.results(benchmark.boards, MODES, benchmark.metrics)
    for board, mode in product(benchmark.boards, MODES):
        found, alone = together[board, mode], measurement.result(board, mode, benchmark.metrics)
        assert (found.proteins, found.coverage) == (alone.proteins, alone.coverage)
        assert found.scores.keys() == alone.scores.keys()
        for metric, score in alone.scores.items():
            value = pytest.approx(score.value, abs=1e-14 if metric == "auroc" else 0, rel=0)
            assert (found.scores[metric].value, found.scores[metric].tau) == (value, score.tau)
        if board.aspect != OVERALL and "auroc" in alone.scores:
            by_term = measurement.term_aurocs(board, mode)[2]
            assert found.scores["auroc"].value == pytest.approx(by_term.mean(), abs=1e-14)
    for board in benchmark.boards:
        own_rows = case.scorer.read(case.rows)[0].predictions.for_proteins(
            benchmark.proteins_of(board)
        )
        for metric in ("smin", "auroc"):
            alone = Measurement(benchmark, own_rows).resampled(board, ["partial"], [metric], 20, 5)
            among_all = measurement.resampled(board, MODES, benchmark.metrics, 20, 5)
            # To single precision's last digit, which OpenBLAS rounds by a table's size on AVX-512.
            key = "partial", metric
            np.testing.assert_allclose(among_all[key], alone[key], rtol=3e-7)
