import re
from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from assessment.models import Benchmark, Challenge, Membership, Team
from assessment.usecases import text
from assessment.usecases.challenges import mailings, teams
from tests import small
from tests.forms import Form

PAGE, API = "/challenges/small/", "/api/v1/challenges/small/"
HOSTILE = "<script>alert(1)</script> [a](javascript:alert(1)) ![b](https://other.example/b.png)"


def patch(client, url, **fields):
    return client.patch(url, fields, content_type="application/json")


@pytest.mark.parametrize(
    ("markdown", "page"),
    [
        ("**a** <b onclick=x>", "<strong>a</strong> &lt;b onclick=x&gt;"),
        ("[a](javascript:x) <javascript:x>", "[a](javascript:x) &lt;javascript:x&gt;"),
        ("[a](JaVa&#83;cript:x)", "[a](JaVaScript:x)"),
        ("[a](data:image/png;base64,AA) [b](tel:1)", "<a>a</a> <a>b</a>"),
        ("![a](https://other.example/a.png)![b](//other.example/b)", '<img alt="a"><img alt="b">'),
        ("![a](/accounts/logout/)![b](../x)", '<img alt="a"><img alt="b">'),
        (
            "![a](map.png) [b](<the rules.pdf>)",
            '<img src="/own/map.png" alt="a"> <a href="/own/the%20rules.pdf">b</a>',
        ),
        (
            "[a](https://example.org/) [b](#c)",
            '<a href="https://example.org/">a</a> <a href="#c">b</a>',
        ),
    ],
)
def test_markdown_runs_nothing_and_loads_nothing_from_elsewhere(markdown, page):
    assert re.sub(' rel=".*?"', "", text.rendered(markdown, "/own/")) == f"<p>{page}</p>\n"


def test_texts_stay_text_on_pages_and_in_the_feed(challenge, organiser, client):
    patch(organiser, f"{API}rules/", description=HOSTILE, agreement=HOSTILE, organised_by=HOSTILE)
    given = {"title": "<b>One\r\nBcc: x\x0b", "text": f"\x01{HOSTILE} [r](r.html)"}
    assert organiser.post(f"{API}announcements/", given).status_code == 201
    assert "already the latest" in organiser.post(f"{API}announcements/", given).json()["detail"]
    for url in ("/", f"{PAGE}start/", f"{PAGE}agreement/", f"{PAGE}desk/announcements/"):
        page = organiser.get(url).text
        assert "alert(1)" in page
        assert not re.search('<script>|<b>One|href="javascript|src="https', page)
    feed = ElementTree.fromstring(client.get(f"{PAGE}announcements.atom").content)
    assert feed.find("{*}entry/{*}title").text == "<b>One Bcc: x"
    summary = feed.find("{*}entry/{*}summary").text
    assert "&lt;script&gt;" in summary and f'"http://testserver{PAGE}attachments/r.html"' in summary
    for content in (b"old", b"<script>"):
        organiser.post(f"{API}attachments/", {"file": SimpleUploadedFile("r.html", content)})
    [attached] = client.get(f"{API}attachments/").json()
    served = client.get(attached["url"])
    assert (served.getvalue(), served["Content-Type"]) == (b"<script>", "application/octet-stream")


def test_an_agreement_needs_consent_which_is_recorded(challenge, organiser, owner, person):
    patch(organiser, f"{API}rules/", agreement="Be fair.")
    ada, bea, join = person("ada"), person("bea"), f"/api/v1/join/{owner.team.invitation}/"
    for refused in (ada.post(f"{API}team/", {"name": "A"}), ada.post(join, {"accept": False})):
        assert "accept=true" in refused.json()["detail"]
    assert not Team.objects.filter(name="A").exists() and not ada.user.memberships.exists()
    assert ada.post(f"{API}team/", {"name": "A", "accept": True}).status_code == 201
    stale = Form(bea, f"/join/{owner.team.invitation}/")
    patch(organiser, f"{API}rules/", agreement="Be very fair.")
    assert "has changed since you opened it" in bea.get(stale.send(accept="on").url).text
    Form(bea, stale.url).send(accept="on")
    Form(owner, f"{PAGE}team/", f"{PAGE}team/own/").send(accept="on")
    members = Membership.objects.exclude(accepted=None)
    versions = {str(member): member.accepted_version for member in members}
    assert versions == {"ada": 1, "bea": 2, "owner": 2}
    assert "Be fair." in ada.get(f"{PAGE}agreement/?version=1").text
    assert "since you joined" in ada.get(f"{PAGE}team/").text


def test_a_full_team_takes_nobody(organiser, owner, person):
    patch(organiser, f"{API}rules/", max_team_size=2)
    join = f"/api/v1/join/{owner.team.invitation}/"
    assert [who.post(join).status_code for who in (person("a"), person("b"), owner)] == [
        200,
        400,
        200,
    ]
    assert owner.team.memberships.count() == 2


