import pytest
from django.core.management import call_command

from tests import small

API = "/api/v1/challenges/small"


def test_the_documented_request(upload, client, work):
    upload(small.POOR, "poor")
    query = "aspect=mfo&knowledge=NK&species=9606&mode=full&metric=fmax"
    assert client.get(f"{API}/leaderboard/?{query}").json()["results"][-1]["low"] is None
    work()
    answer = client.get(f"{API}/leaderboard/?{query}").json()
    row = answer["results"][-1]
    assert answer["proteins"] == 4
    assert (row["rank"], row["method"], row["team"], row["baseline"]) == (2, "poor", "Owls", False)
    assert (row["value"], row["coverage"]) == pytest.approx((1 / 3, 0.5))
    assert row["low"] <= row["value"] <= row["high"]


@pytest.mark.parametrize("aspect", ["MFO", "mf", "F", "molecular_function"])
@pytest.mark.parametrize("species", ["9606", "homo sapiens"])
def test_spellings_of_one_board(challenge, client, aspect, species):
    answer = client.get(f"{API}/leaderboard/", {"aspect": aspect, "species": species}).json()
    assert (answer["aspect"], answer["species"]) == ("molecular_function", "9606")


@pytest.mark.parametrize(
    "query",
    ["aspect=cco", "knowledge=PK", "species=83333", "mode=half", "metric=f1", "benchmark=2"],
)
def test_a_board_that_does_not_exist_is_refused_with_the_choices(challenge, client, query):
    response = client.get(f"{API}/leaderboard/?{query}")
    assert response.status_code == 400
    assert " Use " in response.json()["detail"]


def test_a_curve_passes_through_its_value(upload, client):
    number = upload(small.POOR)["id"]
    [curve] = client.get(f"{API}/curves/?submission={number}").json()["curves"]
    best = curve["thresholds"].index(curve["tau"])
    assert (curve["tau"], curve["x"][best], curve["y"][best]) == pytest.approx((0.8, 0.2, 0.5))


def test_a_set_is_compared_by_its_mean(upload, client):
    perfect, poor = upload(small.PERFECT, "a")["id"], upload(small.POOR, "b")["id"]
    duel, mixed, itself = (
        client.get(f"{API}/compare/?first={first}&second={poor}").json()
        for first in (perfect, f"{perfect},{poor}", poor)
    )
    assert duel["low"] > 0
    assert mixed["margin"] == pytest.approx(duel["margin"] / 2)
    assert (itself["margin"], itself["ties"]) == (0, 1)
    assert client.get(f"{API}/compare/?first={perfect}&second=999").status_code == 400


def test_every_listed_download_arrives_whole(challenge, client):
    downloads = client.get(f"{API}/").json()["downloads"]
    assert {"ontology", "targets", "train_terms", "ia"} <= {file["role"] for file in downloads}
    for file in downloads:
        assert len(b"".join(client.get(file["url"]).streaming_content)) == file["size"]


def test_the_schema_is_valid(client, tmp_path, db):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert b"/api/v1/challenges/{slug}/leaderboard/" in client.get("/api/v1/schema/").content
