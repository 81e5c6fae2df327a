"""The job that makes a report or an archive. The same basis gives the same bytes."""

import hashlib
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.conf import settings
from django.core.files import File

from assessment.formats.text.sources import checksum
from assessment.jobs.runner import Claim
from assessment.models import Benchmark, Export, Submission
from assessment.report.files import Origin, report_files
from assessment.report.study import Entrant, Scope, Study
from assessment.scorer.assessment import find_boards
from assessment.scoring.protocol import ALL
from assessment.usecases.challenges import downloads
from assessment.usecases.challenges.methods import facts_by_submission
from assessment.usecases.evaluations.inputs import load_as_published, measure
from assessment.usecases.exports import orders
from assessment.usecases.exports.orders import Basis

Members = Iterable[tuple[str, Iterable[bytes]]]


def make_export(claim: Claim) -> None:
    kind = claim.job.arguments["kind"]
    basis = Basis.of(benchmark := Benchmark.objects.get(pk=claim.job.arguments["benchmark"]))
    made = None
    if not orders.obstacle_to(basis, kind):
        top, members = orders.file_name(benchmark, kind), _report(claim, basis)
        made = Export(benchmark=benchmark, kind=kind)
        made.submissions = [one.submission for one in basis.ranked]
        made.basis = basis.checksum(kind, made.submissions)
        with tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
            path = Path(scratch, f"{top}.zip")
            _pack(path, top, _archive(basis, members) if kind == "archive" else members)
            made.size, made.sha256 = path.stat().st_size, checksum(path)
            with path.open("rb") as file:
                made.file.save(path.name, File(file), save=False)
    with claim.finishing():
        if made:
            benchmark.exports.filter(kind=kind).delete()
            made.save()


def _report(claim: Claim, basis: Basis) -> Members:
    benchmark, loaded = basis.benchmark, load_as_published(basis.benchmark)
    boards = find_boards(loaded.benchmark, None, ALL)
    scope = Scope(boards, resamples=basis.ranked[0].resample_count)
    study, checksums = Study(loaded.benchmark, loaded.background, scope), {}
    facts = facts_by_submission(one.submission for one in basis.ranked)
    for done, one in enumerate(basis.ranked):
        _progress(claim, "Scoring the methods")(done, len(basis.ranked))
        submission, is_shared = (
            Submission.objects.get(pk=one.submission),
            one.submission in basis.shared,
        )
        entrant = Entrant(one.team_name, facts[one.submission]["keywords"], is_shared)
        study.add(one.drawn, measure(submission, loaded.benchmark), entrant)
        checksums[one.label] = submission.sha256
    names = {"challenge": benchmark.challenge.slug, "benchmark": benchmark.number}
    origin = Origin(basis.title, names, basis.files, checksums)
    show = _progress(claim, "Drawing the figures")
    yield from ((name, [data]) for name, data in report_files(study, loaded.files, origin, show))


def _progress(claim: Claim, stage: str) -> Callable[[int, int], None]:
    return lambda done, total: claim.report(stage=stage, progress=done / total)


def _archive(basis: Basis, report: Members) -> Members:
    bundle = downloads.bundle_files(basis.benchmark, basis.ranked, basis.shared)
    return chain(
        ((f"bundle/{name}", content) for name, content, _ in bundle),
        ((f"report/{name}", content) for name, content in report),
        [("CITATION.cff", [_citation(basis).encode()])],
    )


def _citation(basis: Basis) -> str:
    """Each value is written as JSON, which YAML reads, so any title stays text."""
    benchmark, challenge = basis.benchmark, basis.benchmark.challenge
    assert benchmark.revealed
    fields = {
        "cff-version": "1.2.0",
        "message": "If you use these data, please cite them as below.",
        "type": "dataset",
        "title": basis.title,
        "abstract": "The truth, the shared predictions and the report of a benchmark of protein "
        "function prediction. The ontology and the annotations keep their providers' licences.",
        "authors": [{"name": challenge.organised_by or f"The organisers of {challenge.title}"}],
        "version": str(benchmark.number),
        "date-released": benchmark.revealed.date().isoformat(),
        "license": benchmark.licence,
    }
    lines = (f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
    return "".join(lines)


def _pack(path: Path, top: str, members: Members) -> None:
    """It ends with their checksums, as `sha256sum --check` reads them."""
    sums: list[str] = []

    def with_sums() -> Iterator[tuple[str, Iterable[bytes]]]:
        yield from members
        yield "SHA256SUMS", ["".join(sums).encode()]

    with ZipFile(path, "w") as archive:
        for name, content in with_sums():
            member, digest = ZipInfo(f"{top}/{name}"), hashlib.sha256()
            member.compress_type, member.external_attr = ZIP_DEFLATED, 0o644 << 16
            with archive.open(member, "w", force_zip64=True) as out:
                for piece in content:
                    digest.update(piece)
                    out.write(piece)
            sums.append(f"{digest.hexdigest()}  {name}\n")