def test_a_description_is_shown_unless_the_team_is_anonymous(owner, upload, client, board):
    url = upload(small.POOR, "poor")["method_url"]
    for bad in ({"code_url": "javascript:alert(1)"}, {"keywords": ["magic"]}):
        assert patch(owner, url, **bad).status_code == 400
    said = {
        "description": "=Secret *sauce*",
        "code_url": "https://secret.example/",
        "paper": "10.1234/secret",
    }
    assert patch(owner, url, keywords=["Homolog, phylogeny"], **said).status_code == 200
    patch(owner, f"{API}team/", affiliations="Secret University")
    places = [
        url,
        f"/evaluations/{board()['poor']['evaluation']}/",
        f"{API}leaderboard/?format=csv",
    ]
    answer, page, exported = (client.get(place) for place in places)
    assert answer.json().items() >= (said | {"keywords": ["homolog", "phylogeny"]}).items()
    assert "<em>sauce</em>" in page.text and "https://doi.org/10.1234/secret" in page.text
    assert "'=Secret *sauce*" in exported.text and "Secret University" in exported.text
    assert len(client.get(f"{API}keywords/").json()["results"]) == 2
    patch(owner, f"{API}team/", is_anonymous=True)
    for place in (*places, f"{API}keywords/"):
        assert not re.search("(?i)secret|homolog|poor|owls", client.get(place).text)
    assert owner.get(url).json()["paper"] == "10.1234/secret"


def test_a_required_description_holds_back_the_rank_but_not_the_place(
    owner, organiser, upload, board
):
    patch(organiser, f"{API}rules/", final_methods=1)
    first, last = (upload(small.POOR, name) for name in ("first", "last"))
    patch(owner, first["method_url"], description="Described.")
    question = patch(organiser, f"{API}rules/", needs_descriptions=True)
    assert "from ranked to not described" in question.json()["moves"][0]
    patch(organiser, f"{API}rules/", needs_descriptions=True, confirm=True)
    assert [board()[name]["unranked"] for name in ("first", "last")] == ["not_final", "undescribed"]
    assert "too late" in patch(owner, last["method_url"], description="Now.").text
    Benchmark.objects.update(revealed=None)
    Form(owner, last["method_url"].partition("/api/v1")[2]).send(description="Now.")
    Benchmark.objects.update(revealed=timezone.now())
    assert board()["last"]["rank"] and board()["Naive"]["rank"]
    assert patch(owner, last["method_url"], description=" ").status_code == 400


class TestMail:
    @pytest.fixture(autouse=True)
    def members(self, blind, person, settings, monkeypatch):
        settings.SENDS_MAIL = True
        monkeypatch.setattr(mailings, "PEOPLE_PER_JOB", 2)
        self.people = [person(name, email=f"{name}@example.org") for name in "abc"]
        for client in self.people:
            teams.create_team(client.user, blind, client.user.username)

    @pytest.fixture
    def sent(self, work):
        def sent():
            mail.outbox.clear()
            mailings.queue_due()
            work()
            return [(one.to[0][0], one.subject.rpartition(": ")[2]) for one in mail.outbox]

        return sent

    def test_each_person_gets_an_announcement_once_unless_they_opt_out(self, organiser, sent):
        organiser.post(f"{API}announcements/", {"title": "One", "text": "a < b"})
        assert sent() == [(name, "One") for name in "abc"]
        assert mail.outbox[0].body.startswith("a < b\n")
        link, stranger = mail.outbox[0].extra_headers["List-Unsubscribe"][1:-1], Client(True)
        assert "Turn them off" in stranger.get(link).text
        assert stranger.post(link[:-2] + "/").status_code == 404
        stranger.post(link, {"List-Unsubscribe": "One-Click"})
        patch(self.people[1], f"{API}team/", wants_mail=False)
        organiser.post(f"{API}announcements/", {"title": "Two", "text": "a"})
        regretted = organiser.post(f"{API}announcements/", {"title": "Three", "text": "a"})
        organiser.delete(f"{API}announcements/{regretted.json()['id']}/")
        assert sent() == [("c", "Two")]

    def test_a_reminder_and_word_of_the_reveal_go_out_once(self, organiser, sent):
        for days, count in ((3, 0), (1, 3), (1.5, 3)):
            Challenge.objects.update(deadline=timezone.now() + timedelta(days))
            assert [subject for _, subject in sent()] == ["The deadline is near"] * count
            assert not sent()
        organiser.post(f"{API}benchmarks/1/reveal/")
        assert sent() == [(name, "The results are out") for name in "abc"]
        assert not sent()
