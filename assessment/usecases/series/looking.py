"""The job that looks for a series' next release, fetches it, and orders its round's build."""

from datetime import timedelta
from pathlib import PurePosixPath

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from assessment.jobs import job_queue
from assessment.jobs.runner import Claim
from assessment.models import Build, BuildFile, Job, Queue, Series
from assessment.models.job import OPEN_STATES
from assessment.releases.finding import Finder, Release
from assessment.releases.web import Web
from assessment.scoring.errors import InputError
from assessment.usecases.builds import fetches, orders
from assessment.usecases.series.notices import tell_organisers

LOOK_EVERY = timedelta(hours=6)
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
        if _is_next(series, release := finder.find("annotations", series.annotations)):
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
        Series.objects.filter(pk=series.pk).update(trouble=trouble)
        if files and not series.is_paused and _is_next(series, release):
            _begin_round(series, release, files)


def _is_next(series: Series, release: Release) -> bool:
    """A round that is stopped gives way to a newer release. One that is being built does not."""
    if not (last := series.rounds.last()):
        return True
    if release.day < last.released:
        raise InputError(
            f"The provider offers the release of {release.day}, which is older than that of "
            f"round {last.number}, {last.released}."
        )
    opened = series.rounds.exclude(challenge=None).last()
    is_too_soon = opened and (release.day - opened.released).days < series.pace_days
    return release.day > last.released and not is_too_soon and bool(last == opened or last.trouble)


def _begin_round(series: Series, release: Release, files: list[BuildFile]) -> None:
    Build.objects.filter(round__series=series, round__challenge=None).delete()
    number = 1 + max(series.rounds.values_list("number", flat=True), default=0)
    options = {"slug": f"{series.slug}-{number}", "description": series.description}
    build = Build.objects.create(
        name=f"{series.title}, round {number}",
        is_benchmark=False,
        creator=series.creator,
        options=options | {"protocol": series.protocol_settings},
    )
    build.files.add(*files, bulk=False)
    series.rounds.create(number=number, released=release.day, build=build)
    orders.begin(None, build)
