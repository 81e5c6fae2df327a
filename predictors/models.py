from django.db import models

from assessment.models import Job

KIND = "baseline"


class _Runs(models.Manager["BaselineRun"]):
    def get_queryset(self) -> models.QuerySet["BaselineRun"]:
        return super().get_queryset().filter(kind=KIND)


class BaselineRun(Job):
    """A job whose `arguments` name a baseline and a profile. It ends in an ordinary submission."""

    objects = _Runs()  # type: ignore[misc]

    class Meta:
        proxy = True

    def __str__(self) -> str:
        return f"{self.baseline} on {self.challenge}"

    @property
    def baseline(self) -> str:
        return str(self.arguments["baseline"])

    @property
    def losses(self) -> dict[str, list[dict[str, float]]]:
        return dict(self.details.get("losses", {}))
