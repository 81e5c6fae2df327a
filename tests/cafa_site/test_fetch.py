import gzip
import hashlib
import json

import pytest
from click.testing import CliRunner

from cafa_site.cli import main
from tests import releases
from tests.providers import tarred

T0, T1 = releases.FILES["t0.gaf"], releases.FILES["t1.gaf"]
LARGE = T1 + releases.row("P9", 4) * 4000


@pytest.fixture
def fetch(providers, tmp_path, monkeypatch):
    (out := tmp_path / "out").mkdir()
    monkeypatch.chdir(out)
    return lambda *arguments: CliRunner().invoke(main, ["fetch", *arguments])


def text_of(name):
    with gzip.open(name.strip(), "rt") as file:
        return file.read()


def test_both_of_gos_layouts_and_the_record_that_a_build_keeps(providers, fetch, tmp_path):
    providers.release("2026-03-25", T0)
    providers.release("2026-06-19", T1)
    old = fetch("ontology", "annotations", "--species", "Human", "--date", "2026-04-02").stdout
    assert old.split() == ["go-basic-2026-03-25.obo", "human-2026-03-25.gaf.gz"]
    records = json.loads(fetch("all", "--species", "human", "--json").stdout)
    assert records[1]["urls"][0].endswith("/2026-06-19/annotations/gaf/HUMAN-uniprot.gaf.gz")
    content = (tmp_path / "out" / records[1]["name"]).read_bytes()
    assert records[1]["sha256"] == hashlib.sha256(content).hexdigest()
    built = CliRunner().invoke(main, ["build", *old.split(), records[1]["name"], "--out", "made"])
    assert built.exit_code == 0, built.output
    kept = json.loads((tmp_path / "out/made/sources.json").read_text())
    assert (kept["t0"]["released"], kept["t1"]) == ("2026-03-25", records[1])


def test_earlier_releases_of_uniprot_and_several_species(providers, fetch):
    for number, day in ((99, "2020-01-01"), (100, "2020-06-01"), (101, "2021-01-01")):
        content = gzip.compress(f"!{number}\n".encode())
        providers.put(f"GOA/old/UNIPROT/goa_uniprot_all.gaf.{number}.gz", content, day)
    providers.put("GOA/UNIPROT/goa_uniprot_all.gaf.gz", gzip.compress(b"!now\n"))
    old = "UNIPROT/previous_releases/release-2020_01/knowledgebase/uniprot_sprot-only2020_01.tar.gz"
    providers.put(
        old, tarred({"a": b"", "uniprot_sprot.fasta.gz": gzip.compress(b">A\n")}), "2020-03-01"
    )
    names = fetch("annotations", "sequences", "--date", "2020-12-31").stdout.split()
    assert list(map(text_of, names)) == ["!100\n", ">A\n"]
    assert text_of(fetch("annotations").stdout) == "!now\n"
    assert "from up to 2019-01-01" in fetch("annotations", "--date", "2019-01-01").output
    providers.release("2026-06-19", T0)
    providers.put("GOA/MOUSE/goa_mouse.gaf.gz", gzip.compress(b"!mouse\n"))
    assert text_of(fetch("annotations", "--species", "mouse,human").stdout) == T0 + "!mouse\n"


def test_a_broken_download_goes_on_and_a_changed_file_begins_again(providers, fetch, monkeypatch):
    monkeypatch.setattr("assessment.releases.web.PAUSE_SECONDS", 0)
    providers.release("2026-06-19", LARGE)
    providers.breaks = [lambda: None] * 5
    assert "keeps breaking off" in fetch("annotations", "--species", "human").output
    assert text_of(fetch("annotations", "--species", "human").stdout) == LARGE
    assert providers.starts[-1][1] > 100_000
    providers.release("2026-07-01", LARGE)
    providers.breaks = [lambda: providers.release("2026-07-01", T0 + LARGE)]
    assert text_of(fetch("annotations", "--species", "human").stdout) == T0 + LARGE


def test_a_damaged_file_is_refused_and_not_kept(providers, fetch, tmp_path):
    providers.release("2026-06-19", gzip.compress(LARGE.encode())[:-30])
    providers.put("NCBI/taxdump.tar.gz.md5", b"0" * 32 + b"  taxdump.tar.gz\n")
    for arguments in (("annotations", "--species", "human"), ("taxonomy",)):
        assert "is cut short or damaged" in fetch(*arguments).output
    assert not list((tmp_path / "out").iterdir())
    assert "There are no annotations “../x”" in fetch("annotations", "--species", "../x").output


def test_a_participant_gets_a_folder_that_validate_takes(
    challenge, providers, fetch, client, tmp_path
):
    providers.put(
        "challenges/small/folder.zip", client.get("/challenges/small/folder.zip").getvalue()
    )
    url = providers.variables["CAFA_SOURCE_GO"].removesuffix("GO") + "challenges/small/start/"
    assert fetch(url).stdout == "small\n"
    assert CliRunner().invoke(main, ["validate", "small", "small/train_terms.tsv"]).exit_code == 1
    (tmp_path / "out/run.tsv").write_text(releases.EARLY)
    assert CliRunner().invoke(main, ["validate", "small", "run.tsv"]).exit_code == 0
    assert "small is not empty" in fetch(url).output
    assert "has no challenge “other”" in fetch(url.replace("small", "other")).output


def test_the_wizard_picks_what_a_worker_has_fetched(providers, organiser, work, build, publish):
    providers.release("2026-05-19", T0)
    order = {"kinds": ["ontology", "annotations"], "sets": "human"}
    assert organiser.post("/desk/fetch/", order).status_code == 302
    work()
    [done] = organiser.get("/api/v1/fetches/").json()
    picks = dict(zip(("ontology", "t0"), done["files"], strict=True)) | {"targets": "targets.fasta"}
    publish(build(picks=picks), only_naive=True)
    publish(build("/api/v1/challenges/next/builds/", {"t1": "t1.gaf"}))
    bundle = organiser.get("/challenges/next/benchmarks/1/bundle.zip").getvalue()
    assert b"2026-05-19/annotations/goa_human.gaf.gz" in bundle
