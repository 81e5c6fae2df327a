"""Freeze a benchmark: its files, weights, proteins and boards."""

import tempfile
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from django.core.files import File

from assessment.formats.folder import ChallengeFiles
from assessment.formats.sources import checksum
from assessment.formats.writing import write_weights
from assessment.models import Benchmark, BenchmarkProtein, Board, Challenge, DataFile, Submission
from assessment.models.storage import local_path
from assessment.scoring import benchmark as scoring
from assessment.scoring.errors import InputError
from assessment.scoring.names import ABSENT
from assessment.scoring.protocol import ALL, DOMAINS, METRICS
from assessment.usecases import submitting
from assessment.usecases.running import Claim


@dataclass
class Draft:
    """A benchmark that has passed every check, and is not yet in the database."""

    files: ChallengeFiles
    benchmark: scoring.Benchmark
    stored: dict[str, DataFile] = field(default_factory=dict)

    def store(self, role: str, path: Path, is_computed: bool = False) -> None:
        data = DataFile(role=role, size=path.stat().st_size, sha256=checksum(path))
        data.is_computed = is_computed
        with path.open("rb") as file:
            data.file.save(path.name, File(file), save=False)
        self.stored[role] = data


def draft_benchmark(files: ChallengeFiles) -> Draft:
    benchmark, protocol = files.benchmark(), files.protocol
    scored = benchmark.proteins.take(benchmark.cohort(scoring.Board(ALL))).series
    if len(strangers := scored.filter(files.targets.positions(scored) == ABSENT)):
        raise InputError(
            f"{len(strangers):,} proteins of the truth are not targets, so no team could predict "
            f"them. One is “{strangers[0]}”, and the targets look like “{files.targets[0]}”."
        )
    if protocol.rank_by not in benchmark.metrics:
        raise InputError(
            f"The protocol ranks by {METRICS[protocol.rank_by].label}, which this benchmark cannot "
            "give. A weighted metric needs ia.tsv or train_terms.tsv, and a screen ranks by auroc."
        )
    if not benchmark.boards:
        raise InputError(f"No protein is in the protocol's groups ({', '.join(protocol.groups)}).")
    return Draft(files, benchmark)


def publish(draft: Draft, challenge: Challenge, deadline: datetime | None) -> Benchmark:
    """Call this inside a transaction."""
    source = draft.benchmark
    if source.weights is not None and "ia" not in draft.files.paths:
        with tempfile.TemporaryDirectory() as folder:
            write_weights(path := Path(folder, "ia.tsv"), source.weights, source.ontology)
            draft.store("ia", path, is_computed=True)
    benchmark = challenge.benchmarks.create(
        number=max(challenge.benchmarks.values_list("number", flat=True), default=0) + 1,
        protocol_settings=source.protocol.to_dict(),
        metrics=source.metrics,
        deadline=deadline,
        reports=[report.to_dict() for report in draft.files.reports],
    )
    for data in draft.stored.values():
        data.challenge, data.benchmark = challenge, benchmark
        data.save()

    target_ids = dict(challenge.targets.values_list("name", "pk"))
    BenchmarkProtein.objects.bulk_create(
        (
            BenchmarkProtein(
                benchmark=benchmark, target_id=target_ids[name], aspect=aspect, knowledge=group
            )
            for aspect, truth in source.aspects.items()
            for name, group in zip(truth.truth.proteins.series, truth.knowledge, strict=True)
        ),
        batch_size=5000,
    )
    names = {str(species.taxon): species.name for species in challenge.species.all()}
    names |= DOMAINS | {ALL: "All species"}
    Board.objects.bulk_create(
        Board(
            benchmark=benchmark,
            **vars(board),
            species_name=names[board.species],
            proteins=source.size(board),
        )
        for board in source.boards
    )
    return benchmark


def rebuild_benchmark(claim: Claim) -> None:
    """Follow a change of protocol with a new benchmark, and score every submission on it."""
    challenge = claim.job.challenge
    latest = challenge.benchmarks.latest("number")
    protocol = latest.protocol.changed(claim.job.arguments["protocol"])
    given = {role: data for role, data in DataFile.of(latest).items() if not data.is_computed}
    paths = {role: local_path(data.file) for role, data in given.items()}
    draft = draft_benchmark(ChallengeFiles(paths, protocol))
    for role, data in given.items():
        if data.benchmark_id:
            draft.store(role, paths[role])
    with claim.finishing():
        Challenge.objects.filter(pk=challenge.pk).update(protocol_settings=protocol.to_dict())
        publish(draft, challenge, latest.deadline)
        submitting.rescore(Submission.objects.filter(method__team__challenge=challenge))
