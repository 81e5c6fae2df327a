"""The job that runs a team's image, and submits its output for the team."""

import time
from pathlib import Path

from django.conf import settings
from django.core.files import File

from assessment.jobs.runner import Claim
from assessment.models import Event, Image, Job
from assessment.models.image import ImageState
from assessment.scoring.errors import InputError
from assessment.usecases.evaluations.inputs import load_challenge
from assessment.usecases.submissions import intake, quotas
from predictors.containers.engine import Engine, Limits
from predictors.containers.running import Log, predictions_of
from predictors.core.task import Progress, Task
from predictors.site import images

_REPORT_SECONDS = 1


def run_image(claim: Claim) -> None:
    image = Image.objects.get(pk=claim.job.arguments["image"])
    if image.state != ImageState.APPROVED:
        raise InputError("The image is not approved.")
    if cause := images.obstacle(claim.job.own_challenge):
        raise InputError(cause)
    reference = images.pinned(image.reference)  # the operator may have changed the registries
    (engine := Engine.find()).require_limits()
    log, last = Log(), ("", 0.0)

    def keep_log() -> None:
        Image.objects.filter(pk=image.pk, job__in=claim.held).update(log=str(log))

    def report(progress: Progress) -> None:
        nonlocal last
        if progress.stage != last[0] or time.monotonic() - last[1] > _REPORT_SECONDS:
            last = (progress.stage, time.monotonic())
            claim.report(stage=progress.stage)
            keep_log()

    task = Task(load_challenge(claim.job.own_challenge).files, Path(), report=report)
    limits = Limits(**settings.CONTAINER_LIMITS, has_gpu=image.has_gpu)
    try:
        with predictions_of(engine, reference, task, limits, log) as path, path.open("rb") as file:
            quotas.require_room(image.team, path.stat().st_size)
            # It may carry whatever was known when it was registered, and nothing later.
            submission = intake.store(
                File(file),
                uploader=image.registrant,
                received=image.registered,
                variant="container",
            )
    finally:
        keep_log()
    with claim.finishing():
        intake.record(submission, image.team, image.method)
        Job.objects.filter(pk=claim.job.pk).update(submission=submission)
        Event.log(None, f"ran {image}, which gave {submission}", image.team)
