"""Checks of what people type, which several records share."""

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, URLValidator, validate_email

IN_MARKDOWN = "In Markdown. Link to an attachment by its name, as in [the rules](rules.pdf)."
LONGEST_TEXT = MaxLengthValidator(50_000)
WEB_ADDRESS = URLValidator(["https", "http"], message="Give an address that starts with https://.")


def mail_or_web_address(text: str) -> None:
    try:
        (WEB_ADDRESS if ":" in text else validate_email)(text)
    except ValidationError:
        raise ValidationError("Give a mail address, or one that starts with https://.") from None
