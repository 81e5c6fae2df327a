from datetime import timedelta

from django.conf import settings
from django.db import models

from assessment.models.build import Build
from assessment.models.challenge import Challenge
from assessment.models.submission import Submission


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Queue(models.TextChoices):
    SCORING = "scoring"
    ANALYSIS = "analysis"  # intervals and analyses, which follow the point scores
    BUILDING = "building"
    TRAINING = "training"
    CONTAINERS = "containers"  # served only where the operator asks for it
    MAIL = "mail"  # served by `cafa serve` itself, not by Celery


class Job(models.Model):
    """Work that is owed. This row is the record of it; a broker's message only wakes a worker."""

    kind = models.CharField(max_length=20)
    arguments = models.JSONField(default=dict)
    challenge = models.ForeignKey(Challenge, models.CASCADE, null=True, related_name="jobs")
    build = models.ForeignKey(Build, models.CASCADE, null=True, related_name="jobs")
    submission = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="jobs")
    requester = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    queue = models.CharField(max_length=10, choices=Queue, default=Queue.SCORING)
    priority = models.PositiveIntegerField(default=0, help_text="The lowest goes first.")

    state = models.CharField(max_length=10, choices=JobState, default=JobState.QUEUED)
    attempts = models.PositiveIntegerField(default=0)
    claim = models.UUIDField(null=True, help_text="Names the attempt that may finish the job.")
    worker = models.CharField(max_length=300, blank=True)
    lease_until = models.DateTimeField(null=True)
    not_before = models.DateTimeField(null=True, help_text="No worker may take it earlier.")
    lost_to_outages = models.DurationField(default=timedelta)

    stage = models.TextField(blank=True)
    progress = models.FloatField(default=0)
    seconds_left = models.FloatField(null=True)
    details = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    is_input_at_fault = models.BooleanField(default=False)
    is_dismissed = models.BooleanField(default=False, help_text="Taken off the list of failures.")
    traceback = models.TextField(blank=True)

    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "queue"])]

    def __str__(self) -> str:
        of = f", submission {self.submission_id}" if self.submission_id else ""
        return f"Job {self.pk} ({self.kind}{of})"

    @property
    def own_challenge(self) -> Challenge:
        """For the kinds of job that always have one."""
        assert self.challenge
        return self.challenge

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_STATES


OPEN_STATES = (JobState.QUEUED, JobState.RUNNING)
# A new process gives memory back, a GPU's too, and is the only cure for a fault of CUDA.
ONE_JOB_PER_PROCESS = (Queue.BUILDING, Queue.TRAINING)
# The one failure that is a team's own matter. Any other is the site's.
UNREADABLE_FILE = models.Q(kind="score", is_input_at_fault=True, submission__parsed="")
