import re

import pytest
from django.core import mail

from assessment.api.throttling import Throttle

PASSWORD = "a long pass phrase"


@pytest.fixture
def sign_up(client, work, settings):
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    fields = {
        "username": "ada",
        "email": "ada@example.org",
        "password1": PASSWORD,
        "password2": PASSWORD,
    }
    client.post("/accounts/signup/", fields)


def link_in(message):
    return re.search(r"http://testserver(\S+)", message.body)[1]


def signs_in(client, password=PASSWORD):
    client.logout()
    client.post("/accounts/login/", {"login": "ada", "password": password})
    return client.get("/api/v1/tokens/").status_code == 200


def test_an_account_works_once_its_address_is_confirmed(sign_up, client):
    assert not signs_in(client)
    client.post(link_in(mail.outbox[0]))
    assert signs_in(client)


def test_a_lost_password_is_reset_by_mail(sign_up, client):
    client.post(link_in(mail.outbox[0]))
    client.post("/accounts/password/reset/", {"email": "ada@example.org"})
    form = client.get(link_in(mail.outbox[-1])).url
    client.post(form, {"password1": "another phrase", "password2": "another phrase"})
    assert (signs_in(client), signs_in(client, "another phrase")) == (False, True)


def test_guessing_locks_an_account_for_a_while(sign_up, client):
    client.post(link_in(mail.outbox[0]))
    assert not any(signs_in(client, f"guess {number}") for number in range(5))
    assert not signs_in(client)


def test_the_api_is_throttled(work, client, monkeypatch):
    monkeypatch.setitem(Throttle.THROTTLE_RATES, "user", "2/min")
    answers = [
        client.get("/api/v1/challenges/", headers={"X-Forwarded-For": f"10.0.0.{n}"})
        for n in range(3)
    ]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert int(answers[2]["Retry-After"]) > 0
