"""What organisers publish about a challenge."""

from django.db import models
from django.urls import reverse

from assessment.models.challenge import Challenge
from assessment.models.validators import IN_MARKDOWN, LONGEST_TEXT
from assessment.storage.files import unique_place


class Agreement(models.Model):
    """One version of a challenge's agreement, kept since people have accepted it."""

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="agreements")
    version = models.PositiveIntegerField()
    text = models.TextField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint("challenge", "version", name="agreement_once")]

    def __str__(self) -> str:
        return f"version {self.version} of the agreement"


class Attachment(models.Model):
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="attachments")
    name = models.CharField(max_length=100)
    file = models.FileField(upload_to=unique_place, max_length=200)
    size = models.PositiveBigIntegerField()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint("challenge", "name", name="attachment_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("attachment", args=[self.challenge.slug, self.name])


class Announcement(models.Model):
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="announcements")
    title = models.CharField(max_length=200)
    text = models.TextField(validators=[LONGEST_TEXT], help_text=IN_MARKDOWN)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return f"{reverse('start', args=[self.challenge.slug])}#announcement-{self.pk}"
