"""Take each round, and each of its benchmarks, to its next step once the job before has ended.

Every step is one transaction under the series' lock, and follows from the records alone. So any
number of servers may call `advance` at any time, and a crash between two steps loses nothing.
"""

from django.db import transaction
from django.db.models import Q

from assessment.models import Assessing, Build, Queue, Round, Series, Worker
from assessment.models.job import OPEN_STATES
from assessment.usecases.builds import orders
from assessment.usecases.challenges import reveals
from assessment.usecases.series import looking
from assessment.usecases.series.notices import tell_organisers

LEAST_SHARE = 0.7  # of the last round's usable annotations


def advance() -> None:
    looking.queue_due()
    is_unfinished = Q(challenge=None, trouble="") | Q(assessings__isnull=False)
    for series in Series.objects.filter(
        pk__in=Round.objects.filter(is_unfinished).values("series")
    ):
        with transaction.atomic():
            series.lock()
            series.refresh_from_db()
            for one in series.rounds.filter(challenge=None, trouble=""):
                _open(one)
            for assessing in Assessing.objects.filter(round__series=series).order_by("pk"):
                _assess(assessing)


def _open(one: Round) -> None:
    if (state := one.build.state) not in ("ready", "failed"):
        return
    one.trouble = _failure(one.build) or ("" if one.is_vouched_for else _doubt(one))
    if one.trouble:
        one.save(update_fields=["trouble"])
        tell_organisers(one.series, f"Round {one.number} is stopped", one.trouble)
    elif state == "ready" and not one.series.is_paused:
        orders.request_publication(None, one.build, only_naive=True)


def _failure(build: Build) -> str:
    last = build.jobs.order_by("pk").last()
    return last.error if last else ""


def _doubt(one: Round) -> str:
    """Why its release looks wrong beside the last round's, if it does."""
    if not (last := one.series.rounds.exclude(challenge=None).last()):
        return ""
    assert one.build.preview and last.build.preview
    new, old = (build.preview["releases"][0] for build in (one.build, last.build) if build.preview)
    rows, before = (release["steps"][-1]["rows"] for release in (new, old))
    if rows < LEAST_SHARE * before:
        return (
            f"The release of {one.released} has {rows:,} usable annotations, where that of "
            f"{last.released} had {before:,}."
        )
    if new["newest"] <= old["newest"]:
        return f"The release of {one.released} has no annotation from after {old['newest']}."
    return ""


def _assess(assessing: Assessing) -> None:
    """From here on, a failed build or a benchmark that waits is on its challenge's desk."""
    build, series = assessing.build, assessing.round.series
    if (state := build.state) in ("ready", "failed") and (failure := _failure(build)):
        tell_organisers(series, f"Round {assessing.round.number} got no benchmark", failure)
    elif state == "ready":
        orders.request_publication(None, build)
        return
    elif state != "published" or not _hand_over(build, series):
        return
    assessing.delete()


def _hand_over(build: Build, series: Series) -> bool:
    """False while its methods are still being run or scored."""
    if not (benchmark := build.benchmark) or benchmark.revealed or benchmark.is_superseded:
        return True
    jobs = benchmark.challenge.jobs.filter(kind__in=("score", "baseline", "container"))
    owed = jobs.filter(state__in=OPEN_STATES)
    is_served = Worker.present().filter(queue=Queue.CONTAINERS).exists()
    if owed.exclude(queue__in=[] if is_served else [Queue.CONTAINERS]).exists():
        return False
    gaps = reveals.gaps(benchmark) + ["Images wait, and no worker runs for them."] * owed.exists()
    if series.reveals_itself and not gaps:
        reveals.reveal(None, benchmark)
    else:
        text = " ".join([f"{benchmark} is scored, and waits for its reveal.", *gaps])
        tell_organisers(series, "A benchmark can be revealed", text)
    return True
