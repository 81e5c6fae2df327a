import csv
import hashlib
import io
import json
from zipfile import ZipFile

import pytest

from assessment.models import Challenge, Export, Job
from assessment.usecases.challenges import teams
from tests import small

API = "/api/v1/challenges/small/benchmarks/1/"


@pytest.fixture(autouse=True)
def drawing(monkeypatch):
    """A figure's description stands in for its files, which the command's tests draw."""
    monkeypatch.setattr("assessment.report.files.draw", lambda c, _: {"svg": repr(c).encode()})


@pytest.fixture
def made(client, work):
    def made(kind):
        for _ in range(2):
            assert client.post(f"{API}exports/{kind}/").json()["state"] in ("coming", "ready")
        assert Job.objects.filter(kind="export", state="queued").count() <= 1
        work()
        found = client.get(f"{API}exports/{kind}/").json()
        content = client.get(found["url"]).getvalue()
        assert hashlib.sha256(content).hexdigest() == found["sha256"]
        with ZipFile(io.BytesIO(content)) as archive:
            return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}

    return made


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_a_reports_numbers_are_those_of_the_boards(upload, client, made):
    upload(small.POOR, "poor"), upload(small.PERFECT, "best")
    report = rows_of(made("report")["tables/small-1-cafa3-modified-all-boards.csv"])
    boards = rows_of(client.get("/challenges/small/benchmarks/1/boards.csv").getvalue())
    key = ("aspect", "knowledge", "species", "mode", "metric", "method")
    listed = {tuple(row[name] for name in key): row for row in boards if row["value"]}
    assert len(report) == len(listed) > 200
    compared = 0
    for row in report:
        other = listed[tuple(row[name] for name in key)]
        names = ["rank", "value", "tau", "coverage", "team", "challenge", "benchmark", "protocol"]
        names += ["low", "high"] * bool(row["low"] and other["low"])
        compared += "low" in names
        assert [row[name] for name in names] == [other[name] for name in names]
    assert compared >= 9


def test_nothing_private_is_in_an_archive_even_from_before(upload, owner, client, organiser, made):
    upload(small.POOR, "OwlNet", name="owls.tsv"), upload(small.PERFECT, "OwlNet 2")
    teams.change_settings(owner.user, owner.team, shares_predictions=True)
    assert "not chosen a licence" in client.post(f"{API}exports/archive/").text
    organiser.patch(API, {"licence": "CC0-1.0"}, content_type="application/json")
    files = made("archive")
    assert any("owlnet" in name for name in files) and any("likeness" in name for name in files)
    teams.change_settings(owner.user, owner.team, is_anonymous=True, shares_predictions=False)
    assert client.get("/challenges/small/benchmarks/1/archive.zip").status_code == 404
    files = made("archive")
    assert b"owl" not in repr(files).lower().replace("knowledge", "").encode()
    assert not any("likeness" in name for name in files)
    assert [name.split("-")[-1] for name in files if "predictions/" in name] == ["naive.parquet"]


def test_an_archive_is_frozen_and_checks_itself(upload, challenge, made):
    upload(small.POOR)
    benchmark = challenge.benchmarks.get()
    challenge.benchmarks.update(licence="CC-BY-4.0", deadline=benchmark.revealed)
    files, first = made("archive"), Export.objects.get().sha256
    Export.objects.all().delete()
    upload(small.PERFECT, "post hoc")
    assert (made("archive"), Export.objects.get().sha256) == (files, first)
    sums = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    citation = dict(line.split(": ", 1) for line in files["CITATION.cff"].decode().splitlines())
    assert json.loads(citation["license"]) == "CC-BY-4.0"
    assert {"bundle/truth.tsv", "report/index.html"} < set(files)


def test_an_archive_outlasts_later_baselines_and_a_new_title(upload, challenge, client, made, work):
    upload(small.POOR)
    challenge.benchmarks.update(licence="CC-BY-4.0")
    files, _ = made("archive"), made("report")
    upload(small.PERFECT, "later")
    Challenge.objects.update(title="Corrected")
    assert client.get(f"{API}exports/report/").json()["state"] == "absent"
    assert made("archive") == files
