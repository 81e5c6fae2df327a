import pytest
from django.utils import timezone

from assessment.models import Evaluation
from assessment.scorer import Scorer
from assessment.scoring.protocol import METRICS, MODES
from assessment.usecases.leaderboards import uncertainty
from tests import small


def ranks(rows):
    return [(name, row["rank"]) for name, row in rows.items()]


def test_equal_values_share_a_rank(upload, board):
    for name, content in [("poor", small.POOR), ("a", small.PERFECT), ("b", small.PERFECT)]:
        upload(content, name)
    assert ranks(board()) == [("a", 1), ("b", 1), ("Naive", 3), ("poor", 4)]
    assert board()["poor"]["value"] == pytest.approx(small.POOR_FMAX)
    assert [row["ties_leader"] for row in board().values()][:2] == [True, True]
    assert board()["poor"]["ties_leader"] is False


def test_the_lowest_smin_leads(upload, board):
    upload(small.POOR, "poor")
    upload(small.PERFECT, "perfect")
    rows = board(metric="smin")
    assert (next(iter(rows)), rows["perfect"]["value"]) == ("perfect", pytest.approx(0, abs=1e-12))


def test_a_methods_latest_good_upload_counts(upload, board):
    upload(small.PERFECT, "Mine")
    upload(small.POOR, "mine")
    upload("junk\n", "mine")
    assert board()["Mine"]["value"] == pytest.approx(small.POOR_FMAX)


def test_an_upload_after_the_deadline_takes_no_rank_and_replaces_none(upload, challenge, client):
    upload(small.POOR, "mine")
    challenge.benchmarks.update(deadline=timezone.now())
    upload(small.PERFECT, "mine")
    rows = client.get("/api/v1/challenges/small/leaderboard/").json()["results"]
    assert [(row["method"], row["rank"], row["post_hoc"]) for row in rows] == [
        ("mine", None, True),
        ("Naive", 1, False),
        ("mine", 2, False),
    ]


def test_one_easy_protein_does_not_top_partial_mode(upload, board):
    upload(small.table([("T1", 4, 1)]), "choosy")
    rows = board(mode="partial")
    assert ranks(rows) == [("Naive", 1), ("choosy", None)]
    assert (rows["choosy"]["value"], rows["choosy"]["unranked"]) == (1, "low_coverage")


@pytest.mark.parametrize("metric", ["fmax", "smin"])
def test_an_aspect_without_predictions_is_last_in_partial_mode(upload, board, metric):
    upload(small.POOR, "mfo only")
    rows = board(aspect="bpo", mode="partial", metric=metric)
    assert ranks(rows) == [("Naive", 1), ("mfo only", None)]
    assert rows["mfo only"]["value"] is None
    assert board(aspect="bpo")["mfo only"]["value"] == 0


@pytest.mark.parametrize("protocol", ["cafa3", "cafa5", "lafa", "tale"])
def test_every_board_has_the_numbers_of_the_offline_scorer(load, folder, board, work, protocol):
    rows = [("T1", 4, 0.8), ("T2", 2, 0.35), ("T3", 4, 0.2), ("T6", 3, 0.5), ("T2", 13, 0.6)]
    small.write(folder, {"predictions/mine.tsv": small.table(rows)})
    challenge = load(folder, protocol=protocol, min_species_proteins=2, min_positives=1)
    scorer = Scorer.from_folder(folder, protocol=challenge.protocol)
    assessment = scorer.evaluate(folder / "predictions" / "mine.tsv")
    compared = 0
    evaluation = Evaluation.objects.get(submission__method__name="mine")
    uncertainty.ask_for_method(evaluation, list(evaluation.scores.order_by("pk")))
    work()
    for stored in challenge.benchmarks.get().boards.all():
        where = {"knowledge": stored.knowledge, "species": stored.species}
        for mode in MODES:
            offline = assessment.metrics(
                mode=mode, all_metrics=True, overall=True, bootstrap=400, **where
            )
            expected = next(row for row in offline if row["aspect"] == stored.aspect)
            for metric in METRICS:
                row = board(aspect=stored.aspect, mode=mode, metric=metric, **where)["mine"]
                assert row["value"] == expected[metric]
                if row["value"] is not None:
                    bounds = [expected.get(f"{metric}_{end}") for end in ("low", "high")]
                    assert [row["low"], row["high"]] == pytest.approx(bounds, abs=1e-6)
                    compared += 1
    assert compared > 50
