import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import polars as pl
import pytest
from xopen import xopen

from assessment.formats.challenge.folder import ChallengeFiles
from assessment.formats.predictions.parsed import read_parsed, write_parsed
from assessment.formats.text import limits
from assessment.scoring.errors import InputError
from assessment.scoring.names import Names
from tests.small import go, table

ROWS = [("T1", go(4), 0.64), ("T2", go(3), 0.5), ("T2", go(13), 1.0)]
CLEAN = table(ROWS)
CAFA = f"AUTHOR Owls\nMODEL 1\nKEYWORDS homolog, machine learning.\nACCURACY 1 PR=0.1\n{CLEAN}END\n"


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def tarred(text):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("../run.tsv")
        member.size = len(text)
        archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


def compressed(format):
    with xopen(content := io.BytesIO(), "wb", format=format, threads=0) as file:
        file.write(CLEAN.encode())
    return content.getvalue()


def parquet():
    pl.DataFrame(ROWS, ["target", "term", "score"], orient="row").write_parquet(
        content := io.BytesIO()
    )
    return content.getvalue()


@pytest.fixture
def files(folder):
    return ChallengeFiles.in_folder(folder)


@pytest.fixture
def read(files, tmp_path):
    def read(content):
        path = tmp_path / "run.tsv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return files.reader(files.targets).read(path)

    return read


SAME = {
    "clean": CLEAN,
    "spaces": CLEAN.replace("\t", " "),
    "aligned": CLEAN.replace("\t", "    "),
    "commas": CLEAN.replace("\t", ","),
    "semicolons and decimal commas": CLEAN.replace("\t", ";").replace(".", ","),
    "quoted": "".join(f'"{a}","{b}","{c}"\n' for a, b, c in ROWS),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "blank lines and comments": "# made today\n\n" + CLEAN.replace("\n", "\n\n# more\n"),
    "title and header": "My predictions\ntarget\tterm\tscore\n" + CLEAN,
    "a row of units": "target\tterm\tscore\n-\t-\t-\n\t\t(0 to 1)\n" + CLEAN,
    "named columns": "Score,GO term,note,Protein\n"
    + "".join(f"{c},{b},x,{a}\n" for a, b, c in ROWS),
    "extra columns": CLEAN.replace("\n", "\tbinding\n"),
    "stray spaces": CLEAN.replace("\t", " \t "),
    "term spellings": CLEAN.replace("GO:", "go:", 1).replace("GO:", "GO_", 1),
    "number spellings": CLEAN.replace("0.64", "6.4e-1").replace("0.5", ".5"),
    "uniprot names": CLEAN.replace("T2", "sp|T2|NAME_HUMAN"),
    "old ids": CLEAN.replace(go(4), go(91)).replace(go(3), go(93)),
    "cafa": CAFA,
    "gzip": gzip.compress(CAFA.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip from a mac": zipped(
        {"a/run.txt": CLEAN, "__MACOSX/a/._run.txt": "\0", "a/.DS_Store": "\0"}
    ),
    "one file per species": zipped({"a.txt": table(ROWS[:1]), "b.txt": table(ROWS[1:])}),
    "tar": tarred(CLEAN),
    "parquet": parquet(),
    "zstd": compressed("zst"),
    "zip in a zip": zipped({"a.zip": zipped({"a.txt": CLEAN}), "README.txt": "Our method."}),
    "a species without rows": zipped(
        {"o_1_9606.txt": CAFA, "o_1_7227.txt": CAFA.replace(CLEAN, "")}
    ),
    "tabs and spaces": CLEAN.replace("\t0", " 0"),
    "double tabs": CLEAN.replace("\t", "\t\t"),
    "pandas": ",0,1,2\n" + "".join(f"{n},{a},{b},{c}\n" for n, (a, b, c) in enumerate(ROWS)),
    "r": '"protein" "term" "score"\n'
    + "".join(f'"{n}" "{a}" "{b}" {c}\n' for n, (a, b, c) in enumerate(ROWS, 1)),
    "spaces in the header": "Protein ID GO term Score\n" + CLEAN.replace("\t", " "),
    "unnamed columns in another order": "".join(f"{c}\t{a}\t{b}\n" for a, b, c in ROWS),
    "a score by another name": "protein_name,go_id,rank,model_score\n"
    + "".join(f"{a},{b},1,{c}\n" for a, b, c in ROWS),
    "a name before the score": "".join(f"{a}\t{b}\tkinase\t{c}\n" for a, b, c in ROWS),
    "backwards": "".join(f"{c}\t{b}\t{a}\n" for a, b, c in ROWS),
    "a class and its probability": "target,term,prediction,pred_proba\n"
    + "".join(f"{a},{b},1,{c}\n" for a, b, c in ROWS),
    "deepgoplus, retyped": f"protein terms\nT1\t{go(4)}|0.64\nT2 {go(3)}|0.5\t{go(13)}|1\n",
    "deepgoplus under CAFA's heading": CAFA.replace("\t0", "|0").replace("\t1", "|1"),
    "a comment with a header's words": "# target of each query, as found\n" + CLEAN,
    "a term's name, and its ID unnamed": "protein\tterm\tacc\tscore\tnote\n"
    + "".join(f"{a}\tbinding\t{b}\t{c}\tx\n" for a, b, c in ROWS),
    "joined files": "".join("target\tterm\tscore\n" + table([row]) for row in ROWS),
    "quoted decimal commas": "".join(f'{a},{b},"{c}"\n' for a, b, c in ROWS).replace(".", ","),
    "a stray quotation mark": CLEAN.replace("\n", '\t"5 prime\n', 1),
    "deepgoplus": f"T3\nT1\t{go(4)}|0.640\nsp|T2|A_HUMAN\t{go(3)}|0.500\t{go(13)}|1.000\t\n",
    "pannzer2": "qpid\tontology\tgoid\tdesc\tRM3_PPV\tARGOT_score\tARGOT_PPV\n"
    + "".join(f"{a}\tMF\t{b[3:]}\ta name\t0.1\t7.5\t{c}\n" for a, b, c in ROWS),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, files, form):
    [reading] = read(SAME[form])
    assert sorted(reading.predictions.to_frame(files.ontology).rows()) == ROWS
    assert (reading.report.rows_read, reading.report.rows_kept) == (3, 3)


