"""Ask for baselines to be run on a challenge."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.db import transaction

from assessment.jobs import job_queue
from assessment.models import Challenge, Event, Image, JobState, Queue
from assessment.models.image import ImageState
from assessment.models.job import OPEN_STATES
from assessment.scoring.errors import InputError
from assessment.storage.files import local_path
from predictors.models import KIND, BaselineRun
from predictors.site import images

if TYPE_CHECKING:
    from predictors.methods import Predictor


def available() -> dict[str, "Predictor"]:
    from predictors import methods  # loads the scorer, which most web processes never need

    return {name: methods.find(name) for name in methods.names()}


@dataclass(frozen=True)
class Offer:
    name: str
    predictor: "Predictor"
    lacking: str  # the files that the challenge would need
    seconds: float  # on one core, under the profile small
    is_suggested: bool


def offers(challenge: Challenge) -> list[Offer]:
    """Quickest first. The quick ones that have not been run are suggested."""
    runs = BaselineRun.objects.filter(challenge=challenge, state__in=(*OPEN_STATES, JobState.DONE))
    done, targets = {run.baseline for run in runs}, challenge.targets.count()
    sequences = challenge.files.filter(role="train_sequences").first()
    training = _count_sequences(local_path(sequences.file)) if sequences else 0
    found = []
    for name, one in available().items():
        lacking = _lacking(challenge, one)
        seconds = (one.SECONDS[0] * training + one.SECONDS[1] * targets) / 1000
        found.append(
            Offer(name, one, lacking, seconds, not (lacking or one.PROFILES or name in done))
        )
    return sorted(found, key=lambda offer: offer.seconds)


@lru_cache(maxsize=16)
def _count_sequences(path: Path) -> int:
    from assessment.formats.challenge.fasta import read_headers

    return len(read_headers(path))


@transaction.atomic
def queue_baselines(
    user: User | None, challenge: Challenge, names: Sequence[str], profile: str = ""
) -> list[BaselineRun]:
    """With no profile, the worker's hardware chooses. A run that is under way is not repeated."""
    predictors, runs = available(), []
    if not names:
        raise InputError("Choose at least one baseline.")
    for name in dict.fromkeys(names):
        if name not in predictors:
            raise InputError(f"There is no baseline “{name}”. Use {', '.join(predictors)}.")
        predictor = predictors[name]
        if lacking := _lacking(challenge, predictor):
            raise InputError(f"{predictor.LABEL} needs {lacking}, which the challenge lacks.")
        if profile and predictor.PROFILES and profile not in predictor.PROFILES:
            choices = ", ".join(predictor.PROFILES)
            raise InputError(f"{predictor.LABEL} has no profile “{profile}”. Use {choices}.")
        arguments = {"baseline": name, "profile": profile if predictor.PROFILES else ""}
        same = BaselineRun.objects.filter(challenge=challenge, arguments=arguments)
        if not same.filter(state__in=OPEN_STATES).exists():
            queue = Queue.TRAINING if predictor.SLOW else Queue.SCORING
            job_queue.enqueue(
                KIND, challenge=challenge, requester=user, arguments=arguments, queue=queue
            )
            Event.log(user, f"ran the baseline {predictor.LABEL}", challenge)
        runs.append(same.latest("pk"))
    return runs


def queue_on_opening(
    user: User | None, challenge: Challenge, every_baseline: bool, **signal: Any
) -> None:
    wanted = {name: one for name, one in available().items() if every_baseline or name == "naive"}
    if possible := [name for name in wanted if not _lacking(challenge, wanted[name])]:
        queue_baselines(user, challenge, possible)


def queue_on_round(challenge: Challenge, baselines: Sequence[str], **signal: Any) -> None:
    wanted = {name: one for name, one in available().items() if name in baselines}
    if possible := [name for name in wanted if not _lacking(challenge, wanted[name])]:
        queue_baselines(None, challenge, possible)
    for image in Image.objects.filter(team__challenge=challenge, state=ImageState.APPROVED):
        images.queue_run(image)


def labels(**signal: Any) -> dict[str, str]:
    return {name: one.LABEL for name, one in available().items() if name != "naive"}


def _lacking(challenge: Challenge, predictor: "Predictor") -> str:
    from assessment.formats.challenge.folder import FILES

    roles = set(challenge.files.values_list("role", flat=True))
    return " and ".join(FILES[role] for role in ("ontology", *predictor.NEEDS) if role not in roles)
