from datetime import timedelta

from django.db import models
from django.db.models.functions import Now

SILENT_AFTER = timedelta(seconds=20)


class Worker(models.Model):
    """A `cafa worker` or `cafa serve` on one queue. It says every few seconds that it is there."""

    name = models.CharField(max_length=300)
    queue = models.CharField(max_length=10)
    concurrency = models.PositiveSmallIntegerField()
    free_bytes = models.PositiveBigIntegerField(help_text="On its own disk.")
    seen = models.DateTimeField()

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "queue and failures"  # its page in the admin
        constraints = [models.UniqueConstraint("name", "queue", name="worker_once")]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def present(cls) -> models.QuerySet["Worker"]:
        return cls.objects.filter(seen__gt=Now() - SILENT_AFTER)
