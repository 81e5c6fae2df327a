"""A challenge's steps, and which of them is next."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from assessment.models import Benchmark, Build, Challenge
from assessment.models.challenge import Phase, is_late


@dataclass(frozen=True)
class Step:
    name: str
    label: str
    is_done: bool
    time: datetime | None


@dataclass(frozen=True)
class Timeline:
    steps: list[Step]
    next_step: str  # open, close, benchmark or reveal; empty when all is done
    benchmark: Benchmark | None  # the newest
    build: Build | None  # of a benchmark, and not yet published


def timeline_of(challenge: Challenge) -> Timeline:
    phase, newest = challenge.phase, challenge.benchmarks.first()
    is_revealed = bool(newest and newest.is_revealed)
    is_closed = phase == Phase.REVEALED or is_late(timezone.now(), challenge.deadline)
    steps = [
        Step("open", "Open", phase != Phase.UPCOMING, challenge.opens or challenge.created),
        Step("close", "Close", is_closed, challenge.deadline),
        Step("benchmark", "Add a benchmark", bool(newest), newest.created if newest else None),
        Step("reveal", "Check and reveal", is_revealed, newest.revealed if newest else None),
    ]
    build = challenge.builds.filter(is_benchmark=True, published=None).first()
    return Timeline(steps, next((s.name for s in steps if not s.is_done), ""), newest, build)
