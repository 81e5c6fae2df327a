from types import SimpleNamespace
from typing import Any
from urllib.parse import urlencode, urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.utils import get_next_redirect_url
from allauth.core import context as current
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from assessment.usecases import access, mail


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        host = urlsplit(current.request.build_absolute_uri("/")).netloc
        site = {"email": email, "current_site": SimpleNamespace(name="CAFA platform", domain=host)}
        message = self.render_mail(template_prefix, email, context | site)
        if settings.SENDS_MAIL:
            mail.queue_message(message.subject, message.body, email)
        else:
            message.send()  # to the log

    def get_email_confirmation_url(self, request: HttpRequest, emailconfirmation: Any) -> str:
        """It carries the page that they came from, such as an invitation, to any browser."""
        url = str(super().get_email_confirmation_url(request, emailconfirmation))
        if not (goal := get_next_redirect_url(request)):
            return url
        # By way of signing in, which a public page would not ask for.
        return f"{url}?{urlencode({'next': reverse('account_login', query={'next': goal})})}"

    def get_login_redirect_url(self, request: HttpRequest) -> str:
        return reverse("desks" if access.has_desk(request.user) else "home")

    def get_login_stages(self) -> list[str]:
        own = "cafa_site.accounts.stages.ConfirmAddress"
        usual = super().get_login_stages()
        return [own if name.endswith(".EmailVerificationStage") else name for name in usual]
