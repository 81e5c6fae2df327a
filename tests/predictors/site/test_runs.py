import pytest
from django.urls import reverse

from assessment.jobs import runner
from predictors.models import BaselineRun
from tests.forms import Form

RUNS = "/api/v1/challenges/small/baselines/"
PAGE = "/challenges/small/desk/baselines/"


def order(client, *baselines, profile="tiny"):
    body = {"baselines": baselines, "profile": profile}
    return client.post(RUNS, body, content_type="application/json")


@pytest.fixture
def motifs(load, motif_folder):
    return load(motif_folder)


def test_every_baseline_joins_the_leaderboard(torch, diamond, motifs, organiser, work, board):
    form = {"baselines": ["diamond", "identity", "tale", "tale-plus"]}
    organiser.post(PAGE, form | {"profile": "tiny"})
    work()
    rows = board()
    assert {name: row["variant"] for name, row in rows.items()} == {
        "Naive": "",
        "DIAMONDScore": "",
        "Highest identity": "",
        "TALE": "tiny",
        "TALE+": "tiny",
    }
    assert all(row["baseline"] and row["rank"] for row in rows.values())
    bins = organiser.get("/api/v1/challenges/small/bins/").json()["results"]
    assert {row["method"] for row in bins if row["analysis"] == "identity"} >= {
        "Naive",
        "TALE (tiny)",
    }
    run = BaselineRun.objects.get(arguments__baseline="tale-plus")
    assert run.submission.details["diamond"]["flags"].startswith("--sensitive")
    assert organiser.get(f"/api/v1/baselines/{run.pk}/").json()["losses"]["molecular_function"]
    page = organiser.get(reverse("admin:predictors_baselinerun_change", args=[run.pk]))
    assert b"loss-curves" in page.content


def test_without_diamond_the_rest_carry_on(torch, motifs, organiser, work, board, monkeypatch):
    monkeypatch.setattr("predictors.alignment.diamond.PROGRAM", "no-such-program")
    failed, done = order(organiser, "diamond", "tale").json()
    work()
    assert "apt install diamond-aligner" in organiser.get(failed["url"]).json()["error"]
    assert organiser.get(done["url"]).json()["state"] == "done"
    assert set(board()) == {"Naive", "TALE"}


def test_a_cancelled_run_submits_nothing(torch, motifs, organiser, board):
    [run] = order(organiser, "tale").json()
    assert order(organiser, "tale").json()[0]["id"] == run["id"]
    assert runner.claim_next("scoring") is None
    claim = runner.claim_next("training")
    assert organiser.post(f"{run['url']}cancel/").json()["state"] == "cancelled"
    runner.run(claim)
    assert list(board()) == ["Naive"]


def test_the_page_suggests_the_quick_ones_and_cancels(motifs, organiser):
    form = Form(organiser, PAGE, None)
    page = organiser.get(PAGE)
    assert "needs electronic.tsv" in page.text
    offers = page.context["offers"]
    assert [one.name for one in offers if one.is_suggested] == ["diamond", "identity"]
    assert offers[-1].name == "ensemble" and offers[-1].seconds == pytest.approx(34.6)
    organiser.post(PAGE, {"baselines": "tale"})
    form.send(cancel=(run := BaselineRun.objects.get(state="queued")).pk)
    assert BaselineRun.objects.get(pk=run.pk).state == "cancelled"


def test_only_organisers_run_baselines(owner, person, client):
    clerk = person("clerk", is_staff=True)
    assert [order(who, "naive").status_code for who in (client, owner, clerk)] == [401, 403, 403]
    assert clerk.get(PAGE).status_code == 403


@pytest.mark.parametrize(
    ("baseline", "profile", "cause"),
    [("blast", "", "no baseline"), ("tale", "huge", "no profile"), ("tale", "", "train.fasta")],
)
def test_a_bad_order_queues_nothing(load, folder, organiser, baseline, profile, cause):
    if cause == "train.fasta":
        (folder / cause).unlink()
    load(folder)
    assert cause in order(organiser, "naive", baseline, profile=profile).json()["detail"]
    assert not BaselineRun.objects.filter(state="queued").exists()
