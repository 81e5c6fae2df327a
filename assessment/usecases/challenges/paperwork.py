"""Attachments and announcements."""

import re

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.urls import reverse
from django.utils.safestring import SafeString

from assessment.models import Announcement, Attachment, Challenge, Event
from assessment.scoring.errors import InputError
from assessment.storage.files import removing_files_on_error
from assessment.usecases import text
from assessment.usecases.challenges import mailings

ATTACHMENT_MB, MOST_ATTACHMENTS = 100, 50


def rendered(markdown: str, challenge: Challenge, site: str = "") -> SafeString:
    return text.rendered(markdown, site + reverse("attachment", args=[challenge.slug, "-"])[:-1])


@removing_files_on_error()
def attach(user: User, challenge: Challenge, file: File[bytes]) -> Attachment:
    """It replaces one of the same name, so that links to that go on working."""
    name = text.one_line(file.name or "")
    if not re.fullmatch(r"[^/\\:#?.][^/\\:#?]{0,99}", name):
        raise InputError(
            "Rename the file. Its name may have 100 characters, without a leading dot, : # or ?."
        )
    if file.size > ATTACHMENT_MB * 1e6:
        raise InputError(f"An attachment may have at most {ATTACHMENT_MB} MB.")
    attachment = Attachment(challenge=challenge, name=name, size=file.size)
    attachment.file.save("attachment", file, save=False)
    with transaction.atomic():
        challenge.lock()
        replaced, _ = challenge.attachments.filter(name=name).delete()
        if challenge.attachments.count() >= MOST_ATTACHMENTS:
            raise InputError(f"A challenge may have {MOST_ATTACHMENTS} attachments. Remove one.")
        attachment.save()
        Event.log(user, f"{'replaced' if replaced else 'added'} the attachment {name}", challenge)
    return attachment


@transaction.atomic
def remove(user: User, record: Attachment | Announcement) -> None:
    """An announcement's mails that have not yet left stay unsent."""
    Event.log(user, f"removed the {record._meta.verbose_name} “{record}”", record.challenge)
    record.delete()


@transaction.atomic
def announce(user: User, challenge: Challenge, title: str, markdown: str) -> Announcement:
    """Sending the last one again, as by a second click, mails nobody twice."""
    challenge.lock()
    given = {"title": text.one_line(title), "text": text.without_controls(markdown).strip()}
    if not all(given.values()):
        raise InputError("An announcement needs a title and a text.")
    last = challenge.announcements.first()
    if last and (last.title, last.text) == tuple(given.values()):
        raise InputError("That is already the latest announcement, so it was not sent again.")
    announcement = challenge.announcements.create(**given)
    Event.log(user, f"announced “{announcement}”", challenge)
    mailings.queue(challenge, announcement=announcement.pk)
    return announcement
