"""Make a challenge from a challenge folder. With truth it is revealed; without, it is open."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.utils import timezone

from assessment.formats.challenge.folder import FILES, ChallengeFiles, files_in, method_names
from assessment.formats.challenge.tables import read_id_map
from assessment.models import Challenge, Event, Species, Submission, Target
from assessment.models.bulk import insert_rows
from assessment.models.challenge import LIVE_DAILY_QUOTA, challenge_opened
from assessment.models.data_file import BENCHMARK_ROLES
from assessment.models.team import NAME_LENGTH
from assessment.scoring.errors import InputError
from assessment.usecases.challenges import benchmarks, teams
from assessment.usecases.challenges.drafts import Draft, drafted
from assessment.usecases.submissions import intake

_NEARLY_ALL = 0.9


def import_challenge(
    files: ChallengeFiles,
    slug: str,
    title: str = "",
    predictions: Path | None = None,
    is_blind: bool = False,
    **rules: Any,
) -> Challenge:
    """Everything is read and checked first, so a bad folder leaves nothing behind."""
    if rules.get("public_share"):
        rules.setdefault("daily_quota", LIVE_DAILY_QUOTA)
    challenge = Challenge(slug=slug, title=title or slug, **rules)
    if is_blind and not files.paths.keys() & {"targets", "target_list", "ids"}:
        raise InputError(
            "A blind challenge needs its targets, in targets.fasta or targets.txt. Without them, "
            "the list of targets would give the benchmark's proteins away."
        )
    is_revealed = files.paths.keys() & {"truth", "screen"} and not is_blind
    if is_revealed and challenge.deadline and challenge.deadline > timezone.now():
        raise InputError(
            "The folder has truth, which would be revealed at once, so no upload could be "
            "ranked up to that deadline. Add --blind, or leave the deadline out."
        )
    check_new(challenge)
    for role in files.paths.keys() & {"train_sequences", "electronic", "network"}:
        getattr(files, role)
    if "truth" not in files.paths and "knowledge" in files.paths:
        raise InputError(f"{files.where} has knowledge.tsv, but no truth.tsv.")
    with drafted(files, live=challenge if is_blind else None) as draft:
        submissions = dict(_stored_predictions(predictions))
        with transaction.atomic():
            open_challenge(None, draft, challenge, is_blind=is_blind)
            for name, submission in submissions.items():
                team = teams.organisers_team(challenge, teams.IMPORTED)
                intake.record(submission, team, name)
    return challenge


def open_challenge(
    user: User | None,
    draft: Draft,
    challenge: Challenge,
    every_baseline: bool = False,
    is_blind: bool = False,
) -> None:
    """Call this inside a transaction."""
    files = draft.files
    challenge.protocol_settings = files.protocol.to_dict()
    challenge.is_screen, challenge.ontology_version = files.is_screen, files.ontology.version
    challenge.save()
    Event.log(user, "published the challenge", challenge)
    _save_targets(challenge, files)
    secret = set(BENCHMARK_ROLES if draft.benchmark else ())
    if is_blind:
        secret |= _revealing_roles(files)
    draft.record(FILES.keys() - secret, challenge)
    if draft.benchmark:
        revealed = None if is_blind else timezone.now()
        benchmark = benchmarks.publish(
            draft,
            challenge,
            deadline=min(filter(None, [revealed, challenge.deadline]), default=None),
            revealed=revealed,
            is_truth_private=is_blind,
        )
        Event.log(user, f"published{' and revealed' * (not is_blind)} {benchmark}", challenge)
    challenge_opened.send(Challenge, challenge=challenge, user=user, every_baseline=every_baseline)


def _revealing_roles(files: ChallengeFiles) -> set[str]:
    """The files that may list just the benchmark's proteins."""
    roles = set()
    if len(files.species) < len(files.targets):
        roles |= {"taxa", "species"}
    if "id_map" in files.paths and len(read_id_map(files.paths["id_map"])) < len(files.targets):
        roles.add("id_map")
    if "truth" in files.paths and len(files.truth) < len(files.targets):
        is_true = pl.col("target").is_in(files.truth.proteins.series.implode())
        if "electronic" in files.paths:
            named = files.accessions.join(
                files.electronic.proteins.series.to_frame("protein"), "protein"
            )
            if (named.select(is_true.mean()).item() or 0) > _NEARLY_ALL:
                roles.add("electronic")
        if "network" in files.paths:
            scored = files.accessions.filter(is_true)["protein"].implode()
            touches = pl.any_horizontal(pl.col("protein", "partner").is_in(scored))
            if files.network.select(touches.mean()).item() > _NEARLY_ALL:
                roles |= {"network", "aliases"}
    return roles


def check_new(challenge: Challenge) -> None:
    Challenge.require_free(challenge.slug)
    try:
        challenge.full_clean(exclude=["protocol_settings"])
    except ValidationError as error:
        field, [message, *_] = next(iter(error.message_dict.items()))
        raise InputError(f"The {field.replace('_', ' ')} is not valid. {message}") from None


def _stored_predictions(folder: Path | None) -> Iterator[tuple[str, Submission]]:
    for path, name in method_names(files_in(folder) if folder and folder.is_dir() else []).items():
        if len(name) > NAME_LENGTH:
            raise InputError(
                f"{path} names a method, so keep its name to {NAME_LENGTH} characters."
            )
        with path.open("rb") as file:
            submission = intake.store(File(file), is_from_organisers=True)
        yield name, submission


def _save_targets(challenge: Challenge, files: ChallengeFiles) -> None:
    targets = files.targets.series.to_frame("target")
    described = files.species.join(targets, "target")
    species = {
        taxon: Species(challenge=challenge, taxon=taxon, name=name, domain=domain or "")
        for taxon, name, domain in described.select("taxon", "name", "domain").unique().rows()
    }
    Species.objects.bulk_create(species.values())
    species_of = {name: species[taxon].pk for name, taxon in described["target", "taxon"].rows()}
    rows = ((challenge.pk, name, species_of.get(name)) for name in targets["target"])
    insert_rows(Target, ("challenge", "name", "species"), rows)
