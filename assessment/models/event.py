from django.contrib.auth.models import User
from django.db import models

from assessment.models.challenge import Challenge
from assessment.models.team import Team


class Event(models.Model):
    """One line of a challenge's audit trail. It outlives the accounts and teams that it names."""

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="events")
    team = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="events")
    time = models.DateTimeField(auto_now_add=True)
    actor = models.CharField(max_length=150)
    action = models.TextField()

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "audit trail"

    def __str__(self) -> str:
        return f"{self.actor} {self.action}"

    @classmethod
    def log(cls, user: User | None, action: str, where: Challenge | Team) -> None:
        team = where if isinstance(where, Team) else None
        challenge = where.challenge if isinstance(where, Team) else where
        cls.objects.create(
            challenge=challenge, team=team, actor=str(user or "The site"), action=action
        )
