from django.db import models

from assessment.models.benchmark import Benchmark
from assessment.storage.files import unique_place


class Export(models.Model):
    """A revealed benchmark's report or archive. It is served only while `basis` still holds."""

    KINDS = ("report", "archive")

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="exports")
    kind = models.CharField(max_length=10)
    basis = models.CharField(max_length=64, help_text="A checksum of all that it was made from.")
    submissions = models.JSONField(default=list, help_text="Those that it holds.")
    file = models.FileField(upload_to=unique_place, max_length=200)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField("SHA-256", max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint("benchmark", "kind", name="export_once")]

    def __str__(self) -> str:
        return f"The {self.kind} of {self.benchmark}"
