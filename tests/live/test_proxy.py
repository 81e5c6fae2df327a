"""The site behind a real nginx: with its defaults, and with the manual's block."""

import hashlib
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import requests
from playwright.sync_api import expect

from benchmarks.services import free_ports, listens
from tests import small
from tests.conftest import require
from tests.live.browsing import choose_file, padded, sign_in
from tests.live.servers import Site, eventually

MANUAL = Path(__file__).parents[2] / "docs" / "deployment.md"
LARGE = padded(small.POOR, megabytes=3)


@contextmanager
def behind_nginx(home, folder, scheme, block):
    """`block` is written for the ports 443 and 8000."""
    require(program := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin"), "nginx")
    outer, inner = free_ports(2)
    block = block.replace("listen 443", f"listen 127.0.0.1:{outer}").replace(":8000", f":{inner}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {home}/{kind};" for kind in kinds)
    own = f"daemon off; master_process off; pid {home}/pid; events {{}}"
    (home / "nginx.conf").write_text(
        f"{own} http {{ access_log {home}/access; {scratch} {block} }}"
    )
    site = Site(home / "site", CAFA_URL=f"{scheme}://127.0.0.1:{outer}")
    site.cafa("import", folder, "--slug", "small", "--blind")
    with (
        site.running("serve", "--port", inner, until="Ctrl-C") as server,
        subprocess.Popen([program, "-e", home / "errors", "-c", home / "nginx.conf"]) as nginx,
    ):
        try:
            eventually(lambda: listens(outer), 20)
            site.url, site.inner = site.variables["CAFA_URL"], f":{inner}"
            site.password = re.search(r", password (\w+)", server.log.read_text())[1]
            yield site
        finally:
            nginx.terminate()


def submit(site, session, path):
    site.variables["CAFA_TOKEN"] = session.headers["Authorization"].split()[1]
    return site.cafa("submit", path, f"{site.url}/challenges/small/")


def test_links_and_both_upload_clients_work_behind_the_defaults(tmp_path, folder, page):
    block = "server { listen 443; location / { proxy_pass http://127.0.0.1:8000; } }"
    with behind_nginx(tmp_path, folder, "http", block) as site:
        api = site.session("admin")
        team = api.post(f"{site.url}/api/v1/challenges/small/team/", {"name": "Owls"}).json()
        assert team["invitation"].startswith(f"{site.url}/join/")

        (path := tmp_path / "terminal.tsv").write_bytes(LARGE)
        printed = submit(site, api, path)
        assert hashlib.sha256(LARGE).hexdigest() in printed
        assert f"{site.url}/submissions/" in printed
        assert '" 413 ' in (tmp_path / "access").read_text()

        sign_in(page, site, "admin", site.password, "/challenges/small/team/")
        assert site.inner not in page.content()
        expect(page.locator("#invitation")).to_have_text(team["invitation"])
        choose_file(page, LARGE)
        page.get_by_role("button", name="Upload").click()
        expect(page.get_by_text(hashlib.sha256(LARGE).hexdigest())).to_be_visible()


def test_the_manuals_block_serves_the_site_over_tls(tmp_path, folder):
    crt, key = tmp_path / "cafa.crt", tmp_path / "cafa.key"
    order = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    order += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*order.split(), "-keyout", key, "-out", crt], check=True, capture_output=True)
    block = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.S)[1]
    with behind_nginx(tmp_path, folder, "https", block.replace("/etc/ssl", str(tmp_path))) as site:
        browser, api, url = (
            requests.Session(),
            site.session("admin"),
            f"{site.url}/api/v1/challenges/small",
        )
        for session in (browser, api):
            session.verify, session.trust_env = str(crt), False
        form = {
            "csrfmiddlewaretoken": browser.get(login := f"{site.url}/accounts/login/").cookies[
                "csrftoken"
            ]
        }
        home = browser.post(
            login,
            form | {"login": "admin", "password": site.password},
            headers={"Origin": site.url},
        )
        assert (home.url, "Sign out" in home.text) == (f"{site.url}/desk/", True)

        api.post(f"{url}/team/", {"name": "Owls"}).raise_for_status()
        receipt = api.post(f"{url}/submissions/", files={"file": ("whole.tsv", LARGE)}).json()
        assert receipt["page"].startswith(site.url)
        (path := tmp_path / "terminal.tsv").write_bytes(LARGE)
        site.variables["REQUESTS_CA_BUNDLE"] = str(crt)
        assert "It counts for the ranking" in submit(site, api, path)
        assert '" 413 ' not in (tmp_path / "access").read_text()
