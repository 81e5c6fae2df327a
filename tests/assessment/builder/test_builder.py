import gzip
import json
import random
import tarfile

import pytest
from click.testing import CliRunner

from assessment.formats.challenge import release
from assessment.formats.challenge.folder import ChallengeFiles
from cafa_site.cli import main
from tests import releases, small
from tests.releases import BINDING, GAINED_FIRST, PROTEIN_BINDING, T0, gaf, row
from tests.small import go

ASPECTS = {"molecular_function": "F", "biological_process": "P"}
FIRST_GROUPS = {("T1", "F"): "NK", ("T3", "F"): "LK"}


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def build(line="t0.gaf t1.gaf", **files):
        texts = {name.replace("_", "."): text for name, text in files.items()}
        for name, text in (releases.FILES | texts).items():
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        arguments = ["build", "go.obo", *line.split(), "--out", "out", "--json"]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return build


def written(name):
    with open(f"out/{name}") as file:  # noqa: PTH123
        return [tuple(line.rstrip("\n").split("\t")) for line in file]


def groups(result):
    assert result.exit_code == 0, result.stderr
    return {(target, ASPECTS[aspect]): group for target, aspect, group in written("knowledge.tsv")}


def test_the_nine_groups_of_the_real_gaf(shared_data, tmp_path):
    files = [shared_data / "cafa3/ontology.obo.bz2", shared_data / "gaf/dictyostelium-2022.gaf.gz"]
    arguments = ["build", *map(str, files), "--t0", "2013-12-31", "--json"]
    preview = json.loads(CliRunner().invoke(main, arguments).stdout)
    assert [one["proteins"] for one in preview["sets"]] == [
        207,
        152,
        37,
        401,
        39,
        308,
        354,
        146,
        102,
    ]
    steps = {step["rule"]: step for step in preview["releases"][1]["steps"]}
    assert (steps["In the file"]["rows"], steps["Negated"]["rows"]) == (10981, 9497)
    assert steps["Term not in the ontology"]["rows_removed"] == 363
    assert "stricter" in preview["cautions"][0]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([], [row("X", 2)], "NK"),
        ([row("X", 1), row("X", 11)], [row("X", 2)], "NK"),
        ([row("X", PROTEIN_BINDING), row("X", BINDING)], [row("X", 2)], "NK"),
        ([row("X", 2, evidence="IEA"), row("X", 3, qualifier="NOT")], [row("X", 2)], "NK"),
        ([row("X", 12)], [row("X", 2)], "LK"),
        ([row("X", 77, aspect="P")], [row("X", 2)], "LK"),
        ([row("X", 777, aspect="F")], [row("X", 2)], "PK"),
        ([row("X", 2)], [row("X", 4)], "PK"),
        ([row("X", 2)], [row("X", PROTEIN_BINDING)], "PK"),
        ([row("X", 4)], [row("X", 2)], None),
        ([row("X", 91, aspect="F")], [row("X", 4)], None),
        ([], [row("X", PROTEIN_BINDING)], None),
        ([], [row("X", 777)], None),
        ([], [row("X", 2, evidence="HDA")], None),
        ([], [row("X", 2, qualifier="not|enables")], None),
        ([], [row("X", 2, qualifier="contributes_to|Not")], None),
    ],
)
def test_the_group_of_a_protein(build, before, after, expected):
    result = build(t0_gaf=gaf(*T0, *before), t1_gaf=gaf(*T0, *GAINED_FIRST, *before, *after))
    assert groups(result).get(("X", "F")) == expected


@pytest.mark.parametrize("seed", range(5))
def test_groups_follow_the_rules_written_with_sets(build, seed):
    draw = random.Random(seed)
    closure = {1: set(), 2: {2}, 3: {3}, 4: {2, 4}, 11: set(), 12: {12}, 13: {12, 13}, 14: {14}}
    closure |= {BINDING: {BINDING}, PROTEIN_BINDING: {BINDING, PROTEIN_BINDING}}
    t0, t1 = (
        [(f"X{draw.randrange(60)}", draw.choice(list(closure))) for _ in range(size)]
        for size in (70, 150)
    )

    def terms(rows, protein, aspects):
        own = [t for p, t in rows if p == protein and ("P" if 10 < t < 90 else "F") in aspects]
        return set().union(*map(closure.get, own))

    expected = {}
    for protein in {protein for protein, _ in t1}:
        for aspect in "FP":
            old, anywhere = terms(t0, protein, aspect), terms(t0, protein, "FP")
            new, silent = terms(t1, protein, aspect), {BINDING, PROTEIN_BINDING}
            if new - silent and (new - old or not old - silent):
                expected[protein, aspect] = (
                    "PK" if old - silent else "LK" if anywhere - silent else "NK"
                )
    assert groups(build(t0_gaf=small.table(t0), t1_gaf=small.table(t1))) == expected


