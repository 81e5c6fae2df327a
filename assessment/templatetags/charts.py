from dataclasses import asdict
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from assessment.figures.chart import FORMATS, Chart
from assessment.figures.glossary import GLOSSARY

register = template.Library()


@register.inclusion_tag("chart.html", takes_context=True)
def chart(
    context: template.Context, one: Chart, group: str = "", query: str = ""
) -> dict[str, Any]:
    """With the `group` and `query` under which `views.figures` has it, it can be saved."""
    saves = saving(context, group, one.file_stem, query) if group else {}
    return {"chart": one, "description": asdict(one), "source": f"{one.name}-source"} | saves


@register.inclusion_tag("saves.html", takes_context=True)
def saving(context: template.Context, group: str, stem: str, query: str) -> dict[str, Any]:
    place = (context["challenge"].slug, group, stem)
    return {
        "saves": {kind: f"{reverse('figure', args=[*place, kind])}?{query}" for kind in FORMATS}
    }


@register.simple_tag
def explained(key: str, text: str = "") -> SafeString:
    """A link to the glossary."""
    name, meaning = GLOSSARY[key]
    link = '<a class="explained" href="{}#{}" title="{}">{}</a>'
    return format_html(link, reverse("glossary"), key, meaning, text or name)
