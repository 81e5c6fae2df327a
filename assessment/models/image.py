from django.conf import settings
from django.db import models
from django.utils import timezone

from assessment.models.job import Job
from assessment.models.team import NAME_LENGTH, Team


class ImageState(models.TextChoices):
    WAITING = "waiting", "waits for approval"
    APPROVED = "approved"
    REFUSED = "refused"
    RETIRED = "retired"


STANDING = (ImageState.WAITING, ImageState.APPROVED)


class Image(models.Model):
    """A team's method as a container image. In a series, each later round gets a copy."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="images")
    method = models.CharField(max_length=NAME_LENGTH)
    reference = models.CharField(max_length=400, help_text="With its digest, so it cannot change.")
    registrant = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    registered = models.DateTimeField(
        default=timezone.now, help_text="Its predictions count as received then."
    )
    state = models.CharField(max_length=10, choices=ImageState, default=ImageState.WAITING)
    has_gpu = models.BooleanField(default=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    log = models.TextField(blank=True, help_text="The end of what its last run printed.")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"the image of {self.method}"
