import os
from pathlib import Path

from playwright.sync_api import expect

from tests import releases, small
from tests.live.browsing import choose_file, fill_login
from tests.live.servers import Site, eventually

TITLE, TEAM = "Critical Assessment of Functional Annotation, Seventh Round.", "W" * 60
PASSWORD = "a long pass phrase"


def test_an_organiser_goes_from_an_empty_site_to_revealed_benchmarks(page, tmp_path):
    inputs, visited = small.write(tmp_path / "import", releases.FILES), []
    page.on("framenavigated", lambda frame: visited.append(frame.url))

    def look(step):
        """No page is wider than a phone. CAFA_TEST_SCREENSHOTS names a folder for pictures."""
        for width in (390, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
            if folder := os.environ.get("CAFA_TEST_SCREENSHOTS"):
                page.screenshot(
                    path=Path(folder, f"{len(visited):03}-{step}-{width}.png"), full_page=True
                )

    def click(name, role="button"):
        page.get_by_role(role, name=name, exact=True).last.click()

    def confirm(name):
        click(name)
        click("Yes, go ahead")

    def preview():
        click("Continue")
        look("summary")
        click("Build and preview")
        expect(page.get_by_text("What each rule removed")).to_be_visible()
        expect(page.locator(".plots .scatterlayer").first).to_be_visible()

    def sign_in_as_admin():
        page.goto(f"{site.url}/accounts/login/")
        fill_login(page, "admin", site.password)

    with Site(tmp_path).serving() as site:
        sign_in_as_admin()
        look("empty")
        click("Build a challenge", "link")
        page.get_by_label("Title").fill(TITLE)
        page.get_by_label("Slug").fill("next")
        page.get_by_label("Deadline").fill("2020-01-01T12:00")
        page.get_by_label("Ontology", exact=True).set_input_files(inputs / "go.obo")
        page.get_by_label("Targets", exact=True).set_input_files(inputs / "targets.fasta")
        page.select_option("[name=t0_path]", "t0.gaf")
        click("Continue")
        expect(page.get_by_text("That time has passed")).to_be_visible()
        look("form")
        page.get_by_label("Deadline").fill("2090-01-01T12:00")
        preview()
        look("preview")
        page.get_by_label("Run Naive alone").check()
        confirm("Publish")
        click("Go to the desk", "link")

        click("Rules and texts", "link")
        page.get_by_label("Description", exact=True).fill("Predict **functions**.\n\n- for all")
        page.get_by_label("Agreement").fill("# Terms\nBe fair.")
        look("rules")
        page.get_by_label("Contact").fill("help@example.org")
        page.get_by_label("Contact").press("Enter")
        click("Announcements", "link")
        page.get_by_label("Title").fill(TITLE)
        page.get_by_label("Text").fill("We are *open*.")
        click("Preview")
        expect(page.locator("#preview em")).to_have_text("open")
        look("announcement")
        confirm("Announce")
        click("Baselines", "link")
        look("baselines")

        for name, team, rows in (("early", TEAM, releases.EARLY), ("late", "Owls", releases.LATE)):
            click("Sign out")
            click(TITLE, "link")
            expect(page.locator("#time-left")).to_contain_text("left)")
            look("start")
            click("Sign up", "link")
            typed = {"username": name, "email": f"{name}@example.org"}
            for field, value in (
                typed | dict.fromkeys(("password1", "password2"), PASSWORD)
            ).items():
                page.fill(f"[name={field}]", value)
            page.press("[name=password2]", "Enter")
            click("Form one", "link")
            page.get_by_label("Team name").fill(team)
            page.get_by_label("I accept").check()
            look("consent")
            click("Form the team")
            choose_file(page, rows.encode(), f"{name}.tsv")
            click("Upload")
            expect(page.locator("#state")).to_contain_text("accepted")
        click("Submit", "link")
        look("team")
        click("Describe late", "link")
        page.get_by_label("homolog").check()
        look("method")
        click("Save")

        click("Sign out")
        sign_in_as_admin()
        click(TITLE, "link")
        look("desk")
        click("Teams", "link")
        look("teams")
        click(TEAM, "link")
        look("one-team")
        click("Desk", "link")
        click("Close now")
        look("question")
        click("Yes, go ahead")
        click("Add a benchmark", "link")
        for name, release, size in (("Spring", "t1.gaf", "1"), ("Autumn", "t2.gaf", "4")):
            page.get_by_label("Name").fill(name)
            page.select_option("[name=t1_path]", release)
            preview()
            expect(page.locator("#sizes td").first).to_have_text(size)
            page.get_by_label("Term", exact=True).fill("GO:0000003")
            click("Count")
            expect(page.get_by_text("Annotations at t1")).to_be_visible()
            expect(page.locator("#forecast")).to_contain_text("will be ranked: 0 of 2")
            page.get_by_label("the truth is private").check()
            page.get_by_label("the truth is private").press("Enter")
            expect(page.locator("#notes")).to_contain_text("will be ranked: 2 of 2")
            expect(page.locator("#notes")).not_to_contain_text("revealed")
            click("No, leave it as it is", "link")
            page.get_by_label("the truth is private").check()
            confirm("Publish, for organisers only")
            click("Go to the desk", "link")
            click("Check and reveal", "link")
            eventually(lambda: page.reload() and not page.get_by_text("Not so").count())
            look("check")
            click("Reveal now")
            expect(page.locator("#notes")).to_contain_text("cannot be undone")
            click("Yes, go ahead")
            assert len(site.rows("next")) == 3
            click("Desk", "link")
            click("Build one", "link")

        click("Desk", "link")
        click("See the leaderboard", "link")
        look("leaderboard")
        click("Across benchmarks", "link")
        expect(page.locator("tr", has_text="late").locator("b")).to_have_text(["3", "1"])
        expect(page.locator("tr", has_text="early")).to_contain_text("down 2")
        expect(page.locator("#fmax-ranks g.xtick").last).to_have_text("2. Autumn")
    assert not [url for url in visited if "/admin/" in url]
