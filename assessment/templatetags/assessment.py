from datetime import datetime

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import SafeString

from assessment.models import Challenge
from assessment.models.challenge import is_late
from assessment.scoring.protocol import METRICS
from assessment.scoring.terms import aspects
from assessment.usecases import access, mail, text
from assessment.usecases.challenges import paperwork
from assessment.usecases.desk import participation

register = template.Library()

register.filter(aspects.aspect_label)
register.filter(text.first_paragraph)
register.filter(text.link_for)
register.filter(access.has_desk)
register.filter(access.organises)


@register.filter
def markdown(source: str, challenge: Challenge | None = None) -> SafeString:
    return paperwork.rendered(source, challenge) if challenge else text.rendered(source)


@register.simple_tag(takes_context=True)
def own_challenges(context: template.Context) -> list[tuple[Challenge, participation.Totals]]:
    return [(one, participation.totals(one)) for one in access.organised(context["user"])]


@register.filter
def metric_label(name: str) -> str:
    return METRICS[name].label


@register.filter
def figure(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


@register.filter
def signed(value: float) -> str:
    return f"{value:+.3f}".replace("-", "−")


@register.filter
def percent(share: float) -> str:
    """Never rounds to none or all what is not."""
    return f"{min(max(share, 0.001), 0.999):.1%}" if 0 < share < 1 else f"{share:.0%}"


@register.filter
def by_aspect(counts: dict[str, int]) -> list[tuple[str, int]]:
    """PostgreSQL does not keep the order of JSON keys."""
    return [
        (aspects.aspect_label(name), counts[name]) for name in aspects.in_customary_order(counts)
    ]


@register.filter
def time_in(moment: datetime, challenge: Challenge) -> str:
    return challenge.local_time(moment)


@register.simple_tag(takes_context=True)
def boards_in_view(context: template.Context) -> dict[str, object]:
    challenge = context["challenge"]
    count = access.benchmarks(context["user"]).filter(challenge=challenge).count()
    return {"benchmarks": count, "live": access.live_benchmark(challenge)}


@register.simple_tag(takes_context=True)
def absolute(context: template.Context, name: str, *arguments: object) -> str:
    """An address for people to copy."""
    return str(context["request"].build_absolute_uri(reverse(name, args=arguments)))


@register.simple_tag
def runs_images() -> bool:
    return bool(settings.REGISTRIES)


@register.simple_tag
def mail_state() -> str:
    return "off" if not settings.SENDS_MAIL else "held up" if mail.is_held_up() else "on"


@register.filter
def has_passed(moment: datetime | None) -> bool:
    return is_late(timezone.now(), moment)


@register.filter
def roughly(seconds: float) -> str:
    if seconds < 90:
        return "a minute or less"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:,.0f} hours"


@register.filter
def gigabytes(size: int) -> str:
    return f"{size / 1e9:.2f}"
