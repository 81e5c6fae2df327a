import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from assessment.usecases.challenges import teams
from tests import small
from tests.small import go

API = "/api/v1/challenges/small"
TABLES = ["leaderboard", "curves", "ranks", "grid", "keywords", "bins"]
PAGES = ["", "compare/", "ranks/", "analyses/", "about/", "look-up/", f"term/?term={go(4)}"]


@pytest.fixture
def folder(folder):
    identities = small.table(
        [("T1", "mfo", 0.95), ("T2", "mfo", 1), ("T3", "mfo", 0.1), ("T5", "mfo", 0.4)]
    )
    train = "".join(f">P{number} OX=9606\nMK\n" for number in range(1, 5))
    return small.write(folder, {"identities.tsv": identities, "train.fasta": train})


@pytest.fixture
def challenge(load, folder):
    challenge = load(folder, min_positives=2)
    challenge.benchmarks.update(deadline=None)
    return challenge


def with_keywords(rows, keywords):
    return f"AUTHOR Owls\nKEYWORDS {keywords}\n{rows}END\n"


def test_fmax_by_identity_frequency_and_unseen_species(upload, client):
    upload(small.POOR + small.table([("T5", 2, 0.5)]), "mine")
    rows = [row for row in client.get(f"{API}/bins/").json()["results"] if row["method"] == "mine"]
    filled = {
        analysis: [
            (r["bin"], r["proteins"], round(r["fmax"], 3))
            for r in rows
            if r["analysis"] == analysis and r["proteins"]
        ]
        for analysis in ("identity", "frequency", "unseen")
    }
    assert filled["identity"] == [("0–10%", 2, 0), ("30–40%", 1, 0.667), ("90–100%", 2, 0.5)]
    assert filled["unseen"] == [("Prokaryotes", 1, 0.667)]
    # Term 3 has one training protein, terms 2 and 4 have three and one.
    assert filled["frequency"] == [
        ("1–1", 1, 0),
        ("1–1", 1, 0),
        ("2–2", 1, 1),
        ("2–2", 1, 0.667),
        ("3–3", 1, 0),
    ]


def test_a_methods_best_and_worst(upload, client):
    evaluation = upload(small.POOR)["evaluation"]["id"]
    rows = client.get(f"/api/v1/evaluations/{evaluation}/extremes/").json()["results"]
    own = [r for r in rows if (r["aspect"], r["knowledge"]) == ("molecular_function", "NK")]
    terms = [(r["end"], r["id"], r["value"]) for r in own if r["kind"] == "term"]
    assert terms == [
        ("best", go(4), 0.75),
        ("best", go(3), 0.5),
        ("worst", go(2), pytest.approx(5 / 12)),
    ]
    assert next((r["id"], r["value"]) for r in own if r["kind"] == "protein") == ("T1", 1)


def test_a_proteins_predictions_show_only_if_they_are_shared(upload, owner, client):
    rows = small.table([("T1", 2, 0.8), ("T1", 3, 0.8), ("T3", 2, 0.8)])
    url = f"/api/v1/evaluations/{upload(rows)['evaluation']['id']}/protein/?target=T1"

    def seen(who):
        return {
            row["term"]: (row["outcome"], row["score"], row["column"])
            for row in who.get(url).json()["results"]
        }

    assert seen(owner) == {
        go(2): ("found", 0.8, 0),
        go(3): ("wrong", 0.8, 0),
        go(4): ("missed", None, 1),
    }
    assert seen(client) == {go(2): ("true", None, 0), go(4): ("true", None, 1)}
    teams.change_settings(owner.user, owner.team, shares_predictions=True)
    assert seen(client) == seen(owner)
    assert client.get(url.replace("T1", "T7")).status_code == 400


def test_keywords_are_counted(upload, client):
    upload(with_keywords(small.POOR, "Homolog, literature."), "a")
    upload(with_keywords(small.POOR, "homolog."), "b")
    rows = client.get(f"{API}/keywords/").json()["results"]
    assert [(row["keyword"], row["methods"]) for row in rows] == [("homolog", 2), ("literature", 1)]


def test_the_grid_agrees_with_a_duel(upload, client):
    first, second = upload(small.PERFECT, "a")["id"], upload(small.POOR, "b")["id"]
    grid = {
        (row["first"], row["second"]): row for row in client.get(f"{API}/grid/").json()["results"]
    }
    duel = client.get(f"{API}/compare/?first={second}&second={first}").json()
    names = ("margin", "low", "high", "wins", "losses")
    assert [grid["b", "a"][name] for name in names] == pytest.approx([duel[name] for name in names])


