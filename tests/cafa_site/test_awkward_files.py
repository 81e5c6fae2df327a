"""Each file of shared/data/awkward gives its clean twin's result, by command and on the site."""

import json
import shutil
from functools import cache

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

from assessment.formats.challenge.published import open_folder
from assessment.jobs import runner
from assessment.models import Score
from assessment.usecases.challenges.folder_import import import_challenge
from cafa_site.cli import main
from tests import small


@pytest.fixture
def awkward(shared_data):
    return shared_data / "awkward"


@pytest.fixture
def twins(awkward):
    def twins(role):
        cases = [line.split("\t") for line in (awkward / "cases.tsv").read_text().splitlines()[1:]]
        assert {case[1] for case in cases} == {
            "predictions",
            "truth",
            "release",
            "ontology",
            "other",
        }
        return [(awkward / file, awkward / twin) for file, own, twin, _ in cases if own == role]

    return twins


@pytest.fixture
def folder(awkward, tmp_path):
    """The site's fixtures make their challenge from this."""
    (folder := tmp_path / "challenge").mkdir()
    for name in ("ontology.obo", "targets.fasta", "truth.tsv", "species.tsv"):
        shutil.copyfile(awkward / name, folder / name)
    return folder


def cafa(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def scores(*arguments):
    return [row | {"method": ""} for row in cafa("score", *arguments)]


def ontology_of(release):
    return release.with_name("hp.obo" if release.name.startswith("hp-") else "ontology.obo")


def essentials(preview):
    return [preview[key] for key in ("targets", "sets", "species")]


def test_predictions_by_command(awkward, twins):
    for pair in twins("predictions"):
        found, clean = (scores(awkward / "ontology.obo", p, awkward / "truth.tsv") for p in pair)
        assert found == clean, pair[0].name
        [report] = cafa("validate", awkward, pair[0])
        unknown = [one for one in report["findings"] if one["reason"] == "unknown_term"]
        assert not [e for one in unknown for e in one["examples"] if "GO:" in e["text"]]
        assert report["rows_kept"] == 7, pair[0].name


def test_truth_and_ontologies_by_command(awkward, twins):
    ontology, run, truth = (awkward / n for n in ("ontology.obo", "predictions.tsv", "truth.tsv"))
    for file, twin in twins("truth"):
        assert scores(ontology, run, file) == scores(ontology, run, twin), file.name
    for file, twin in twins("ontology"):
        assert scores(file, run, truth) == scores(twin, run, truth), file.name


def test_releases_by_command(twins):
    for pair in twins("release"):
        found, clean = (essentials(cafa("build", ontology_of(path), path)) for path in pair)
        assert found == clean, pair[0].name


def test_kaggles_folder_and_taxon_list_by_command(awkward, folder):
    run, human = awkward / "predictions.tsv", ("--species", "Homo sapiens")
    assert cafa("validate", awkward / "kaggle", run) == cafa("validate", awkward, run)
    clean = scores(folder, run, *human)
    shutil.copyfile(awkward / "kaggle/Test/testsuperset-taxon-list.tsv", folder / "species.tsv")
    assert scores(folder, run, *human) == clean
    assert scores(awkward / "kaggle", run, awkward / "truth.tsv", *human) == scores(
        folder, run, "--protocol", "cafa6", "--ia", awkward / "kaggle/IA.tsv", *human
    )


@pytest.fixture
def without_intervals(work, monkeypatch):
    """Only scores are compared, so the jobs that resample them are left waiting."""
    monkeypatch.setattr(
        runner, "work", lambda queue, run=runner.work: queue == "analysis" or run(queue)
    )


def results(slug, method):
    """A method's scores on every board."""
    own = Score.objects.filter(
        evaluation__submission__method__name=method, board__benchmark__challenge__slug=slug
    )
    found = sorted(own.values_list("board__aspect", "board__species", "mode", "metric", "value"))
    assert found
    return found


def test_predictions_by_upload(twins, without_intervals, upload):
    for path in {path for pair in twins("predictions") for path in pair}:
        submission = upload(path.read_bytes(), path.name, path.name)
        assert (submission["error"], submission["report"]["rows_kept"]) == ("", 7), path.name
    for file, twin in twins("predictions"):
        assert results("small", file.name) == results("small", twin.name), file.name


def test_truth_ontologies_and_the_taxon_list_by_import(
    awkward, twins, folder, without_intervals, load
):
    small.write(folder, {"predictions/run.tsv": (awkward / "predictions.tsv").read_text()})
    load(folder, "clean")
    cases = [*twins("truth"), *twins("ontology"), *twins("other")[:1]]
    for number, (file, twin) in enumerate(cases):
        shutil.copyfile(file, folder / twin.name)
        names = load(folder, f"case-{number}").species.values_list("name", flat=True)
        assert results(f"case-{number}", "run") == results("clean", "run"), file.name
        assert set(names) == {"Homo sapiens", "Mus musculus"}
        shutil.copyfile(twin, folder / twin.name)


def test_kaggles_folder_by_import(awkward, tmp_path, work):
    challenge = import_challenge(open_folder(awkward / "kaggle", tmp_path, {}), "kaggle")
    assert dict(challenge.targets.values_list("name", "species__name")) == {
        "PROTA": "Homo sapiens",
        "PROTB": "Homo sapiens",
        "PROTC": "Mus musculus",
    }


def test_releases_by_a_build(twins, organiser, work, tmp_path):
    names = ["PROTA", "PROTB", "PROTC", "GENEA", "GENEB", "GENEC", "OMIM:900001", "ORPHA:900003"]
    (targets := tmp_path / "targets.txt").write_text("\n".join(names))

    @cache
    def preview(release):
        inputs = {"ontology": ontology_of(release), "t0": release, "targets": targets}
        files = {role: SimpleUploadedFile(p.name, p.read_bytes()) for role, p in inputs.items()}
        response = organiser.post("/api/v1/builds/", files | {"title": "Next", "slug": "next"})
        assert response.status_code == 202, response.content
        work()
        return essentials(organiser.get(response["Location"]).json()["preview"])

    for file, twin in twins("release"):
        assert preview(file) == preview(twin), file.name
