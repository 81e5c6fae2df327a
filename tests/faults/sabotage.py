"""Settings under which a test can halt real jobs and requests at the worst moment.

A process that reaches a gate waits for as long as the file of that name exists.
"""

import os
import re
import signal
import time
from pathlib import Path

from cafa_site import settings as usual
from cafa_site.settings import *  # noqa: F403

GATES = Path(os.environ["TEST_GATES"])


class Limits(dict):
    def __getitem__(self, queue):
        return 1 if (GATES / "endless").exists() else super().__getitem__(queue)


JOB_SECONDS = Limits(usual.JOB_SECONDS)
JOB_HANDLERS = usual.JOB_HANDLERS | {
    "score": f"{__name__}.score",
    "board intervals": f"{__name__}.intervals",
    "baseline": f"{__name__}.baseline",
}
MIDDLEWARE = [*usual.MIDDLEWARE, f"{__name__}.middleware"]


def gate(name):
    if (GATES / name).exists():
        (GATES / f"{name}.{os.getpid()}").touch()
    while (GATES / name).exists():
        time.sleep(0.05)


def behind_gate(owner, attribute, name):
    inner = getattr(owner, attribute)
    inner = getattr(inner, "ungated", inner)

    def gated(*arguments, **options):
        gate(name)
        return inner(*arguments, **options)

    gated.ungated = inner
    setattr(owner, attribute, gated)


def score(claim):
    match claim.job.submission.method.name:
        case "hungry":
            _ = b"x" * 1_200_000_000, time.sleep(60)
        case "doomed":  # as the kernel does when the machine's memory runs out
            os.kill(os.getpid(), signal.SIGKILL)
        case "endless":  # and it never lets another thread run
            re.fullmatch("(a+)+", "a" * 100 + "b")
    from assessment.models import Challenge
    from assessment.usecases.evaluations import scores

    scores.RESAMPLES = 400
    behind_gate(Challenge, "lock", "half-stored")  # its scores are written, and not committed
    gate("started")
    scores.score_submission(claim)


def intervals(claim):
    from assessment.usecases.evaluations.intervals import resample_for_board

    gate("resampling")
    resample_for_board(claim)


def baseline(claim):
    from predictors.site import runs

    gate("training")
    runs.run_baseline(claim)


def middleware(get_response):
    from assessment.usecases.submissions import intake

    behind_gate(intake, "accept", "receipt")
    return get_response
