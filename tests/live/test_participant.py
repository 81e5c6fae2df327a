"""A blind challenge with a live board, from signing up to the reveal."""

import hashlib
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

from cafa_site.demo.generate import World
from tests.conftest import IS_THOROUGH
from tests.live.servers import Site, eventually

PASSWORD = "a long pass phrase"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home, folder = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("folder")
    World(training=200, targets=200).write(folder)
    with Site(
        home,
        CAFA_EMAIL_URL=f"filemail:///{home}/mail",
        CAFA_API_RATE="100000/min",
        CAFA_WEB_PROCESSES="2",
    ).serving() as site:
        site.cafa("import", folder, "--slug", "blind", "--blind", "--public-share", "0.3")
        site.example, site.api = folder / "example.tsv", f"{site.url}/api/v1/challenges/blind"
        site.organiser = site.session("admin")
        yield site


def mail_with(site, text):
    def found():
        mails = (path.read_text() for path in site.home.glob("mail/*"))
        return next((mail for mail in mails if text in mail), None)

    return eventually(found)


def team_of(site, name):
    session = site.session(name)
    session.post(f"{site.api}/team/", json={"name": name}).raise_for_status()
    return session


def test_cafa_submit_checks_resumes_and_follows(site, tmp_path):
    session, content = team_of(site, "terminal"), site.example.read_bytes()

    def submit(path):
        command = [
            sys.executable,
            "-m",
            "cafa_site",
            "submit",
            path,
            f"{site.url}/challenges/blind/",
            "--json",
        ]
        token = {"CAFA_TOKEN": session.headers["Authorization"].split()[1]}
        return subprocess.run(command, env=site.variables | token, capture_output=True, text=True)

    (tmp_path / "bad.tsv").write_bytes(content + b"TARGET0001\tDEMO:0000002\t7\n")
    assert "does not lie between 0 and 1" in submit(tmp_path / "bad.tsv").stderr
    assert session.get(f"{site.api}/submissions/").json() == []

    facts = {
        "file_name": "example.tsv",
        "size": len(content),
        "fingerprint": hashlib.sha256(content).hexdigest(),
    }
    begun = session.post(f"{site.api}/uploads/", json=facts).json()["url"]
    session.patch(begun, content[:1000], headers={"Upload-Offset": "0"}).raise_for_status()
    [submission] = json.loads(submit(site.example).stdout)
    assert (submission["state"], submission["evaluation"]) == ("scored", None)
    assert session.get(begun).json()["submission"] == submission["id"]


def test_parallel_uploads_cannot_beat_the_quota(site):
    site.organiser.patch(f"{site.api}/rules/", json={"daily_quota": 3}).raise_for_status()
    headers = team_of(site, "hasty").headers

    def upload(_):
        files = {"file": ("run.tsv", site.example.read_bytes())}
        return requests.post(
            f"{site.api}/submissions/", files=files, headers=headers, timeout=60
        ).status_code

    with ThreadPoolExecutor(12) as pool:
        assert sorted(pool.map(upload, range(12))) == [201] * 3 + [400] * 9


