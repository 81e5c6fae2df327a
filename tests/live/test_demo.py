"""The README's site, with its real worker, as people use it in a browser."""

import re
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect

from predictors import methods
from tests.live.servers import Site, eventually


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("home")).serving("--demo") as site:
        yield site


def test_it_opens_on_a_filled_leaderboard_marked_as_synthetic(site, page):
    assert len([row for row in site.rows("demo").values() if row["rank"]]) >= 6
    page.goto(f"{site.url}/challenges/demo/")
    expect(page.locator("h1")).to_contain_text("Synthetic")
    expect(page.locator("#curves .legend")).to_contain_text("Naive")


def test_pages_say_that_intervals_are_coming_and_fill_them_in(site, page):
    assert "to follow" in page.goto(f"{site.url}/challenges/demo/?metric=smin").text()
    expect(page.locator("#coming")).to_be_hidden()
    expect(page.locator("td.interval").first).to_have_text(re.compile(r"[\d.]+–[\d.]+"))
    expect(page.get_by_text("to follow")).to_have_count(0)
    page.wait_for_function("document.querySelector('.plot').data.every((bar) => bar.error_x)")

    first_sight = page.goto(f"{site.url}/challenges/demo/compare/?metric=wfmax").text()
    assert "Both sides are being resampled" in first_sight
    expect(page.locator("#outcome")).to_contain_text("A wins")
    expect(page.locator("#grid a").first).to_be_visible()
    sides = [row["submission"] for row in site.rows("demo").values()][:2]
    url = f"{site.url}/api/v1/challenges/demo/compare/?metric=nsmin&first={{}}&second={{}}"
    assert eventually(lambda: requests.get(url.format(*sides), timeout=60).ok)

    site.python("Analysis.objects.all().delete()")
    evaluation = next(iter(site.rows("demo").values()))["evaluation"]
    page.goto(f"{site.url}/evaluations/{evaluation}/")
    expect(page.locator("#extremes")).to_contain_text("Best and worst")
    page.get_by_role("link", name="Analyses").click()
    expect(page.locator("#frequency .legend")).to_contain_text("Naive")
    expect(page.locator("#coming")).to_be_hidden()


def test_clients_that_do_not_hang_up_delay_nobody(site):
    with ExitStack() as stack:
        for _ in range(40):
            client = socket.create_connection(("127.0.0.1", urlsplit(site.url).port))
            stack.enter_context(client).sendall(b"GET /health/ HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert all(requests.get(f"{site.url}/health/", timeout=15).ok for _ in range(5))


def test_a_participant_signs_up_uploads_and_finds_the_result(site, page):
    example = requests.get(f"{site.url}/challenges/demo/files/example/", timeout=30).content

    def upload(content, method):
        page.get_by_role("link", name="Submit", exact=True).click()
        file = {"name": "run.tsv", "mimeType": "text/plain", "buffer": content}
        page.get_by_label("Prediction file").set_input_files(file)
        page.get_by_label("Method", exact=True).fill(method)
        page.get_by_role("button", name="Upload").click()

    page.goto(f"{site.url}/challenges/demo/")
    page.get_by_role("link", name="Sign up").click()
    page.fill("[name=username]", "participant")
    page.fill("[name=email]", "participant@example.org")
    for field in ("password1", "password2"):
        page.fill(f"[name={field}]", "a long pass phrase")
    page.get_by_role("button", name="Sign Up").click()
    page.get_by_role("link", name="Submit", exact=True).click()
    page.get_by_label("Team name").fill("Owls")
    page.get_by_role("button", name="Form the team").click()

    upload(b"T1\tGO:0000001\t0.5\nT1\tGO:0000002\t7\n", "Broken")
    expect(page.locator("p.notice.error")).to_contain_text("line 2")
    upload(example, "First try")
    expect(page.locator("#state")).to_have_text("post hoc scored")
    expect(page.get_by_text("What was read")).to_be_visible()
    page.get_by_role("link", name="See the leaderboard").click()
    row, value = page.locator("tr", has_text="First try"), site.rows("demo")["First try"]["value"]
    expect(row).to_contain_text("Owls")
    expect(row.locator(".value")).to_have_text(f"{value:.3f}", use_inner_text=True)
    expect(page.get_by_text("Broken")).to_have_count(0)


def test_the_printed_password_opens_the_admin_where_the_baselines_finish(site, page):
    without_files = {"electronic", "network"}
    predictors = (methods.find(name) for name in methods.names() if name not in without_files)
    runnable = {one.LABEL for one in predictors if not (one.missing() or one.DOWNLOADS)}
    eventually(lambda: runnable <= site.rows("demo").keys(), 300)
    page.goto(f"{site.url}/admin/predictors/baselinerun/")
    page.fill("[name=login]", "admin")
    page.fill("[name=password]", site.password)
    page.get_by_role("button", name="Sign In").click()
    page.get_by_role("link", name="tale", exact=True).click()
    expect(page.locator("#loss-curves .legend")).to_contain_text("validation")


def test_the_apis_documentation_opens(site, page):
    page.goto(f"{site.url}/api/v1/docs/")
    expect(page.get_by_text("/api/v1/challenges/{slug}/leaderboard/").first).to_be_visible()
