"""Fetch releases into the import folder, from which builds pick them."""

from collections.abc import Sequence
from datetime import date
from time import monotonic

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from assessment.jobs import job_queue
from assessment.jobs.runner import Claim
from assessment.models import Job, Queue
from assessment.models.job import OPEN_STATES
from assessment.releases import catalogue, records
from assessment.releases.finding import Finder, Release
from assessment.releases.web import Show, Web
from assessment.scoring.errors import InputError
from assessment.storage import store
from assessment.usecases import access

FOLDER = "public/releases"
_EARLIEST = date(2004, 1, 1)  # GO's archive begins then


def own(user: User) -> QuerySet[Job]:
    if not access.has_desk(user):
        raise PermissionDenied
    return Job.objects.filter(kind="fetch", requester=user).order_by("-pk")


@transaction.atomic
def order(user: User, kinds: Sequence[str], sets: list[str], day: date | None) -> Job:
    """An order that is under way is not repeated."""
    under_way = own(user).filter(state__in=OPEN_STATES)
    if not kinds or set(kinds) - set(catalogue.KINDS):
        raise InputError(f"Choose some of: {', '.join(catalogue.KINDS)}.")
    if day and not _EARLIEST <= day <= timezone.now().date():
        raise InputError(f"The day must lie between {_EARLIEST} and today.")
    arguments = {"kinds": list(kinds), "day": day and str(day)}
    arguments["sets"] = catalogue.checked_sets(sets) if "annotations" in kinds else []
    return under_way.filter(arguments=arguments).first() or job_queue.enqueue(
        "fetch", requester=user, arguments=arguments, queue=Queue.BUILDING
    )


def run_fetch(claim: Claim) -> None:
    asked, web = claim.job.arguments, Web()
    finder = Finder(web, asked["day"] and date.fromisoformat(asked["day"]))
    found = [finder.find(kind, asked["sets"]) for kind in asked["kinds"]]
    names = [fetch(web, release, shown_on(claim)) for release in found]
    with claim.finishing():
        claim.report(details={"files": names})


def shown_on(claim: Claim) -> Show:
    last = 0.0

    def show(file: str, done: int, size: int) -> None:
        nonlocal last
        if monotonic() - last > 1:
            last = monotonic()
            claim.report(stage=f"Downloading {file}", progress=done / size if size else 0)

    return show


def fetch(web: Web, release: Release, show: Show) -> str:
    """Gives its name in the import folder."""
    from assessment.releases import fetching  # loads the readers

    imports, name = store("imports"), f"{FOLDER}/{release.name}"
    if not (imports.exists(name) and imports.exists(name + records.ENDING)):
        # Not in the job's scratch folder, so that the next attempt goes on where this one stops.
        fetching.fetch(web, release, folder := settings.HOME / "downloads", show)
        paths = (folder / release.name, records.record_path(folder / release.name))
        for path in paths:
            with path.open("rb") as file:
                imports.save(f"{FOLDER}/{path.name}", File(file))
        for path in paths:
            path.unlink()
    return name


def record_of(name: str) -> records.Record | None:
    """Of a file of the import folder."""
    imports = store("imports")
    if not imports.exists(name + records.ENDING):
        return None
    return records.record_of(imports.local_path(name), imports.local_path(name + records.ENDING))
