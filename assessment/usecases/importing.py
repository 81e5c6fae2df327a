"""Make a public, revealed challenge from a challenge folder."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.utils import timezone

from assessment.formats.folder import ChallengeFiles, files_in, method_names
from assessment.models import Challenge, Species, Submission, Target
from assessment.models.challenge import challenge_imported
from assessment.models.data_file import BENCHMARK_ROLES
from assessment.models.team import NAME_LENGTH
from assessment.scoring.errors import InputError
from assessment.usecases import benchmarks, submitting, teams


def import_challenge(
    files: ChallengeFiles, slug: str, title: str = "", predictions: Path | None = None
) -> Challenge:
    """Everything is read and checked first, so a bad folder leaves nothing behind."""
    challenge = Challenge(
        slug=slug,
        title=title or slug,
        protocol_settings=files.protocol.to_dict(),
        is_screen=files.is_screen,
    )
    _check(challenge)
    challenge.ontology_version = files.ontology.version
    if "train_sequences" in files.paths:
        _ = files.train_sequences
    draft = benchmarks.draft_benchmark(files)

    with _undone_on_failure() as undo:
        for role, path in files.paths.items():
            draft.store(role, path)
            undo.callback(draft.stored[role].file.delete, save=False)
        submissions = dict(_stored_predictions(predictions, undo))
        with transaction.atomic():
            challenge.save()
            _save_targets(challenge, files)
            for role in draft.stored.keys() - BENCHMARK_ROLES:
                data = draft.stored.pop(role)
                data.challenge = challenge
                data.save()
            benchmarks.publish(draft, challenge, deadline=timezone.now())
            challenge_imported.send(Challenge, challenge=challenge)
            for name, submission in submissions.items():
                submitting.record(
                    submission, teams.organisers_team(challenge, teams.IMPORTED), name
                )
    return challenge


def _check(challenge: Challenge) -> None:
    if Challenge.objects.filter(slug=challenge.slug).exists():
        raise InputError(f"There is already a challenge “{challenge.slug}”. Choose another slug.")
    try:
        challenge.full_clean()
    except ValidationError as error:
        field, [message, *_] = next(iter(error.message_dict.items()))
        raise InputError(f"The {field} will not do. {message}") from None


@contextmanager
def _undone_on_failure() -> Iterator[ExitStack]:
    with ExitStack() as undo:
        yield undo
        undo.pop_all()


def _stored_predictions(folder: Path | None, undo: ExitStack) -> Iterator[tuple[str, Submission]]:
    for path, name in method_names(files_in(folder) if folder and folder.is_dir() else []).items():
        if len(name) > NAME_LENGTH:
            raise InputError(f"{path} names a method, so keep its name to {NAME_LENGTH} letters.")
        with path.open("rb") as file:
            submission = submitting.store(File(file), is_from_organisers=True)
        undo.callback(submission.file.delete, save=False)
        yield name, submission


def _save_targets(challenge: Challenge, files: ChallengeFiles) -> None:
    targets = files.targets.series.to_frame("target")
    species_of: dict[str, Species] = {}
    if files.species is not None:
        described = files.species.join(targets, "target")
        species = {
            taxon: Species(challenge=challenge, taxon=taxon, name=name, domain=domain or "")
            for taxon, name, domain in described.select("taxon", "name", "domain").unique().rows()
        }
        Species.objects.bulk_create(species.values())
        species_of = {name: species[taxon] for name, taxon in described["target", "taxon"].rows()}
    Target.objects.bulk_create(
        (
            Target(challenge=challenge, name=name, species=species_of.get(name))
            for name in targets["target"]
        ),
        batch_size=5000,
    )
