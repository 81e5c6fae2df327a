"""The job that looks for a series' next release, fetches it, and orders its round's build."""

from datetime import UTC, datetime, time, timedelta
from pathlib import PurePosixPath
from string import ascii_lowercase

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from assessment.jobs import job_queue
from assessment.jobs.runner import Claim
from assessment.models import Build, BuildFile, Challenge, Job, Queue, Series
from assessment.models.challenge import Phase
from assessment.models.job import OPEN_STATES
from assessment.releases.finding import Finder, Release
from assessment.releases.web import Web
from assessment.scoring.errors import InputError
from assessment.usecases.builds import fetches, orders
from assessment.usecases.challenges import rules
from assessment.usecases.series.notices import tell_organisers

LOOK_EVERY = timedelta(hours=1)
AFTER_TROUBLE = timedelta(hours=6)  # since another try may download it all again
_ROLES = {
    "ontology": "ontology",
    "t0": "annotations",
    "sequences": "sequences",
    "taxdump": "taxonomy",
}


def looks(series: Series) -> QuerySet[Job]:
    return Job.objects.filter(kind="series", arguments__series=series.pk)


def queue_due() -> None:
    """Of several servers, the one that moves a series' time on queues its job."""
    for series in Series.objects.filter(is_paused=False, next_look__lte=timezone.now()):
        with transaction.atomic():
            due = Series.objects.filter(pk=series.pk, next_look=series.next_look)
            is_mine = due.update(next_look=timezone.now() + LOOK_EVERY)
            if is_mine and not looks(series).filter(state__in=OPEN_STATES).exists():
                looks(series).delete()
                job_queue.enqueue("series", arguments={"series": series.pk}, queue=Queue.BUILDING)


def look(claim: Claim) -> None:
    series, web = Series.objects.get(pk=claim.job.arguments["series"]), Web()
    finder, files, trouble = Finder(web), list[BuildFile](), ""
    try:
        asked, release = timezone.now(), finder.find("annotations", series.annotations)
        with claim.storing():
            _note_release(series, release, asked)
        if _is_next(series, release):
            for role, kind in _ROLES.items():
                found = release if role == "t0" else finder.find(kind, ())
                name = fetches.fetch(web, found, fetches.shown_on(claim))
                files.append(BuildFile(role=role, import_path=name))
    except InputError as error:
        files, trouble = [], str(error)
    if files and series.targets:
        files.append(targets := BuildFile(role="targets"))
        with series.targets.open("rb") as file:
            targets.file.save(PurePosixPath(str(series.targets)).name, file, save=False)
    with claim.finishing():
        series.lock()
        series.refresh_from_db()
        if trouble and trouble != series.trouble:
            tell_organisers(series, "A release could not be fetched", trouble)
        later = {"next_look": timezone.now() + AFTER_TROUBLE} if trouble else {}
        Series.objects.filter(pk=series.pk).update(trouble=trouble, **later)
        if files and not series.is_paused and _is_next(series, release):
            _begin_round(series, release, files)


def _note_release(series: Series, release: Release, asked: datetime) -> None:
    """Any newer release holds part of a round's truth, even one that opens no round itself."""
    series.lock()
    current = series.rounds.filter(is_outdated=False)
    current.filter(released=release.day).update(current_until=asked)
    for one in current.filter(released__lt=release.day):
        # It was out neither before its own day, nor at the last look.
        one.current_until = max(one.current_until, datetime.combine(release.day, time(), UTC))
        one.is_outdated = True
        one.save(update_fields=["current_until", "is_outdated"])
    for challenge in Challenge.objects.filter(round__series=series, round__is_outdated=True):
        if challenge.phase == Phase.OPEN:
            rules.close_now(None, challenge)


def _is_next(series: Series, release: Release) -> bool:
    """A round that is stopped gives way to a newer release. One that is being built does not."""
    last, waiting = series.last_release, series.rounds.filter(challenge=None).first()
    if last and release.day < last:
        raise InputError(
            f"The provider offers the release of {release.day}, which is older than that of "
            f"the last round, {last}."
        )
    if last and (release.day - last).days < max(series.pace_days, 1):
        return False
    return not waiting or (bool(waiting.trouble) and release.day > waiting.released)


def _begin_round(series: Series, release: Release, files: list[BuildFile]) -> None:
    Build.objects.filter(round__series=series, round__challenge=None).delete()
    number = 1 + max(series.rounds.values_list("number", flat=True), default=0)
    slugs = (f"{series.slug}-{number}{ending}" for ending in ("", *ascii_lowercase[1:]))
    slug = next(one for one in slugs if not Challenge.objects.filter(slug=one).exists())
    options = {"slug": slug, "description": series.description}
    build = Build.objects.create(
        name=f"{series.title}, round {number}",
        is_benchmark=False,
        creator=series.creator,
        options=options | {"protocol": series.protocol_settings},
    )
    build.files.add(*files, bulk=False)
    series.rounds.create(number=number, released=release.day, build=build)
    orders.begin(None, build)
