"""Tell a series' organisers what needs them."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q
from django.urls import reverse

from assessment.models import Series
from assessment.usecases import mail


def tell_organisers(series: Series, subject: str, text: str) -> None:
    """The series' desk shows the same, for a site that sends no mail."""
    own = Q(pk=series.creator_id or 0) | Q(organised__round__series=series)
    people = User.objects.filter(own, is_active=True).exclude(email="")
    body = f"{text}\n\n{settings.SITE_URL}{reverse('desk-series', args=[series.slug])}\n"
    for address in set(people.values_list("email", flat=True)) if settings.SENDS_MAIL else ():
        mail.queue_message(f"{subject}: {series}", body, address)
