"""Small files that are checked together give what they give when each is checked alone."""

import io
import random
import tarfile

import pytest

from assessment.formats.predictions import plain_text, reader
from assessment.formats.predictions.checking import RowChecker
from assessment.formats.text import limits, sources
from tests.assessment.formats.predictions.test_predictions import zipped
from tests.small import TARGETS, go, table

ROLES = ["target", "term", "score"]
ODD_CELLS = {
    "target": ["X1", "sp|X1|A_HUMAN", "sp||A", "Text", "NP_001234", "x-GO_00012", "END", "7", "*"],
    "term": [go(77), go(91), go(92), go(4).lower(), f"{go(3)};{go(4)}", "Text", ""],
    "score": ["0", "1", "1.00", "1e-7", ".5", "0.", "1.5", "2e1", "0,5", "high", ""],
}


def random_file(draw, target, usual):
    separator, order = usual
    if draw.random() < 0.2:
        separator, order = draw.choice("\t ,;"), draw.sample(ROLES, 3)
    names = draw.choice([order] * 5 + [draw.sample(ROLES, 3), ["protein", "term", "evalue"]])
    cafa = ["AUTHOR Owls", f"MODEL {draw.choice('112')}", f"KEYWORDS {draw.choice('ab')}, c."]
    heading = draw.choice([cafa] * 8 + [[*cafa, "My run"], [*cafa, "# a note", ""]])
    lines = [*heading, *[separator.join(names)] * (draw.random() < 0.2)]
    for _ in range(draw.randrange(9)):
        row = {"target": target, "term": go(draw.choice([2, 3, 4, 13, 77, 91]))}
        row["score"] = str(draw.randrange(5) / 4)
        if draw.random() < 0.04:
            role = draw.choice(ROLES)
            row[role] = draw.choice(ODD_CELLS[role])
        lines.append(separator.join(row[role] for role in order))
    lines += draw.choice([["END"]] * 30 + [["END", ""], ["", "END"], [], [""]])
    end = draw.choice(["\n", "\n", "\r\n"])
    return end.join(lines) + draw.choice([end, ""])


def random_upload(draw):
    usual = draw.choice("\t\t ,;"), draw.choice([ROLES, draw.sample(ROLES, 3)])
    targets = draw.sample([*TARGETS, "X", TARGETS[0]], 5)
    return zipped({f"{n}.txt": random_file(draw, one, usual) for n, one in enumerate(targets)})


@pytest.mark.parametrize("seed", range(40))
def test_checking_files_together_changes_nothing(outcome, monkeypatch, seed):
    draw = random.Random(seed)
    asked = random_upload(draw), draw.random() < 0.7, draw.choice([None, 1])
    together = outcome(*asked)
    monkeypatch.setattr(plain_text, "PLAIN_BYTES", 0)
    assert together == outcome(*asked)


@pytest.mark.parametrize("role", ROLES)
def test_an_odd_cell_reads_as_it_does_alone(outcome, monkeypatch, role):
    rows = [{"target": "T1", "term": go(4), "score": 0.5} | {role: odd} for odd in ODD_CELLS[role]]
    uploads = [zipped({"a.txt": table([row.values()])}) for row in rows]
    together = [outcome(upload, has_targets=False) for upload in uploads]
    monkeypatch.setattr(plain_text, "PLAIN_BYTES", 0)
    assert together == [outcome(upload, has_targets=False) for upload in uploads]


def species(count):
    return {
        f"owls_{1 + n % 2}_{1000 + n}.txt": "AUTHOR Owls\n"
        + table([(f"P{n}", 4, 0.5), (f"P{n}", 77, 0.5)] * (n % 5 != 4))
        + "END\n"
        for n in range(count)
    }


def test_many_files_share_a_search_for_the_layout_and_a_block(outcome, monkeypatch):
    calls = []

    def counted(function):
        return lambda *given: calls.append(function.__name__) or function(*given)

    monkeypatch.setattr(reader, "find_layout", counted(reader.find_layout))
    monkeypatch.setattr(RowChecker, "check", counted(RowChecker.check))
    (rows, report), _ = outcome(zipped(species(100)), has_targets=False)
    assert calls == ["find_layout", "check", "check"]
    assert (len(rows), len(report.files), report.more_files) == (40, 20, 30)
    [finding] = report.findings
    assert finding.count == 40
    assert [(one["file"], one["line"]) for one in finding.examples] == [
        (f"run/owls_1_{1000 + n}.txt", 3) for n in (0, 2, 6, 8, 10)
    ]


def test_an_overlap_names_files_that_the_report_would_not_list(outcome):
    members = dict.fromkeys(map(str, range(300)), "END")
    members |= dict.fromkeys("ab", table([("T1", 4, 0.5)]))
    assert "run/a and run/b both predict T1" in outcome(zipped(members))


def tarred(members):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


def test_a_tar_past_the_limit_is_refused_before_its_files_are_read(outcome, monkeypatch):
    monkeypatch.setattr(sources, "_FILES_BEFORE_COUNTING", 2)
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 10)
    assert outcome(tarred(species(10)), False) == outcome(zipped(species(10)), False)
    members = species(3) | {"faulty.txt": "no rows"} | species(10)
    assert "more than 10 files" in outcome(tarred(members))