@pytest.mark.parametrize("table", TABLES)
def test_a_name_stays_text_in_a_spreadsheet(upload, client, table):
    upload(with_keywords(small.POOR, '=1+1;"é"+1'), '=1+1;"é"+1')
    response = client.get(f"{API}/{table}/?format=csv")
    cells = [
        cell
        for row in csv.reader(io.StringIO(response.content.decode("utf-8-sig")))
        for cell in row
    ]
    assert '\'=1+1;"é"+1' in cells
    assert not any(cell.startswith("=") for cell in cells)
    name = f"small-1-mfo-nk-all-full-fmax-cafa3-modified-{table}.csv"
    assert response["Content-Disposition"] == f'attachment; filename="{name}"'
    assert {"small", "molecular_function", "NK", "fmax", "cafa3 (modified)"} < set(cells)


def test_an_anonymous_team_is_named_nowhere(upload, owner, client):
    teams.change_settings(owner.user, owner.team, is_anonymous=True, shares_predictions=True)
    evaluation = upload(with_keywords(small.POOR, "owls"), "OwlNet", name="owls.tsv")["evaluation"][
        "id"
    ]
    others = ["benchmarks/1/bundle.zip", "benchmarks/1/boards.csv", "protein/?target=T1"]
    others += ["figures/curves/curves.svg", "figures/analyses/calibration.svg"]
    urls = [f"{API}/{table}/?format={kind}" for table in TABLES for kind in ("json", "csv")]
    urls += [f"/challenges/small/{page}" for page in (*PAGES, *others)]
    urls += [f"/evaluations/{evaluation}/{page}" for page in ("", "protein/?target=T1")]
    seen = b"".join(client.get(url).getvalue() for url in urls).lower()
    assert b"owl" not in seen.replace(b"knowledge", b"")
    assert b"owner" not in seen
    assert seen.count(f"method {owner.team.methods.get().pk}".encode()) > 10


@pytest.mark.parametrize(
    "url", [f"{API}/{t}/" for t in TABLES] + [f"/challenges/small/{p}" for p in PAGES]
)
def test_queries_do_not_grow_with_the_methods(upload, client, person, challenge, url):
    counts = []
    for names in ("a", "bcd"):
        for name in names:
            teams.create_team((member := person(name)).user, challenge, name)
            upload(small.POOR, name, client=member)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_hard_parts_and_bins_of_equal_width(upload, client):
    mine = upload(small.POOR + small.table([("T5", 2, 0.5)]))["id"]
    url = f"{API}/bins/?submission={mine}&analysis=hard&analysis="
    assert client.get(f"{url}other").status_code == 400
    rows = client.get(f"{url}frequency_share").json()["results"]
    assert {row["analysis"] for row in rows} == {"hard", "frequency_share"}

    def filled(analysis):
        own = [row for row in rows if row["analysis"] == analysis and row["proteins"]]
        return {row["bin"]: (row["proteins"], round(row["fmax"], 3)) for row in own}

    # All: precision 2/3 and recall 3/10. T3 and T4 are remote, and T5 is the only prokaryote.
    assert filled("hard") == {
        "All": (5, 0.414),
        "Identity ≤ 30%": (2, 0),
        "Unseen species": (1, 0.667),
    }
    # The mean counts are 1, 1, 2, 2 and 3.
    assert filled("frequency_share") == {"30–40%": (2, 0), "60–70%": (2, 0.857), "90–100%": (1, 0)}


def test_a_threshold_can_be_moved_and_no_score_is_hidden(upload, owner):
    rows = small.table([("T1", 4, 0.3), ("T1", 2, 0.8), ("T1", 3, 0.2)])
    url = f"/api/v1/evaluations/{upload(rows)['evaluation']['id']}/protein/?target=T1&tau="
    found = owner.get(f"{url}0,5").json()
    assert [(row["outcome"], row["score"]) for row in found["terms"]] == [
        ("found", 0.8),
        ("missed", 0.3),
        ("below", 0.2),
    ]
    assert owner.get(f"{url}.2").json()["summary"] == {
        **{"found": 2, "missed": 0, "wrong": 1, "below": 0, "f1": 0.8}
    }
    assert {owner.get(url + bad).status_code for bad in ("0", "2", "nan", "x")} == {400}


