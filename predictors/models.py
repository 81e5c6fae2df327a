from django.db import models

from assessment.figures.chart import Axis, Chart, Look, Series
from assessment.models import Job
from assessment.scoring.terms.aspects import aspect_label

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

    @property
    def loss_chart(self) -> Chart:
        lines = [
            Series(
                f"{aspect_label(aspect)}, {kind}",
                Look.numbered(number, kind == "training"),
                [epoch["epoch"] for epoch in epochs],
                [epoch[kind] for epoch in epochs],
            )
            for number, (aspect, epochs) in enumerate(self.losses.items())
            for kind in ("training", "validation")
        ]
        x, y = Axis("Epoch", is_whole=True), Axis("Loss")
        return Chart("loss-curves", "lines", "Loss by epoch", "", "", x, y, lines)