REFUSED = {
    "above 1": (CLEAN + "T1\tGO:0000002\t1.5\n", "line 4: the score “1.5” does not lie between"),
    "percentages": (CLEAN.replace("0.", ""), "line 1: .*percentages"),
    "logits": (CLEAN.replace("0.", "-0."), "line 1: .*logits"),
    "nan": (CLEAN + "T1\tGO:0000002\tnan\n", "line 4: the score “nan” is not a number"),
    "word": (CAFA.replace("0.5", "high"), "line 6: the score “high” is not a number"),
    "not a target, but checked": (CLEAN + "X\tGO:0000002\t7\n", "line 4: the score"),
    "cut row": (CLEAN + "T1\tGO:00", "line 4: the row has no score"),
    "no END": (CAFA.removesuffix("END\n"), "does not close with END"),
    "two models": (CAFA + CAFA.replace("MODEL 1", "MODEL 2"), "line 10: MODEL"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-9], "cut off"),
    "cut zip": (zipped({"a.txt": CLEAN})[:-30], "cut off"),
    "nested": (zipped({"a.zip": zipped({"b.zip": zipped({"a.txt": CLEAN})})}), "another archive"),
    "two methods": (zipped({"a.txt": CLEAN, "b.txt": CLEAN}), "both predict T1"),
    "four models": (zipped({n: CAFA.replace("L 1", f"L {n}") for n in "1234"}), "more than 3"),
    "one model twice": (zipped({"a.txt": CAFA, "b.txt": CAFA}), "both predict T1"),
    "misnumbered": (zipped({"owls_2_9606.txt": CAFA}), "named as model 2, but says MODEL 1"),
    "an empty score": (
        "target\tterm\tscore\tother\n" + CLEAN.replace("\n", "\t0.1\n").replace("0.5", ""),
        "line 3: the row has no score",
    ),
    "an empty score beside a number": (
        CLEAN.replace("\n", "\t0.1\n").replace("0.5", ""),
        "score could be column 3 .“0.64”. or column 4",
    ),
    "two scores": ("protein\tterm\ta\tb\n" + CLEAN.replace("\n", "\t0.1\n"), "could be “a” or “b”"),
    "e-values": ("protein\tterm\te-value\n" + CLEAN, "a smaller number is better"),
    "e-values under a rule": ("protein\tterm\tevalue\n-----\n\n" + CLEAN, "a smaller number"),
    "unnamed e-values": (f"T1\t{go(4)}\t1e-30\t0.9\n", "could be column 3 .“1e-30”. or column 4"),
    "e-values and bit scores": (f"T1\t{go(4)}\t1e-30\t350\n", "could be column 3"),
    "words for scores": (f"T1\t{go(4)}\thigh\nT1\t{go(3)}\n", "line 1: the score “high”"),
    "two terms": (f"T1\t{go(4)}\t0.7\t{go(3)}\t0.4\n", "several terms in one row"),
    "commas twice, late": (
        f"T2,{go(4)},1,a\n" * 300 + f"T1,{go(4)},0,64,a\n",
        "line 301: .*commas both",
    ),
    "two names": (CLEAN.replace("\tGO", "\tname\tGO"), "told apart"),
    "a cut pair": (f"T1\t{go(4)}|0.6\nT2\t{go(3)}|0.5\tGO:00", "line 2: the row has no score"),
    "a bad pair": (f"T1\t{go(4)}|0.6\nX\t{go(3)}|5\n", "line 2: the score “5”"),
    "empty": ("", "is empty"),
    "other targets": (CLEAN.replace("T", "Q"), "none of the targets. Line 1 has “Q1”.*“T1”"),
    "other terms": (CLEAN.replace("GO", "HP"), "no usable row"),
    "commas twice": ("T1,GO:0000004,0,64\n", "commas both"),
    "utf-16": (CLEAN.encode("utf-16"), "UTF-16"),
    "long line": (CLEAN + "x" * (limits.LINE_BYTES + 9), "a line of more than"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(read, fault):
    content, cause = REFUSED[fault]
    with pytest.raises(InputError, match=f"run.tsv.*{cause}"):
        read(content)


def test_line_numbers_hold_across_blocks(read, monkeypatch):
    monkeypatch.setattr("assessment.formats.text.sources.BLOCK_BYTES", 256)
    with pytest.raises(InputError, match="line 1,201: "):
        read((CLEAN + "\n") * 300 + "T1\tGO:0000002\t-1\n")


def test_the_report_counts_every_row_and_shows_its_line(read):
    extra = [("X", 4, 0.5), ("T1", 77, 0.5), ("T1", 92, 0.5), ("T1", "Text", 0.5), ("T1", 2, 0)]
    [reading] = read(CLEAN + table([*extra, ("T1", 4, 0.1), ("T3", 93, 0.5)]))
    report = reading.report
    assert {f.reason: (f.count, f.examples[0]["line"]) for f in report.findings} == {
        "unknown_target": (1, 4),
        "unknown_term": (1, 5),
        "obsolete_term": (1, 6),
        "text_row": (1, 7),
        "zero_score": (1, 8),
        "duplicate": (1, 9),
        "replaced_term": (1, 10),
    }
    assert (report.rows_read, report.rows_kept, report.targets) == (10, 4, 7)
    assert report.targets_covered == {"molecular_function": 3, "biological_process": 1}


EGGNOG = f"""## emapper-2.1.12
#query\tseed_ortholog\tevalue\tscore\tDescription\tGOs\tEC
T3\t9606.A\t1e-9\t80.1\tunlike {go(2)}\t-\t-
T2\t9606.B\t1e-90\t310.0\ta name\t{go(3)},{go(13)}\t2.7.1.1
## 2 queries scanned
"""
MATCH = "\t".join(
    ["{}", "0f" * 16, "99", "Pfam", "PF1", "a name", "1", "9", "1e-9", "T", "01-02-2024"]
)
INTERPROSCAN = (
    f"{MATCH.format('T3')}\n"
    f"{MATCH.format('T2')}\tIPR1\ta name\t{go(3)}(InterPro)|{go(13)}(PANTHER)\tReactome:123\n"
    f"{MATCH.format('T2')}\t-\t-\t-\t-\n"
)


@pytest.mark.parametrize(
    ("content", "program"), [(EGGNOG, "eggNOG-mapper"), (INTERPROSCAN, "InterProScan")]
)
def test_a_program_without_scores_gives_each_term_1(read, files, content, program):
    [reading] = read(content)
    assert reading.predictions.to_frame(files.ontology).rows() == [
        ("T2", go(3), 1),
        ("T2", go(13), 1),
    ]
    assert reading.report.layout == f"{program}: it has no scores, so each term gets 1"
    with pytest.raises(InputError, match="cut short"):
        read(content[: content.index("a name", content.index("T2"))])


def test_files_named_as_cafa_models_are_never_merged(read):
    readings = read(zipped({"o_1_9606.txt": table(ROWS[:1]), "o_2_7227.txt": table(ROWS[1:])}))
    assert [(r.report.model, r.report.rows_kept) for r in readings] == [("1", 1), ("2", 2)]


@pytest.mark.parametrize(
    ("name", "layout", "rows"),
    [
        ("cafa3-team.txt", "CAFA: target, term, score", [1990]),
        ("deepfri.csv", "score from “Score”", [29]),
        ("kaggle-cafa6.tsv", "target, term, score", [400]),
        ("pannzer2.out", "score from “ARGOT_PPV”", [199]),
        ("team1234567890.zip", "CAFA: ", [94488, 58413, 58413]),
    ],
)
def test_real_files(shared_data, name, layout, rows):
    reader = ChallengeFiles.in_folder(shared_data / "cafa3").reader(None)
    reports = [reading.report for reading in reader.read(shared_data / "formats" / name)]
    assert [report.rows_read for report in reports] == rows
    assert layout in reports[0].layout


def test_the_cafa_heading_is_kept(read):
    report = read(CAFA)[0].report
    assert (report.author, report.model) == ("Owls", "1")
    assert report.keywords == ["homolog", "machine learning"]


@pytest.mark.parametrize(
    ("limit", "value"), [("EXPANDED_BYTES", 20), ("ROWS", 2), ("ARCHIVE_MEMBERS", 1)]
)
def test_limits(read, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match="more than"):
        read(SAME["one file per species"])


@pytest.mark.parametrize(
    ("proteins", "expected"), [(["T2", "T7"], ROWS[1:]), (["T1", "T2"], ROWS), (["T7"], [])]
)
def test_the_parsed_form_gives_back_the_rows_wanted(read, files, tmp_path, proteins, expected):
    write_parsed(path := tmp_path / "parsed", read(CLEAN)[0].predictions, files.ontology)
    found = read_parsed(path, files.ontology, Names(proteins))
    assert sorted(found.to_frame(files.ontology).rows()) == expected