def test_a_protein_is_found_by_name_accession_or_sequence(load, folder, client):
    fasta = "".join(f">T{n}\nMKV{'A' * min(n, 4)}\n" for n in range(1, 8))
    load(small.write(folder, {"targets.fasta": fasta, "id_map.tsv": "T2\tQ12345\n"}))

    def sent(typed):
        return client.post("/challenges/small/look-up/", {"protein": typed})

    for typed in ("T2", " t2 ", "q12345", "sp|Q12345|X_HUMAN", "mkv aa*", ">mine\r\nMKV\r\nAA\r\n"):
        assert sent(typed).url.endswith("target=T2"), typed
    assert sent("MKVAAAA").context["matches"] == ["T4", "T5", "T6"]
    for typed in ("T7", "MKV", ">T2\nWWW", ">", "*", " "):
        assert "The benchmark has no protein" in sent(typed).text, typed


def test_a_proteins_page_has_only_the_methods_that_share(upload, owner, client):
    upload(small.table([("T1", 3, 0.876)]), "mine")

    def seen(who):
        rows = who.get(f"{API}/protein/?target=T1").json()["results"]
        page = who.get("/challenges/small/protein/?target=T1").text
        own = {row["term"]: row["score"] for row in rows if row["method"] == "mine"}
        return own, "0.876" in page

    assert seen(client) == ({}, False)
    assert seen(owner) == ({go(2): None, go(4): None, go(3): 0.876}, True)
    teams.change_settings(owner.user, owner.team, shares_predictions=True)
    assert seen(client) == seen(owner)


def test_a_terms_proteins_and_scores(upload, client):
    upload(small.POOR, "mine")
    found = client.get(f"{API}/term/?term=go:0000002").json()
    assert found["proteins"] == ["T1", "T3", "T5"]
    [mine] = (row for row in found["results"] if row["method"] == "mine")
    # T1 and T2 tie at the top. The other two positives come with all five proteins.
    expected = (5 / 12, (1 / 2 + 2 * 3 / 5) / 3)
    assert (mine["auroc"], mine["average_precision"]) == pytest.approx(expected, abs=1e-6)
    assert client.get(f"{API}/term/?term={go(13)}").json()["results"] == []
    assert client.get(f"{API}/term/?term=nothing").status_code == 400


def test_chosen_methods_narrow_the_table_the_figures_and_the_export(upload, client):
    first, _ = upload(small.POOR, "a")["id"], upload(small.PERFECT, "b")
    query = f"?submission={first}"
    [row] = client.get(f"{API}/leaderboard/{query}").json()["results"]
    assert (row["method"], row["rank"]) == ("a", 3)
    for figure in ("bars/bars", "curves/curves", "analyses/calibration", "ranks/ranks"):
        [series] = client.get(f"/challenges/small/figures/{figure}.json{query}").json()["series"]
        assert series["name"].partition(":")[0] == "a"
    assert f"submission={first}&amp;format=csv" in client.get(f"/challenges/small/{query}").text
    assert client.get("/challenges/small/?submission=999").status_code == 404


def test_all_figures_have_one_top_ten_and_give_a_method_one_look(upload, client, challenge):
    upload(small.POOR, "ranked")
    challenge.benchmarks.update(deadline=timezone.now())
    upload(small.PERFECT, "late")
    looks = [
        {
            one["name"].partition(":")[0]: one["look"]
            for one in client.get(f"/challenges/small/figures/{figure}").json()["series"]
        }
        for figure in ("bars/bars.json", "curves/curves.json?metric=smin", "analyses/identity.json")
    ]
    assert list(looks[0]) == ["ranked", "Naive"] and looks[0] == looks[1] == looks[2]
    sides = client.get("/challenges/small/compare/").context
    assert {sides[side][0].listing.label for side in ("first", "second")} == {"ranked", "Naive"}


def test_pages_keep_what_a_reader_has_chosen(upload, client):
    own = upload(small.POOR)
    page = client.get(f"/challenges/small/compare/?first={own['id']}&second={own['id']}")
    assert all(f"second={own['id']}" in one.query for one in page.context["choices"]["aspects"])
    page = client.get(f"/evaluations/{own['evaluation']['id']}/?aspect=bpo&metric=smin")
    assert page.context["analysis"].board.aspect == "biological_process"
    assert "metric=smin" in page.context["selection"].query()


def test_methods_of_one_name_are_told_apart(upload, client, person, challenge):
    teams.create_team((member := person("other")).user, challenge, "Larks")
    upload(small.POOR, "Net"), upload(small.POOR, "net", client=member)
    names = {curve["name"] for curve in client.get(f"{API}/curves/").json()["curves"]}
    assert names == {"Net (Owls)", "net (Larks)", "Naive"}


def test_a_species_has_its_everyday_name(load, folder, client):
    load(folder, min_species_proteins=4)
    assert client.get(f"{API}/leaderboard/?species=Human").json()["species"] == "9606"
