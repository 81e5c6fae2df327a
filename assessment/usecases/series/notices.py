"""Tell a series' organisers what needs them."""

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse

from assessment.models import Series
from assessment.usecases import access, mail


def tell_organisers(series: Series, subject: str, text: str) -> None:
    """The series' desk shows the same, for a site that sends no mail."""
    newest = series.rounds.exclude(challenge=None).last()
    creator = User.objects.filter(pk=series.creator_id or 0)
    people = access.in_charge(newest.challenge) if newest and newest.challenge else creator
    body = f"{text}\n\n{settings.SITE_URL}{reverse('desk-series', args=[series.slug])}\n"
    for address in (
        set(people.exclude(email="").values_list("email", flat=True)) if settings.SENDS_MAIL else ()
    ):
        mail.queue_message(f"{subject}: {series}", body, address)
