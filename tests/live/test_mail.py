"""Mail through a real SMTP server that is up, down or slow, on a site with no worker."""

import asyncio
import re
import threading
from contextlib import contextmanager
from email import message_from_bytes, policy

import pytest
import requests
from aiosmtpd.controller import Controller

from benchmarks.services import free_ports
from tests import small
from tests.live.servers import Site, eventually

PASSWORD = "a long pass phrase"


class Inbox:
    def __init__(self):
        self.mails, self.is_answering, self.was_asked = [], threading.Event(), threading.Event()
        self.is_answering.set()
        self.on_mail = lambda: None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.was_asked.set()
        while not self.is_answering.is_set():
            await asyncio.sleep(0.05)
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        self.on_mail()
        return "250 OK"

    def to(self, name, count=1):
        def found():
            own = [mail for mail in self.mails if mail["To"] == f"{name}@example.org"]
            return len(own) >= count and own

        return eventually(found, 60)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    [port], home = free_ports(1), tmp_path_factory.mktemp("home")
    with Site(home, CAFA_EMAIL_URL=f"smtp://127.0.0.1:{port}").serving("--no-worker") as site:
        site.smtp_port = port
        yield site


@contextmanager
def smtp_server(site):
    server = Controller(
        inbox := Inbox(), hostname="127.0.0.1", port=site.smtp_port, ready_timeout=60
    )
    server.start()
    try:
        yield inbox
    finally:
        inbox.is_answering.set()
        server.stop()


def send_form(site, path, **fields):
    browser = requests.Session()
    token = browser.get(site.url + path).cookies["csrftoken"]
    return browser.post(site.url + path, fields | {"csrfmiddlewaretoken": token}, timeout=60)


def sign_up(site, name):
    fields = {"username": name, "email": f"{name}@example.org"}
    return send_form(site, "/accounts/signup/", **fields, password1=PASSWORD, password2=PASSWORD)


def test_the_printed_admin_signs_in(site):
    assert (
        "Sign out"
        in send_form(site, "/accounts/login/", login="admin", password=site.password).text
    )


def test_mail_waits_behind_no_build_and_its_links_open(site, folder):
    site.cafa("import", folder, "--slug", "small", "--blind")
    api = f"{site.url}/api/v1/challenges/small"
    with smtp_server(site) as inbox:
        sign_up(site, "ada")
        link = re.search(rf"{site.url}(\S+)", inbox.to("ada")[0].get_content())[1]
        assert "You have confirmed" in send_form(site, link).text

        admin, ada = site.sessions(["admin", "ada"])
        assert admin.patch(f"{api}/rules/", json={"protocol": "tale"}).json()["pending"]
        ada.post(f"{api}/team/", {"name": "Owls"})
        receipt = ada.post(f"{api}/submissions/", files={"file": ("mine.tsv", small.POOR)}).json()
        site.python("from assessment.jobs.runner import work; work('scoring')")
        outcome = inbox.to("ada", 2)[1]
    assert (outcome["Subject"], outcome.get_content().split()[-1]) == (
        "[CAFA] mine was accepted",
        receipt["page"],
    )
    assert admin.get(f"{api}/rules/").json()["pending"]["state"] == "queued"


def test_a_slow_server_holds_up_no_page(site):
    with smtp_server(site) as inbox:
        inbox.is_answering.clear()
        assert "is on its way" in sign_up(site, "bea").text
        assert inbox.was_asked.wait(60)
        assert sign_up(site, "cyd").ok and not inbox.mails
        inbox.is_answering.set()
        assert (len(inbox.to("cyd")), len(inbox.to("bea"))) == (1, 1)


def test_mail_for_a_server_that_is_down_is_kept_and_the_page_says_so(site):
    assert sign_up(site, "dee").ok
    eventually(
        lambda: "cannot be reached" in requests.get(f"{site.url}/accounts/confirm-email/").text
    )
    with smtp_server(site) as inbox:
        assert len(inbox.to("dee")) == 1


def test_a_refused_address_fails_at_once_and_holds_up_no_other(site):
    with smtp_server(site) as inbox:
        sign_up(site, "nobody"), sign_up(site, "eve")
        inbox.to("eve")
    assert "No such mailbox" in site.python("print(Job.objects.get(state='failed').error)")


TEAMS = """
challenge = Challenge.objects.create(slug="large", title="Large", protocol_settings={})
names = ["nobody-at-all", *(f"member{n}" for n in range(2000))]
people = User.objects.bulk_create(User(username=n, email=f"{n}@example.org") for n in names)
teams = Team.objects.bulk_create(Team(challenge=challenge, name=n, invitation=n) for n in names)
Membership.objects.bulk_create(
    Membership(user=user, team=team, challenge=challenge) for user, team in zip(people, teams)
)
"""


def test_an_announcement_reaches_2000_teams_once_though_the_sender_is_killed(site):
    site.python(TEAMS)
    admin, killed = site.session("admin"), threading.Event()

    def kill_before_answering():
        if len(inbox.mails) == 1050:
            site.server.kill()
            killed.set()

    with smtp_server(site) as inbox:
        inbox.on_mail = kill_before_answering
        url = f"{site.url}/api/v1/challenges/large/announcements/"
        admin.post(url, {"title": "Überraschung\nBcc: x@example.org", "text": ".\n.\nEnd"})
        assert killed.wait(300)
        site.python("from django.utils.timezone import now; Job.objects.update(lease_until=now())")
        site.server.start()
        eventually(lambda: len(inbox.mails) >= 2000, 300)
        [last] = inbox.to("member1999")
    assert [mail["To"] for mail in inbox.mails] == [f"member{n}@example.org" for n in range(2000)]
    assert last["Subject"].strip() == "[CAFA] Large: Überraschung Bcc: x@example.org"
    assert last.get_content().split()[:3] == [".", ".", "End"]
