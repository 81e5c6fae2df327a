"""A real server runs three rounds on a real GAF, and is killed in each stage."""

import bz2
import gzip
import re
import sqlite3
import threading
import time
from contextlib import closing
from datetime import date, timedelta

from playwright.sync_api import expect

from tests.live.browsing import sign_in
from tests.live.servers import Site, eventually

YEARS = ("2013", "2017", "2022")
UNFINISHED = "SELECT 1 FROM assessment_assessing"
DICTYBASE = ("dictybase", "DICDI-mod")


def part_of_ontology(path, terms):
    """The terms and all that they refer to. The whole would take minutes to read in every job."""
    header, *stanzas = bz2.decompress(path.read_bytes()).decode().split("\n\n")
    by_id = {term: one for one in stanzas for term in re.findall(r"(?m)^(?:alt_)?id: (\S+)", one)}
    kept, waiting = set(), list(terms)
    while waiting:
        if (stanza := by_id.get(waiting.pop())) and stanza not in kept:
            kept.add(stanza)
            waiting += re.findall(r"(?m)^(?:is_a|relationship|replaced_by):.*?(GO:\d+)", stanza)
    return "\n\n".join([header, *sorted(kept), ""])


def test_three_rounds_need_no_step_but_the_reveals(providers, shared_data, tmp_path, page):
    with gzip.open(shared_data / "gaf/dictyostelium-2022.gaf.gz", "rt") as file:
        rows = [line.split("\t") for line in file if line[0] != "!"]
    ontology = part_of_ontology(shared_data / "cafa3/ontology.obo.bz2", {row[4] for row in rows})
    (targets := tmp_path / "targets.txt").write_text("\n".join({row[1] for row in rows}))
    site = Site(tmp_path / "home", **providers.variables)

    def sql(statement):
        with closing(sqlite3.connect(site.home / "db.sqlite3", 30, isolation_level=None)) as db:
            return db.execute(statement).fetchall()

    def come(number):
        gaf = "".join("\t".join(row) for row in rows if row[13][:4] <= YEARS[number])
        day = date.today() + timedelta(days=60 * number - 1)
        providers.release(day, f"!gaf-version: 2.2\n{gaf}", DICTYBASE, ontology)
        sql("UPDATE assessment_series SET next_look = '2000-01-01 00:00:00'")

    def crash_during(kind):
        running = f"SELECT 1 FROM assessment_job WHERE kind = '{kind}' AND state = 'running'"
        end = time.monotonic() + 180
        while not sql(running):
            assert time.monotonic() < end, kind
            time.sleep(0.01)
        site.server.kill()
        # Its leases would take most of a minute to lapse, which the fault tests wait for.
        lapsed = "lease_until = created, not_before = created"
        sql(f"UPDATE assessment_job SET {lapsed} WHERE state = 'running'")
        site.server.start()

    with site.serving("--concurrency", "1"):
        providers.breaks = [lambda: None]
        come(0)
        sign_in(page, site, "admin", site.password, "/desk/")
        page.get_by_role("link", name="Set up a series").click()
        page.get_by_label("Title").fill("Dicty")
        page.get_by_label("Slug").fill("dicty")
        page.get_by_label("dictybase").check()
        page.get_by_label("Targets").set_input_files(targets)
        page.get_by_role("button", name="Start the series").click()
        expect(page.get_by_role("link", name="Round 1")).to_be_visible(timeout=180_000)
        page.goto("about:blank")

        api, team = f"{site.url}/api/v1/challenges", site.session("owl")
        team.post(f"{api}/dicty-1/team/", {"name": "Owls"}).raise_for_status()
        guesses = {"file": ("net.tsv", "".join(f"{row[1]} {row[4]} 0.5\n" for row in rows[::2]))}
        team.post(f"{api}/dicty-1/submissions/", files=guesses).raise_for_status()

        providers.breaks = [(is_killed := threading.Event()).wait]
        come(1)
        eventually(lambda: not providers.breaks)
        crash_during("series")
        is_killed.set()
        crash_during("build")
        eventually(lambda: team.post(f"{api}/dicty-2/submissions/", files=guesses).ok)
        eventually(lambda: not sql(UNFINISHED))
        come(2)
        crash_during("publish")
        crash_during("score")
        eventually(lambda: len(sql("SELECT 1 FROM assessment_benchmark")) == 3, 240)
        eventually(lambda: not sql(UNFINISHED))
        assert sql("SELECT slug FROM assessment_challenge ORDER BY id") == [
            (f"dicty-{number}",) for number in (1, 2, 3)
        ]
        assert not sql("SELECT kind, error FROM assessment_job WHERE state = 'failed'")
        assert any(start for path, start in providers.starts if path.endswith(".gaf.gz"))

        for _ in range(3):
            page.goto(f"{site.url}/desk/series/dicty/")
            page.get_by_role("link", name="Check and reveal it").first.click()
            page.get_by_role("button", name="Reveal now").click()
            page.get_by_role("button", name="Yes, go ahead").click()
            expect(page.get_by_text("It was revealed on")).to_be_visible()
        # The first round's t0 and its last truth are those of the data's own table.
        assert site.board("dicty-1")["proteins"] == 207
        page.goto(f"{site.url}/series/dicty/")
        expect(page.locator("tr", has_text="Owls").get_by_text("rank 1")).to_have_count(2)
        expect(page.locator("tr", has_text="Owls").get_by_text("–")).to_have_count(2)
