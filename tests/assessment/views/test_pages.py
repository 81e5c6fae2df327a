import re

import pytest
from django.db import connection
from django.utils.html import escape

from assessment.models import ApiToken, Submission
from assessment.usecases.challenges import teams
from tests import small

MARKUP = "<img src=x onerror=alert(1)>"


def test_every_link_leads_to_a_page_and_users_text_stays_text(upload, owner):
    owner.team.name = MARKUP
    owner.team.save()
    rows = f"AUTHOR {MARKUP}\nKEYWORDS {MARKUP}\n{small.POOR}{MARKUP}\tGO:0000004\t0.5\nEND\n"
    upload(rows, MARKUP, name=f"{MARKUP}.tsv")
    upload(f"{small.POOR}T1\tGO:0000004\t{MARKUP}\n", "broken")
    seen, waiting, escaped = set(), ["/"], 0
    while waiting:
        response = owner.get(url := waiting.pop())
        assert response.status_code == 200, url
        if response["Content-Type"].startswith("text/html"):
            page = response.content.decode()
            assert MARKUP not in page, url
            assert not re.search(r'(src|<link[^>]*href)="(https?:)?//', page), url
            escaped += escape(MARKUP) in page
            for link in re.findall(r'<a [^>]*href="([/?][^"]*)"', page):
                link = (url.partition("?")[0] * link.startswith("?") + link).replace("&amp;", "&")
                # Each value of each parameter once, since all their combinations take minutes.
                path, _, query = link.partition("#")[0].partition("?")
                drawn = re.sub(r"(/figures/\w+/).*?(\w+)\.(pdf|svg|png)", r"\1\2", path)
                parts = {(drawn, part) for part in query.split("&") if drawn == path} or {drawn}
                if not parts <= seen:
                    seen |= parts
                    waiting.append(link)
    assert len(seen) > 40
    assert escaped > 20


def test_a_page_that_stops_refreshing_shows_the_outcome(upload, owner, work):
    number, has_worked = upload(small.POOR, wait=False)["id"], []

    def work_before_the_page_looks_for_a_job(execute, sql, *rest):
        if '"assessment_job"' in sql and not has_worked:
            has_worked.append(True)
            work()
        return execute(sql, *rest)

    with connection.execute_wrapper(work_before_the_page_looks_for_a_job):
        page = owner.get(f"/submissions/{number}/").text
    assert "every 1s" not in page
    assert ">scored</span>" in page and "See the leaderboard" in page


def test_an_anonymous_upload_is_sent_to_sign_in(challenge, client, folder):
    with (folder / "truth.tsv").open("rb") as file:
        response = client.post("/challenges/small/team/", {"file": file})
    assert response.url.startswith("/accounts/login/")
    assert not Submission.objects.filter(is_from_organisers=False).exists()


def test_an_invitation_works_until_it_is_replaced(owner, person, challenge):
    link = f"/join/{owner.team.invitation}/"
    early, late = person("early"), person("late")
    early.get(link)
    assert teams.team_of(early.user, challenge) is None
    early.post(link)
    owner.post("/challenges/small/team/invitation/")
    assert late.post(link).status_code == 404
    assert [str(member) for member in owner.team.memberships.all()] == ["owner", "early"]


@pytest.mark.parametrize("name", ["owls", " Owls\u200b ", "baselines", "Anonymous 3", "", "x" * 61])
def test_a_team_needs_a_name_of_its_own(owner, person, challenge, name):
    other = person("other")
    assert other.post("/api/v1/challenges/small/team/", {"name": name}).status_code == 400
    assert teams.team_of(other.user, challenge) is None


def test_a_person_has_one_team_per_challenge(owner, challenge):
    response = owner.post("/api/v1/challenges/small/team/", {"name": "Second"})
    assert "already in" in response.json()["detail"]
    assert not challenge.teams.filter(name="Second").exists()


def test_a_token_is_shown_once_and_stored_hashed(owner, person):
    secret = owner.post("/tokens/", {"label": "laptop"}, follow=True).context["secret"]
    token = ApiToken.find(secret)
    assert secret not in owner.get("/tokens/").content.decode()
    assert secret not in str(list(ApiToken.objects.values()))
    assert person("other").post(f"/tokens/{token.pk}/revoke/").status_code == 404
