import io
import json
import zipfile

import pytest
from click.testing import CliRunner
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile

from assessment.models import Benchmark, Build, Challenge, Evaluation, Job
from cafa_site.cli import main
from tests import releases, small
from tests.site_fixtures import INPUTS, offer

API = "/api/v1/challenges/next"


def unzipped(response):
    content = b"".join(response.streaming_content)
    assert int(response.get("Content-Length", len(content))) == len(content)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}


def test_frozen_submissions_are_scored_on_each_new_benchmark(entrants, build, publish, client):
    early, _ = entrants
    waiting = early.get(early.submission).json()
    assert (waiting["state"], waiting["report"]["rows_kept"]) == ("accepted", 1)
    for release in ("t1.gaf", "t2.gaf"):
        publish(build(f"{API}/builds/", {"t1": release}), reveal=True)
    answer = client.get(f"{API}/ranks/").json()
    assert answer["benchmarks"] == [1, 2]
    assert {row["method"]: row["ranks"] for row in answer["results"]} == {
        "late": [3, 1],
        "Naive": [2, 2],
        "early": [1, 3],
    }
    assert "down 2" in client.get("/challenges/next/ranks/").content.decode()
    assert early.get(early.submission).json()["evaluation"]["benchmark"] == 2


def test_nothing_of_a_benchmark_shows_until_it_is_revealed(
    entrants, build, publish, organiser, client
):
    early, _ = entrants

    def seen():
        pages = [f"{API}/", "/challenges/next/about/", "/challenges/next/team/"]
        texts = [early.get(url).content.split(b"csrfmiddlewaretoken")[0] for url in pages]
        return texts[0], len(texts[1]), unzipped(client.get("/challenges/next/folder.zip"))

    before = seen()
    assert before[2].keys() == {
        *("ontology.obo", "targets.fasta", "taxa.tsv", "species.tsv", "train_terms.tsv"),
        *("train.fasta", "known.tsv", "ia.tsv", "protocol.json"),
    }
    publish(build(f"{API}/builds/", {"t1": "t1.gaf"}))
    assert seen() == before
    evaluation = Evaluation.objects.filter(submission__uploader=early.user).get()
    assert early.get(early.submission).json()["evaluation"] is None
    assert b"Scores in" not in early.get(evaluation.submission.get_absolute_url()).content
    hidden = [f"{API}/{name}/" for name in ("leaderboard", "curves", "ranks")]
    hidden += [f"/challenges/next/{name}" for name in ("", "compare/", "ranks/")]
    hidden += [evaluation.get_absolute_url(), "/challenges/next/benchmarks/1/bundle.zip"]
    for url in hidden:
        assert (organiser.get(url).status_code, early.get(url).status_code != 200) == (200, True)
    assert early.post(f"{API}/benchmarks/1/reveal/").status_code == 403
    organiser.post(f"{API}/benchmarks/1/reveal/")
    assert {client.get(url).status_code for url in hidden} == {200}


def test_a_bundle_reproduces_the_leaderboard(
    entrants, build, publish, client, board, work, tmp_path
):
    early, late = entrants
    publish(build(f"{API}/builds/", {"t1": "t2.gaf"}), reveal=True)
    url = "/challenges/next/benchmarks/1/bundle.zip"
    assert "late" not in str(list(unzipped(early.get(url))))
    assert "late" in str(list(unzipped(late.get(url))))
    for entrant in entrants:
        entrant.post("/challenges/next/team/settings/", {"shares_predictions": "on"})
    (bundle := tmp_path / "bundle" / "predictions").mkdir(parents=True)
    for name, content in unzipped(client.get(url)).items():
        (bundle.parent / name).write_bytes(content)
    arguments = ["score", str(bundle.parent), str(bundle), "--knowledge", "NK", "--json"]
    rows = json.loads(CliRunner().invoke(main, [*arguments, "--bootstrap", "400"]).stdout)
    for metric in ("fmax", "smin"):
        board("next", metric=metric)
        work()
        shown = {
            row["submission"]: (row["value"], row["low"])
            for row in board("next", metric=metric).values()
        }
        again = {int(r["method"].partition("-")[0]): (r[metric], r[f"{metric}_low"]) for r in rows}
        assert again == shown
        assert len(shown) == 3


