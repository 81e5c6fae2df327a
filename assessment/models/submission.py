from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from assessment.formats.text import column_choice
from assessment.formats.text.losses import loss_warning
from assessment.models.challenge import Challenge
from assessment.models.team import Method
from assessment.storage.files import unique_place


class SubmissionState(models.TextChoices):
    QUEUED = "queued"
    SCORING = "scoring"
    ACCEPTED = "accepted"  # read, and waiting for the challenge's first benchmark
    SCORED = "scored"
    FAILED = "failed"


READ_STATES = (SubmissionState.ACCEPTED, SubmissionState.SCORED)


class Submission(models.Model):
    """One upload for a method. Its file, report and error are private to the team."""

    method = models.ForeignKey(Method, models.CASCADE, related_name="submissions")
    uploader = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    received = models.DateTimeField(default=timezone.now)
    excused_to = models.DateTimeField(null=True, help_text="It counts as received by then.")
    excuse = models.TextField(blank=True, help_text="Why. The boards show it.")
    is_from_organisers = models.BooleanField(
        "from the organisers", default=False, help_text="Ranked whenever it was received."
    )
    file = models.FileField(upload_to=unique_place, max_length=200, blank=True)
    file_name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField("SHA-256", max_length=64)
    columns = models.CharField(
        max_length=column_choice.MAX_LENGTH,
        blank=True,
        help_text="Which is which, if the team said.",
    )
    place_in_upload = models.PositiveSmallIntegerField(
        default=0, help_text="Among the models of one archive. The first gets a final place first."
    )

    state = models.CharField(max_length=10, choices=SubmissionState, default=SubmissionState.QUEUED)
    withdrawn = models.DateTimeField(null=True)
    withdrawal_excused_to = models.DateTimeField(null=True, help_text="It counts as made by then.")
    error = models.TextField(blank=True)
    report = models.JSONField(null=True)
    keywords = models.JSONField(default=list)
    parsed = models.FileField(upload_to=unique_place, max_length=200, blank=True)

    variant = models.CharField(max_length=40, blank=True, help_text="A baseline's profile.")
    details = models.JSONField(default=dict, help_text="How a baseline was run.")

    class Meta:
        ordering = ["-received", "-pk"]

    def __str__(self) -> str:
        return f"{self.method} (submission {self.pk})"

    def get_absolute_url(self) -> str:
        return reverse("submission", args=[self.pk])

    @property
    def challenge(self) -> Challenge:
        return self.method.team.challenge

    @property
    def warning(self) -> str:
        return loss_warning(self.report) if self.report else ""

    @property
    def is_pending(self) -> bool:
        return self.state in (SubmissionState.QUEUED, SubmissionState.SCORING)
