import hashlib
import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models


class ApiToken(models.Model):
    """Only the hash is kept, so a copy of the database lets nobody in."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    label = models.CharField(max_length=60)
    sha256 = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.label

    @classmethod
    def issue(cls, user: User, label: str) -> str:
        secret = f"cafa_{secrets.token_urlsafe(32)}"
        cls.objects.create(user=user, label=label, sha256=_hashed(secret))
        return secret

    @classmethod
    def find(cls, secret: str) -> "ApiToken | None":
        usable = cls.objects.select_related("user").filter(user__is_active=True)
        return usable.filter(sha256=_hashed(secret)).first()


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
