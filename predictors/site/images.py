"""Teams register images, organisers approve them, and a worker turns each into a submission."""

import re

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from assessment.jobs import job_queue
from assessment.models import Challenge, Event, Image, Job, JobState, Queue, Team
from assessment.models.image import STANDING, ImageState
from assessment.scoring.errors import InputError
from assessment.usecases import access
from assessment.usecases.challenges import teams
from assessment.usecases.submissions import intake

MOST_PER_TEAM = 10  # that wait or are approved
_REFERENCE = re.compile(
    r"(?P<name>[a-z0-9][-a-z0-9.:]*(/[a-z0-9][-a-z0-9._]*)+)(:\w[-\w.]*)?@(?P<digest>sha256:[0-9a-f]{64})",
    re.ASCII,
)


def visible(user: access.Viewer) -> QuerySet[Image]:
    own = Q(team__in=access.teams(user)) | Q(team__challenge__in=access.organised(user))
    return Image.objects.filter(own).select_related("team__challenge", "job")


def obstacle(challenge: Challenge) -> str:
    """Why the challenge takes no images, if it takes none."""
    if not settings.REGISTRIES:
        return "This site does not run images."
    roles = set(challenge.files.filter(benchmark=None).values_list("role", flat=True))
    if not roles >= {"ontology", "targets", "train_terms"}:
        return "The challenge lacks the sequences or the training data that an image is given."
    return ""


def pinned(typed: str) -> str:
    """Without its tag, since the digest alone says which image it is."""
    if not (found := _REFERENCE.fullmatch(typed.strip())) or len(typed) > 400:
        raise InputError(
            "Give the image with its registry and its digest, as in "
            f"{settings.REGISTRIES[0]}/NAME@sha256:…, so that it cannot change afterwards. "
            "Pushing an image prints its digest."
        )
    if not any(found["name"].startswith(f"{place}/") for place in settings.REGISTRIES):
        raise InputError(f"This site pulls images only from {', '.join(settings.REGISTRIES)}.")
    return f"{found['name']}@{found['digest']}"


@transaction.atomic
def register(user: User, challenge: Challenge, method: str, reference: str) -> Image:
    """Whenever the team could upload."""
    if cause := obstacle(challenge):
        raise InputError(cause)
    (team := intake.team_that_may_submit(user, challenge)).lock()
    named = {"method": teams.tidy_name(method, "method"), "reference": pinned(reference)}
    standing = team.images.filter(state__in=STANDING)
    if same := standing.filter(**named).first():
        return same
    if standing.count() >= MOST_PER_TEAM:
        raise InputError(f"A team may have {MOST_PER_TEAM} images. Retire one first.")
    image = team.images.create(registrant=user, registered=timezone.now(), **named)
    Event.log(user, f"registered {image}, {image.reference}", team)
    return image


@transaction.atomic
def decide(user: User, image: Image, state: str, has_gpu: bool = False) -> None:
    """An organiser approves or refuses, and the team retires. It holds for later rounds too."""
    if not _may_decide(user, image.team, state):
        raise PermissionDenied
    if Image.objects.get(pk=image.pk).state == ImageState.RETIRED:
        raise InputError("The team has retired this image.")
    same = {"team__first": image.team.first or image.team.pk, "registered": image.registered}
    copies = Image.objects.filter(pk__gt=image.pk, **same).order_by("pk")
    for one in (image, *copies):
        one.team.lock()
        one.refresh_from_db()
        if one.state != ImageState.RETIRED and _may_decide(user, one.team, state):
            _set_state(user, one, state, has_gpu)


def _may_decide(user: User, team: Team, state: str) -> bool:
    if state == ImageState.RETIRED:
        return team.memberships.filter(user=user).exists()
    return access.organises(user, team.challenge)


def _set_state(user: User, image: Image, state: str, has_gpu: bool) -> None:
    runs = Job.objects.filter(pk=image.job_id or 0)
    image.state, image.has_gpu = state, has_gpu
    image.save(update_fields=["state", "has_gpu"])
    Event.log(user, f"{state} {image}{', with a GPU' * has_gpu}", image.team)
    if state != ImageState.APPROVED:
        job_queue.close(runs, JobState.CANCELLED, f"The image was {state}.")
    elif image.job:
        job_queue.retry(runs)
    else:
        queue_run(image)


def queue_run(image: Image) -> None:
    image.job = job_queue.enqueue(
        "container",
        challenge=image.team.challenge,
        arguments={"image": image.pk},
        queue=Queue.CONTAINERS,
    )
    image.save(update_fields=["job"])