@pytest.mark.parametrize(
    ("deadline", "choices", "expected"),
    [
        ("2020-06-01T00:00Z", {}, "2020-06-01 00:00"),
        ("2020-06-01T02:00+02:00", {"private_truth": True}, "2020-06-01 00:00"),
        ("2090-01-01T00:00Z", {}, "2020-01-01 23:59"),
        ("", {}, "2020-01-01 23:59"),
        ("2090-01-01T00:00Z", {"private_truth": True}, "2090-01-01 00:00"),
    ],
)
def test_an_upload_is_ranked_only_while_the_truth_was_unknown(
    build, publish, deadline, choices, expected
):
    publish(build(deadline=deadline))
    publish(build(f"{API}/builds/", {"t1": "t1.gaf"}), **choices)
    assert f"{Benchmark.objects.get().deadline:%Y-%m-%d %H:%M}" == expected


@pytest.mark.parametrize(
    ("deadline", "t0", "picks", "expected"),
    [
        ("2020-06-01T00:00Z", "t0.gaf", {"t0": "t0.gaf"}, "2020-06-01"),
        ("2020-06-01T00:00Z", "t0.gaf", {"t0": "typo.gaf"}, "2020-06-01"),
        ("2020-06-01T00:00Z", "t0.gaf", {"t0": "t1.gaf"}, "2021-01-01"),
        ("2090-01-01T00:00Z", "undated.tsv", {}, "2022-01-01"),
    ],
)
def test_the_dates_of_t0_and_the_ranking(build, publish, deadline, t0, picks, expected):
    typo = releases.gaf(*releases.T0 * 400, releases.row("P1", 4, "22010101"))
    offer({"typo.gaf": typo, "undated.tsv": small.FILES["train_terms.tsv"]})
    publish(build(picks=INPUTS | {"t0": t0}, deadline=deadline))
    publish(build(f"{API}/builds/", {"t1": "t2.gaf"} | picks))
    assert f"{Benchmark.objects.get().deadline:%Y-%m-%d}" == expected


def test_a_benchmark_is_published_under_the_current_protocol(build, publish, organiser):
    publish(build())
    ready = build(f"{API}/builds/", {"t1": "t1.gaf"})
    organiser.patch(f"{API}/rules/", {"protocol": {"rank_by": "smin"}}, "application/json")
    publish(ready)
    assert Benchmark.objects.get().protocol.rank_by == "smin"


def test_a_t0_older_than_the_training_data_is_refused(build, publish):
    publish(build(picks=INPUTS | {"t0": "t1.gaf"}))
    failed = build(f"{API}/builds/", {"t0": "t0.gaf", "t1": "t2.gaf"})
    assert "learned part of the truth" in failed["job"]["error"]


def test_a_reveal_ends_the_ranking_of_private_truth(build, publish):
    publish(build())
    for release, reveal in (("t1.gaf", True), ("t2.gaf", False)):
        publish(build(f"{API}/builds/", {"t1": release}), private_truth=True, reveal=reveal)
    second, first = Benchmark.objects.all()
    assert first.deadline == second.deadline == first.revealed


def test_an_uploaded_release_is_split_by_date(build, publish, organiser, client):
    release = SimpleUploadedFile("all of it.gaf", releases.FILES["t2.gaf"].encode())
    picks = {"ontology": "go.obo", "targets": "targets.fasta"}
    publish(build(picks=picks, t0=release, t0_date="2020-12-31"))
    assert b"T1" not in b"".join(client.get("/challenges/next/files/taxa/").streaming_content)
    built = build(f"{API}/builds/", {}, t1_date="2021-12-31")
    assert [one["proteins"] for one in built["preview"]["sets"]] == [1, 1, 0]
    counts = organiser.get(f"{built['url']}species/", {"term": "go:0000002"}).json()
    assert counts["species"][0]["t1_proteins"] == 4


def test_an_imported_challenge_keeps_its_weights_and_terms(load, folder, build, publish, client):
    own = {"ia.tsv": f"{small.go(3)}\t2.5\n", "terms.txt": f"{small.go(3)}\n"}
    load(small.write(folder, own))
    publish(build("/api/v1/challenges/small/builds/", {"t1": "t2.gaf"}), reveal=True)
    for url in ("folder.zip", "benchmarks/2/bundle.zip"):
        files = unzipped(client.get(f"/challenges/small/{url}"))
        assert {name: files[name].decode() for name in own} == own


def test_a_failed_build_names_its_cause_and_leaves_no_benchmark(build, publish, organiser):
    publish(build(picks=INPUTS | {"t0": "t2.gaf"}))
    failed = build(f"{API}/builds/", {"t1": "t0.gaf"})
    assert (failed["state"], "swapped" in failed["job"]["error"]) == ("failed", True)
    assert organiser.post(f"{failed['url']}publish/").status_code == 400
    assert b"swapped" in organiser.get(f"/desk/builds/{failed['id']}/").content
    assert not Benchmark.objects.exists()


