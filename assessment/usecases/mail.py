"""Mail is queued as jobs, so that a slow or absent mail server holds up no page."""

import smtplib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage, get_connection

from assessment.jobs import job_queue
from assessment.jobs.outages import OutageError
from assessment.jobs.runner import Claim
from assessment.models import Job, JobState, Queue
from assessment.scoring.errors import InputError

SERVER_AWAY = "The mail server cannot be reached, or refuses the site's login."
_SEND_THE_TEXT = 354


class RefusedError(InputError):
    def __init__(self, message: str, is_for_good: bool) -> None:
        super().__init__(message)
        self.is_for_good = is_for_good


def queue_message(subject: str, body: str, to: str) -> None:
    """The job belongs to no challenge, since the body may hold a link that opens an account."""
    job_queue.enqueue(
        "message", arguments={"subject": subject, "body": body, "to": to}, queue=Queue.MAIL
    )


def send_message(claim: Claim) -> None:
    deliver(**claim.job.arguments)
    with claim.finishing():
        claim.report(arguments={})


def deliver(
    subject: str, body: str, to: str, connection: Any = None, headers: dict[str, str] | None = None
) -> None:
    prefix = settings.ACCOUNT_EMAIL_SUBJECT_PREFIX
    subject = " ".join((prefix + subject.removeprefix(prefix)).split())
    try:
        EmailMessage(subject, body, to=[to], connection=connection, headers=headers).send()
    except OSError as error:  # which smtplib's errors are too
        code = _code_for_this_message(error)
        if code and (code >= 500 or connection):
            message = f"The mail server refused the message to {to}: {error}"
            raise RefusedError(message, code >= 500) from None
        raise OutageError(SERVER_AWAY) from error


@contextmanager
def connected() -> Iterator[Any]:
    """One connection for many messages."""
    connection = get_connection()
    try:
        connection.open()
    except OSError as error:
        raise OutageError(SERVER_AWAY) from error
    try:
        yield connection
    finally:
        with suppress(OSError):
            connection.close()


@contextmanager
def at_last_moment(connection: Any, record: Callable[[], None]) -> Iterator[None]:
    """Call `record` as the server asks for a message's text.

    A crash before that has sent nothing, and right after it the message is out.
    """
    if not (smtp := getattr(connection, "connection", None)):  # a backend that is not SMTP
        record()
        yield
        return

    def getreply() -> tuple[int, bytes]:
        code, text = smtplib.SMTP.getreply(smtp)
        if code == _SEND_THE_TEXT:
            try:
                record()
            except BaseException:
                smtp.close()  # or the next command would be taken for the text
                raise
        return code, text

    smtp.getreply = getreply
    yield


def is_held_up() -> bool:
    return Job.objects.filter(queue=Queue.MAIL, state=JobState.QUEUED).exclude(stage="").exists()


def _code_for_this_message(error: OSError) -> int | None:
    """The server's answer, if it is about this message or its recipient rather than the site."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return min(code for code, _ in error.recipients.values())
    return error.smtp_code if isinstance(error, smtplib.SMTPDataError) else None
