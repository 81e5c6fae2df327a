"""Who may see what. Pages, figures, exports, the API and the admin all ask here."""

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest
from django.utils import timezone

from assessment.models import (
    Benchmark,
    Build,
    Challenge,
    DataFile,
    Evaluation,
    Job,
    Method,
    Round,
    Series,
    Submission,
    Team,
)
from assessment.models.challenge import Phase

Viewer = User | AnonymousUser


def signed_in(request: HttpRequest) -> User:
    """For views that let nobody else in."""
    assert isinstance(request.user, User)
    return request.user


def organised(user: Viewer) -> QuerySet[Challenge]:
    if not user.is_authenticated:
        return Challenge.objects.none()
    if user.is_superuser:
        return Challenge.objects.all()
    return Challenge.objects.filter(organisers=user)


def organises(user: Viewer, challenge: Challenge) -> bool:
    return organised(user).filter(pk=challenge.pk).exists()


def in_charge(challenge: Challenge) -> QuerySet[User]:
    """Its organisers or, if it has none, the superusers."""
    organisers = challenge.organisers.filter(is_active=True)
    if organisers.exists():
        return organisers
    return User.objects.filter(is_superuser=True, is_active=True)


def may_create_challenges(user: Viewer) -> bool:
    """Whether they may build a new challenge, of which they become the organiser."""
    return user.has_perm("assessment.add_build")


def has_desk(user: Viewer) -> bool:
    return may_create_challenges(user) or organised(user).exists()


def builds(user: Viewer) -> QuerySet[Build]:
    if not user.is_authenticated:
        return Build.objects.none()
    if user.is_superuser:
        return Build.objects.all()
    return Build.objects.filter(Q(challenge__in=organised(user)) | Q(challenge=None, creator=user))


def series(user: Viewer) -> QuerySet[Series]:
    """Those whose newest round they organise or, before there is one, that they set up."""
    if not user.is_authenticated:
        return Series.objects.none()
    opened = Round.objects.filter(series=OuterRef("pk")).exclude(challenge=None)
    found = Series.objects.annotate(newest=Subquery(opened.reverse().values("challenge")[:1]))
    own = Q(newest__in=organised(user).values("pk")) | Q(newest=None, creator=user)
    return found if user.is_superuser else found.filter(own)


def jobs(user: Viewer) -> QuerySet[Job]:
    own = Q(challenge__in=organised(user)) | Q(build__in=builds(user))
    return Job.objects.all() if user.is_superuser else Job.objects.filter(own)


def teams(user: Viewer) -> QuerySet[Team]:
    if not user.is_authenticated:
        return Team.objects.none()
    return Team.objects.filter(memberships__user=user)


def benchmarks(user: Viewer) -> QuerySet[Benchmark]:
    """Those whose truth, proteins and scores they may see."""
    return Benchmark.objects.filter(
        Q(revealed__lte=timezone.now()) | Q(challenge__in=organised(user))
    )


def live_benchmark(challenge: Challenge) -> Benchmark | None:
    """Of this one, anyone may see the rounded scores on its public share, and nothing else."""
    latest = challenge.benchmarks.first()
    is_live = latest and latest.public_share and not latest.is_revealed
    return latest if is_live and challenge.phase != Phase.UPCOMING else None


def submissions(user: Viewer) -> QuerySet[Submission]:
    """Those whose file, report and real names they may see: their team's, and their challenges'."""
    own = Q(method__team__in=teams(user)) | Q(method__team__challenge__in=organised(user))
    return Submission.objects.filter(own).select_related("method__team__challenge", "uploader")


def methods(user: Viewer) -> QuerySet[Method]:
    """Those whose real names and descriptions they may see, even if the team is anonymous."""
    own = Q(team__in=teams(user)) | Q(team__challenge__in=organised(user))
    return Method.objects.filter(own).select_related("team__challenge")


def describable_methods(user: Viewer) -> QuerySet[Method]:
    """Their team's, and the baselines and imported methods of the challenges that they organise."""
    return methods(user).filter(Q(team__in=teams(user)) | Q(team__invitation=""))


def evaluations(user: Viewer) -> QuerySet[Evaluation]:
    """Those on the latest benchmark come last."""
    stands = Q(submission__withdrawn=None, submission__method__team__disqualification="")
    visible = Evaluation.objects.filter(stands | Q(submission__in=submissions(user)))
    return visible.filter(benchmark__in=benchmarks(user)).order_by("benchmark__number", "pk")


def predictions(user: Viewer) -> QuerySet[Evaluation]:
    """Those whose predictions for the benchmark's proteins they may see."""
    is_shared = Q(submission__method__team__shares_predictions=True)
    return evaluations(user).filter(is_shared | Q(submission__in=submissions(user)))


def downloads(user: Viewer, challenge: Challenge) -> dict[str, DataFile]:
    if challenge.phase == Phase.UPCOMING and not organises(user, challenge):
        return {}
    return DataFile.downloads(challenge)