def test_a_participants_whole_journey(site, page):
    page.goto(f"{site.url}/challenges/blind/")
    page.get_by_role("link", name="Sign up").click()
    for name, value in {
        "username": "ada",
        "email": "ada@example.org",
        "password1": PASSWORD,
        "password2": PASSWORD,
    }.items():
        page.fill(f"[name={name}]", value)
    page.get_by_role("button", name="Sign Up").click()
    page.goto(re.search(r"http\S+confirm-email\S+", mail_with(site, "confirm-email"))[0])
    page.get_by_role("button", name="Confirm").click()
    page.fill("[name=login]", "ada")
    page.fill("[name=password]", PASSWORD)
    page.get_by_role("button", name="Sign In").click()
    page.get_by_role("link", name="Submit", exact=True).click()
    page.get_by_label("Team name").fill("Owls")
    page.get_by_role("button", name="Form the team").click()

    offsets = []

    def break_the_second_piece(route):
        if route.request.method == "PATCH":
            offsets.append(int(route.request.headers["upload-offset"]))
        route.abort() if len(
            offsets
        ) == 2 and route.request.method == "PATCH" else route.continue_()

    page.route("**/api/v1/uploads/*/", break_the_second_piece)
    padding = b"".join(b"# %d %s\n" % (number, b"-" * 1000) for number in range(9000))
    content = (
        b"AUTHOR Owls\nKEYWORDS <b>%{x}</b>\n" + site.example.read_bytes() + padding + b"END\n"
    )
    page.get_by_label("Prediction file").set_input_files(
        {"name": "run.tsv", "mimeType": "text/plain", "buffer": content}
    )
    page.get_by_label("Method", exact=True).fill("<i>Owl</i>")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("The connection broke")).to_be_visible()
    expect(page.locator("#state")).to_have_text("ranked scored")
    assert offsets == [0, 8 << 20, 8 << 20]
    expect(page.get_by_text(hashlib.sha256(content).hexdigest())).to_be_visible()
    assert hashlib.sha256(content).hexdigest() in mail_with(site, "Owl</i> was accepted")

    page.get_by_role("link", name="Live board", exact=True).click()
    expect(page.locator("tr", has_text="<i>Owl</i>")).to_contain_text("Owls")
    page.get_by_role("link", name="Submit", exact=True).click()
    page.get_by_role("checkbox", name="<i>Owl</i>").check()
    page.get_by_role("button", name="Save final methods").click()
    expect(page.get_by_text("The final methods are saved")).to_be_visible()

    site.organiser.post(f"{site.api}/benchmarks/1/reveal/").raise_for_status()
    evaluation = site.rows("blind")["<i>Owl</i>"]["evaluation"]
    eventually(
        lambda: site.organiser.get(f"{site.url}/api/v1/evaluations/{evaluation}/extremes/").json()[
            "results"
        ]
    )
    page.goto(f"{site.url}/challenges/blind/")
    expect(page.locator("#fmax-bars g.ytick", has_text="<i>Owl</i>")).to_be_visible()
    for kind, start in (("PDF", b"%PDF"), ("SVG", b"<?xml"), ("PNG", b"\x89PNG")):
        with page.expect_download() as download:
            page.locator("#curves .saves").get_by_role("link", name=kind).press("Enter")
        assert download.value.path().read_bytes().startswith(start)
    page.get_by_role("link", name="Analyses").click()
    expect(page.locator("#keywords g.ytick")).to_have_text("<b>%{x}</b>")
    page.goto(f"{site.url}/evaluations/{evaluation}/")
    page.get_by_role("link", name=re.compile("TARGET")).first.click()
    expect(page.locator("#graph .annotation").first).to_contain_text("✓")


def test_no_generated_request_makes_the_server_fail(site, tmp_path):
    """Schemathesis, as an organiser with a team. Without real IDs it would meet only 404s."""
    session = team_of(site, "admin")
    upload = session.post(f"{site.api}/uploads/", json={"file_name": "a", "size": 9}).json()["url"]
    config = f"""
        [parameters]
        "path.slug" = "blind"
        "path.number" = 1
        "path.id" = 1
        [[operations]]
        include-path-regex = "^/api/v1/uploads/"
        parameters = {{ "path.id" = "{upload.split("/")[-2]}" }}
    """
    (tmp_path / "schemathesis.toml").write_text(config)
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/api/v1/schema/"]
    phases = "coverage,fuzzing" if IS_THOROUGH else "fuzzing"
    command += ["--checks", "not_a_server_error", "--phases", phases, "--max-examples", "10"]
    command += ["--seed", "1", "--exclude-path-regex", "tokens/.id"]
    command += ["--suppress-health-check", "all"]
    command += ["--header", f"Authorization: {session.headers['Authorization']}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:]
