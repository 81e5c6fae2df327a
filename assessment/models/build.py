from pathlib import Path, PurePosixPath

from django.conf import settings
from django.db import models
from django.urls import reverse

from assessment.models.benchmark import Benchmark
from assessment.models.challenge import Challenge
from assessment.storage import store
from assessment.storage.files import local_path, unique_place


class Build(models.Model):
    """A challenge, or a benchmark for one, on its way from annotation releases to publication.

    Until it is published, no other record depends on it.
    """

    name = models.CharField(max_length=200)
    is_benchmark = models.BooleanField()
    challenge = models.ForeignKey(Challenge, models.CASCADE, null=True, related_name="builds")
    benchmark = models.ForeignKey(Benchmark, models.SET_NULL, null=True, related_name="+")
    creator = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    options = models.JSONField(help_text="The protocol, dates, and a new challenge's fields.")
    preview = models.JSONField(null=True)
    created = models.DateTimeField(auto_now_add=True)
    published = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.challenge}: {self.name}" if self.is_benchmark else self.name

    def get_absolute_url(self) -> str:
        return reverse("build", args=[self.pk])

    @property
    def state(self) -> str:
        """`draft`, `building`, `failed`, `ready`, `publishing` or `published`."""
        if self.published:
            return "published"
        if not (job := self.jobs.order_by("pk").last()):
            return "draft"
        if job.is_open:
            return "publishing" if self.preview else "building"
        self.refresh_from_db()  # its job may have ended since it was read
        return "published" if self.published else "ready" if self.preview else "failed"

    def paths(self, are_results: bool) -> dict[str, Path]:
        return {file.role: file.path for file in self.files.filter(is_result=are_results)}


class BuildFile(models.Model):
    """An upload, a file of the server's import folder, or a file of the folder that was built."""

    build = models.ForeignKey(Build, models.CASCADE, related_name="files")
    role = models.CharField(max_length=20)
    is_result = models.BooleanField(default=False)
    file = models.FileField(upload_to=unique_place, max_length=200, blank=True)
    import_path = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.import_path or PurePosixPath(str(self.file)).name

    @property
    def path(self) -> Path:
        return local_path(self.file) if self.file else store("imports").local_path(self.import_path)
