"""People's text, made safe for pages, feeds and mail."""

import html
import re
from functools import lru_cache

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("js-default")  # with tables, and with HTML left as text
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufffe\uffff]")  # which XML refuses


def one_line(text: str) -> str:
    return " ".join(without_controls(text).split())


def without_controls(text: str) -> str:
    return _CONTROL.sub("", text)


@lru_cache(maxsize=256)
def rendered(markdown: str, attachments: str = "") -> SafeString:
    """A bare name links to one of `attachments`. Only those are shown as images."""

    def address(tag: str, attribute: str, value: str) -> str | None:
        if attribute not in ("href", "src"):
            return value
        if attachments and re.fullmatch(r"[^/\\:#?.][^/\\:?]*", value):
            return attachments + value
        return None if attribute == "src" else value

    page = _MARKDOWN.render(without_controls(markdown))
    return mark_safe(
        nh3.clean(
            page,
            attribute_filter=address,
            url_schemes={"https", "http", "mailto"},
            link_rel="nofollow noopener noreferrer",
        )
    )


def first_paragraph(markdown: str) -> str:
    """As plain text."""
    found = re.search("<p>(.*?)</p>", rendered(markdown), re.DOTALL)
    return html.unescape(nh3.clean(found[1], tags=set())) if found else ""


def link_for(text: str) -> str:
    """Where a contact or a paper leads, if it is an address or a DOI."""
    if doi := re.fullmatch(r"(?i)(?:doi:\s*)?(10\.\d{4,}/\S+)", text):
        return f"https://doi.org/{doi[1]}"
    if re.fullmatch(r"[^\s:@]+@[\w.-]+", text):
        return f"mailto:{text}"
    return text if re.fullmatch(r"https?://\S+", text) else ""