def test_a_build_is_published_once_and_a_slug_is_taken_once(build, publish, organiser, work):
    first, second = build(), build()
    publish(first)
    assert organiser.post(f"{first['url']}publish/").status_code == 400
    organiser.post(f"{second['url']}publish/")
    work()
    assert "already a challenge" in organiser.get(second["url"]).json()["job"]["error"]
    assert organiser.delete(second["url"]).status_code == 204
    assert Challenge.objects.get().targets.count() == 7


def test_a_published_build_keeps_its_releases(build, publish, organiser):
    publish(build(), only_naive=True)
    release = SimpleUploadedFile("t1.gaf", releases.FILES["t1.gaf"].encode())
    publish(built := build(f"{API}/builds/", {}, t1=release))
    assert "cannot be deleted" in organiser.delete(built["url"]).json()["detail"]
    page = f"/admin/assessment/build/{built['id']}/delete/"
    assert organiser.post(page, {"post": "yes"}).status_code == 403
    kept = Build.objects.get(pk=built["id"]).paths(are_results=False)["t1"]
    assert kept.read_text() == releases.FILES["t1.gaf"]


@pytest.mark.parametrize(
    ("no", "encoding"), [("0", {}), ("no", {}), (0, {"content_type": "application/json"})]
)
def test_no_means_no_when_publishing(build, organiser, work, no, encoding):
    first = build()
    organiser.post(f"{first['url']}publish/", {"only_naive": no}, **encoding)
    assert Job.objects.get(kind="publish").arguments["only_naive"] is False
    Job.objects.filter(kind="publish").update(arguments={"only_naive": True, "reveal": False})
    work()
    url = build(f"{API}/builds/", {"t1": "t1.gaf"})["url"]
    organiser.post(f"{url}publish/", {"reveal": no, "private_truth": no}, **encoding)
    work()
    assert Benchmark.objects.values_list("revealed", "is_truth_private").get() == (None, False)


@pytest.mark.parametrize(
    "fields", [{"only_naive": "maybe"}, {"reveal": True}, {"onlynaive": 1}, {"only_naive": [0, 1]}]
)
def test_an_unclear_choice_publishes_nothing(build, organiser, fields):
    url = build()["url"]
    assert organiser.post(f"{url}publish/", fields).status_code == 400
    assert organiser.get(url).json()["state"] == "ready"


@pytest.mark.parametrize(
    "fields",
    [
        {"t0_path": "../secret_key"},
        {"t0_path": "/etc/passwd"},
        {"ontology_path": ""},
        {"changes": '{"step": 3}'},
        {"t0_date": "01/02/2020"},
        {"dedline": "2090-01-01"},
        {"taxa": "taxa.tsv"},
    ],
)
def test_a_bad_order_makes_no_build(build, organiser, fields):
    order = {f"{role}_path": name for role, name in INPUTS.items()} | {"title": "A", "slug": "a"}
    response = organiser.post("/api/v1/builds/", order | fields, content_type="application/json")
    assert (response.status_code, Build.objects.count()) == (400, 0)


def test_a_founder_organises_what_they_build_from_their_own_folder(build, person, work):
    founder = person("founder", is_staff=True)
    founder.user.user_permissions.add(Permission.objects.get(codename="add_build"))
    offer(releases.FILES, "users/founder/")
    others, order = build(), {"title": "Mine", "slug": "mine"}
    assert founder.get(others["url"]).status_code == 404
    for folder, status in (("", 400), ("users/founder/", 202)):
        picks = {f"{role}_path": folder + name for role, name in INPUTS.items()}
        response = founder.post("/api/v1/builds/", order | picks)
        assert response.status_code == status
    work()
    founder.post(f"{response['Location']}publish/")
    work()
    assert founder.get("/api/v1/challenges/mine/rules/").json()["organisers"] == ["founder"]


def test_a_build_that_ends_while_it_is_looked_at_has_not_failed(organiser, work):
    offer(releases.FILES)
    picks = {f"{role}_path": name for role, name in INPUTS.items()}
    organiser.post("/api/v1/builds/", picks | {"title": "Next", "slug": "next"})
    read_before = Build.objects.get()
    work()
    assert (read_before.state, bool(read_before.preview)) == ("ready", True)
