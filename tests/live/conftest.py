import shutil

import pytest
from playwright.sync_api import expect, sync_playwright


@pytest.fixture
def page():
    """A page in Chromium, which must meet no script error and ask no other host for anything."""
    problems = []
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-background-networking", "--disable-component-update"],
        )
        page = browser.new_page()
        page.on("pageerror", problems.append)
        page.route(
            lambda url: not url.startswith("http://127.0.0.1:"),
            lambda route: (problems.append(route.request.url), route.abort()),
        )
        yield page
        browser.close()
    assert not problems
