import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from assessment.models.submission import Submission
from assessment.models.team import Team


class Upload(models.Model):
    """A file that arrives in pieces. It becomes a submission only once it is whole."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    file_name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    fingerprint = models.CharField(max_length=100)
    method = models.CharField(max_length=120)
    touched = models.DateTimeField(auto_now=True)
    submission = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return self.file_name

    @property
    def path(self) -> Path:
        return Path(settings.FILE_UPLOAD_TEMP_DIR, f"{self.pk}.part")

    @property
    def offset(self) -> int:
        """The bytes that have arrived. The file says, so a crash cannot make it wrong."""
        if self.submission_id:
            return self.size
        return self.path.stat().st_size if self.path.exists() else 0
