"""Check a challenge folder and copy it into storage, before any record of it is made."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.core.files import File

from assessment.formats.folder import FILES, ChallengeFiles, folder_name
from assessment.formats.sources import checksum
from assessment.formats.writing import write_table, write_weights
from assessment.models import Benchmark, Challenge, DataFile
from assessment.scoring import benchmark as scoring
from assessment.scoring.errors import InputError
from assessment.scoring.names import ABSENT
from assessment.scoring.protocol import ALL, METRICS


@dataclass
class Draft:
    files: ChallengeFiles
    benchmark: scoring.Benchmark | None  # an open challenge has none yet
    stored: dict[str, DataFile]
    undo: ExitStack

    def record(
        self, roles: Collection[str], challenge: Challenge, benchmark: Benchmark | None = None
    ) -> None:
        for role in self.stored.keys() & roles:
            data = self.stored.pop(role)
            data.challenge, data.benchmark = challenge, benchmark
            data.save()


@contextmanager
def drafted(files: ChallengeFiles, roles: Collection[str] = FILES) -> Iterator[Draft]:
    """Store the files of some roles. They are removed again if the block fails."""
    has_truth = "truth" in files.paths or files.is_screen
    with ExitStack() as undo, tempfile.TemporaryDirectory() as scratch:
        draft = Draft(files, _checked_benchmark(files) if has_truth else None, {}, undo)
        computed = {role: Path(scratch, FILES[role]) for role in ("ia", "target_list")}
        if "ia" not in files.paths and files.weights is not None:
            write_weights(computed["ia"], files.weights, files.ontology)
        if not files.paths.keys() & {"targets", "target_list", "ids", "taxa"}:
            write_table(computed["target_list"], files.targets.series.to_frame())
        paths = files.paths | {role: path for role, path in computed.items() if path.exists()}
        for role in paths.keys() & roles:
            path = paths[role]
            data = DataFile(role=role, size=path.stat().st_size, sha256=checksum(path))
            data.is_computed = role == "ia" and role not in files.paths
            with path.open("rb") as file:
                data.file.save(folder_name(role, path), File(file), save=False)
            undo.callback(data.file.delete, save=False)
            draft.stored[role] = data
        yield draft
        undo.pop_all()


def _checked_benchmark(files: ChallengeFiles) -> scoring.Benchmark:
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
    return benchmark