def plain(rows, template):
    cells = (line.split("\t") for line in rows)
    return "".join(template.format(*one) + "\n" for one in cells)


ROWS = [*T0, *GAINED_FIRST, row("T6", 2, evidence="IEA"), row("T7", 2, qualifier="NOT|enables")]
FORMS = {
    "gzip": gzip.compress(gaf(*ROWS).encode()),
    "version 1": "".join(line.replace("UniProt\t\t", "UniProt") for line in ROWS),
    "windows": "\ufeff" + gaf(*ROWS).replace("\n", "\r\n"),
    "comments between": gaf("\n! more\n".join(ROWS), "\n"),
    "no last newline": gaf(*ROWS).rstrip("\n"),
    "lower case": gaf(*ROWS).replace("IDA", "ida").replace("NOT", "not"),
    "table": plain(ROWS, "{1}\t{4}\t{6}\t{13}\t{3}"),
    "table with a header": "Date,Qualifier,GO term,Evidence,Protein\n"
    + plain(ROWS, "{13},{3},{4},{6},{1}"),
    "evidence with its source": plain(ROWS, "{1}\t{4}\t{6}:UniProtKB\t{3}"),
    "a column of negations": "protein\tterm\tnegated\n"
    + plain(ROWS[:-2], "{1}\t{4}\tFalse")
    + f"T7\t{go(2)}\tTrue\n",
    "stripped ending": gaf(*ROWS).rstrip(),
    "a complex": gaf(*ROWS, row("CPX-1", 2).replace("UniProtKB", "ComplexPortal")),
    "no taxon": gaf(*ROWS).replace("taxon:9606", "taxon:0"),
    "table of pairs": plain(ROWS[:-2], "{1} {4}"),
    "kaggle": "EntryID\tterm\taspect\n" + plain(ROWS[:-2], "{1}\t{4}\t{8}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_a_release(build, form):
    assert groups(build(t1_gaf=FORMS[form])) == FIRST_GROUPS


def test_columns_settle_an_ambiguous_release_and_every_line_is_in_the_steps(build):
    t0, t1 = (plain(rows, "{1}\t{4}\t77\t9606") + "P9\t\n" for rows in (T0, ROWS[:-2]))
    assert "“taxon=3” or “taxon=4”" in build(t0_gaf=t0, t1_gaf=t1).stderr
    result = build("t0.gaf t1.gaf --columns taxon=4", t0_gaf=t0, t1_gaf=t1)
    assert groups(result) == FIRST_GROUPS
    assert {taxon for _, taxon in written("taxa.tsv")} == {"9606"}
    whole, usable = json.loads(result.stdout)["releases"][0]["steps"][:2]
    assert (whole["rows"], usable["rule"][:10], usable["rows_removed"]) == (6, "No protein", 1)


def test_isoforms_and_chains_are_their_protein_and_the_first_taxon_counts(build):
    rows = [row("P12345-2", 2, taxon="taxon:83333|taxon:9606"), row("Q99999:PRO_0000001", 2)]
    assert groups(build(t1_gaf=gaf(*T0, *rows))).keys() == {("P12345", "F"), ("Q99999", "F")}
    assert ("P12345", "83333") in written("taxa.tsv")


def test_an_isoform_in_a_plain_table_is_knowledge_too(build):
    t0 = plain(T0, "{1}\t{4}") + f"P12345-2\t{go(2)}\n"
    assert (
        groups(build(t0_gaf=t0, t1_gaf=gaf(*T0, *GAINED_FIRST, row("P12345-2", 2)))) == FIRST_GROUPS
    )


def test_one_release_is_split_by_its_dates(build):
    assert groups(build("t2.gaf --t0 2020-01-01 --t1 20210101")) == FIRST_GROUPS
    assert {day for _, _, _, day, *_ in written("train_terms.tsv")} == {"2020-01-01"}


@pytest.mark.parametrize("pair", ["{0}\t{1}\n", "{1},{0}\n"])
def test_an_id_map_names_truth_and_known_terms_by_target(build, pair):
    ids = {"T96060000001": "T1", "T100900000003": "T3", "T96060000009": "T9"}
    mapping = "".join(pair.format(*item) for item in ids.items())
    line = "t0.gaf t1.gaf --targets ids.txt --id-map map.tsv --sequences targets.fasta"
    result = build(line, ids_txt="\n".join(ids), map_tsv=mapping)
    assert groups(result) == {("T96060000001", "F"): "NK", ("T100900000003", "F"): "LK"}
    assert written("known.tsv") == [("T100900000003", go(14))]
    assert ("T100900000003", "10090") in written("taxa.tsv")
    assert (">T96060000001",) in written("targets.fasta")
    assert (">T3",) in written("train.fasta")


def test_species_come_from_a_table_a_header_or_the_gaf_and_are_named_by_ncbi(build, tmp_path):
    nodes = [(1, 1), (2, 1), (2759, 1), (50, 2), (51, 50), (60, 2759), (70, 1)]
    names = [
        (51, "Gemma una", "scientific name"),
        (51, "gem", "common name"),
        (60, "Avis rara", "scientific name"),
        (70, "A virus", "scientific name"),
    ]
    dump = {
        "nodes.dmp": "".join(f"{a}\t|\t{b}\t|\tspecies\t|\n" for a, b in nodes),
        "names.dmp": "".join(f"{a}\t|\t{b}\t|\t\t|\t{c}\t|\n" for a, b, c in names),
        "merged.dmp": "61\t|\t60\t|\n",
    }
    with tarfile.open(tmp_path / "taxdump.tar.gz", "w:gz") as archive:
        archive.add(small.write(tmp_path / "dump", dump), ".")
    fasta = ">T1 OX=99999999999\nMK\n>T2 OX=61\nMK\n>T3\nMK\n>T4 OX=70\nMK\n"
    line = "t0.gaf t1.gaf --targets targets.fasta --taxa taxa.tsv --taxdump taxdump.tar.gz"
    assert groups(build(line, targets_fasta=fasta, taxa_tsv="T1\t51\n")) == FIRST_GROUPS
    assert ChallengeFiles.in_folder(tmp_path / "out").species.rows() == [
        ("T1", 51, "Gemma una", "prokarya"),
        ("T2", 61, "Avis rara", "eukarya"),
        ("T3", 9606, "Homo sapiens", "eukarya"),
        ("T4", 70, "A virus", None),
    ]


def test_the_preview_has_depths_information_and_a_terms_annotations(build):
    preview = json.loads(build(f"t0.gaf t2.gaf --term {go(2)}").stdout)
    no_knowledge = preview["sets"][0]
    assert (no_knowledge["proteins"], no_knowledge["leaf_depths"]) == (4, [0, 3, 1])
    assert no_knowledge["median_information"] == 1  # log₂((3 + 1) / (1 + 1)) for term 3
    assert sum(no_knowledge["information"]["counts"]) == 4
    assert preview["species"][-1] == {"name": "Homo sapiens", "sizes": [4, 1, 0]}
    [human] = preview["term"]["species"]
    assert (human["t0_annotations"], human["t1_annotations"]) == (2, 4)
    assert any("all but gives it away" in caution for caution in preview["cautions"])


def test_without_t1_the_folder_holds_nothing_of_it(build, tmp_path):
    assert build("t0.gaf --targets targets.fasta --protocol lafa").exit_code == 0
    files = ChallengeFiles.in_folder(tmp_path / "out")
    assert not files.paths.keys() & {"truth", "knowledge"}
    assert (files.protocol.label, len(files.targets)) == ("lafa", 7)


def test_an_empty_group_is_explained(build):
    result = build(t1_gaf=gaf(*T0, GAINED_FIRST[0]))
    assert groups(result) == {("T1", "F"): "NK"}
    assert "LK is empty in MFO: no target that was annotated" in result.stderr


CYCLE = releases.ONTOLOGY.replace("is_a: GO:0000001 ! root", "is_a: GO:0000004")
T1 = releases.FILES["t1.gaf"]


@pytest.mark.parametrize(
    ("line", "files", "cause"),
    [
        ("t1.gaf t0.gaf", {}, "seem swapped: t0 (t1.gaf) has annotations of 2021-01-01"),
        (
            "t0.gaf t1.gaf",
            {"t0_gaf": FORMS["table of pairs"], "t1_gaf": plain(T0, "{1} {4}")},
            "lose 2 annotations and gain 0",
        ),
        ("t2.gaf --t0 2021-01-01 --t1 2020-01-01", {}, "dates seem swapped"),
        ("t0.gaf t1.gaf --targets ids.txt", {"ids_txt": "Q1\nQ2\n"}, "give an ID map"),
        ("t0.gaf t1.gaf", {"t0_gaf": gaf(row("Q1", 2))}, "releases have no ID in common"),
        ("t0.gaf t0.gaf", {}, "Every group is empty"),
        ("t0.gaf t1.gaf", {"t1_gaf": gaf(*T0, row("P2", 4))}, "NK is empty, since"),
        ("t0.gaf t1.gaf", {"go_obo": CYCLE}, "has a cycle"),
        ("t0.gaf t1.gaf", {"t1_gaf": gzip.compress(T1.encode())[:-20]}, "t1.gaf is cut off"),
        ("t0.gaf t1.gaf", {"t1_gaf": T1[:-40]}, "t1.gaf, line 9: the row is not whole"),
        ("t0.gaf t1.gaf", {"t1_gaf": T1[:-6]}, "Was the download cut off?"),
        ("t0.gaf t1.gaf", {"t1_gaf": T1.replace("IDA", "IEA")}, "accepted evidence code"),
        ("t0.gaf t1.gaf", {"t1_gaf": "<html>Not found</html>"}, "has no rows of target, term"),
        ("t1.gaf --t0 2010-01-01", {}, "no row up to 2010-01-01"),
        ("t1.gaf --t0 2020-01-01", {"t1_gaf": FORMS["kaggle"]}, "cannot be cut at a date"),
        ("t1.gaf --t0 2020-01-01", {"t1_gaf": f"P1\t{go(2)}\t01/02/2020\n"}, "is not a date"),
    ],
)
def test_a_fault_is_named_and_leaves_nothing(build, tmp_path, line, files, cause):
    result = build(line, **files)
    assert (result.exit_code, cause in result.stderr) == (1, True), result.stderr
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_a_folder_is_never_overwritten(build):
    build()
    assert "out is not empty" in build("t0.gaf t2.gaf").stderr


def test_proteins_beyond_the_exact_count_are_estimated(tmp_path, folder, monkeypatch):
    monkeypatch.setattr(release, "EXACT_PROTEINS", 2000)
    monkeypatch.setattr("assessment.formats.text.sources.BLOCK_BYTES", 1 << 16)
    rows = (row(f"E{number // 2}", 2, evidence="IEA") for number in range(60_000))
    (path := tmp_path / "large.gaf").write_text(gaf(*rows, *T0))
    found = release.read_release(path, ChallengeFiles.in_folder(folder).ontology, ["IDA"])
    assert found.proteins_read == pytest.approx(30_004, rel=0.08)
    assert (found.rows_read, found.table.rows["line"][0]) == (60_005, 60_003)


def test_the_folder_has_what_else_was_known_at_t0(build):
    inferred = [("T1", 2, "20200101"), ("P1", 93, "20200101"), ("T2", 3, "20210101")]
    rows = [row(*one, evidence="IEA") for one in (*inferred, ("stranger", 2, "20200101"))]
    rows += [row("T4", 1, evidence="ND"), row("T5", 2, evidence="IBA", qualifier="NOT")]
    files = {"t1_gaf": gaf(*T0, *GAINED_FIRST, *rows), "net_txt": "T1 P1\nP1 T1\nP2 stranger\n"}
    line = "t1.gaf --t0 2020-06-01 --targets targets.fasta --network net.txt"
    assert groups(build(line, **files)) == FIRST_GROUPS
    assert written("electronic.tsv") == [("P1", go(3)), ("T1", go(2))]
    assert written("network.tsv") == [("P1", "T1", "1.0")]
