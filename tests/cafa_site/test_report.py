import csv
import re
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from assessment.figures import boards
from assessment.figures.chart import FORMATS
from assessment.figures.drawing import draw
from cafa_site.cli import main
from tests import small
from tests.conftest import require

pytestmark = pytest.mark.slow

NAME = r"=a_b 100% \c $x$ <i> {~^#&} and a long end"


def report(folder, *options):
    arguments = ["report", folder, folder / "runs", "--out", folder / "out", "--bootstrap", 200]
    return CliRunner().invoke(main, [*map(str, arguments), *options])


@pytest.fixture
def folder(folder):
    runs = {NAME: small.POOR, "[best]": small.PERFECT, "naive": small.table([("*", 2, 0.5)])}
    return small.write(folder, {f"runs/{name}.tsv": rows for name, rows in runs.items()})


@pytest.fixture
def described(monkeypatch):
    """The charts by name, without drawing them."""
    charts = {}
    monkeypatch.setattr(
        "assessment.report.files.draw", lambda one, _: charts.update({one.file_stem: one}) or {}
    )
    return charts


def test_it_compiles_and_names_stay_text(folder):
    require(shutil.which("pdflatex") and shutil.which("pdftotext"), "LaTeX and Poppler")
    assert report(folder, "--knowledge", "LK", "--title", "ESM-α Ω Łódź ħ 中 — “x”").exit_code == 0
    out = folder / "out"
    page = (out / "index.html").read_text()
    assert "<i>" not in page and "http" not in page
    assert all((out / link).exists() for link in re.findall(r'(?:href|src)="([^#"]+)"', page))
    with (out / "tables/challenge-cafa3-all-boards.csv").open(encoding="utf-8-sig") as table:
        assert f"'{NAME}" in {row["method"] for row in csv.DictReader(table)}
    for command in (["pdflatex", "-halt-on-error", "report"], ["bibtex", "report"]):
        subprocess.run(command, cwd=out, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    figure = out / "figures/mfo-limited-knowledge-full-mode-fmax-curves.pdf"
    text = subprocess.check_output(["pdftotext", figure, "-"], text=True)
    assert NAME in text and "MFO, Limited Knowledge, full mode, n = 1" in text


def test_a_figure_has_the_same_bytes_each_time_and_a_columns_width():
    standing = boards.Standing(boards.Method("W" * 60, 0), 0.5, 1, interval=(0.4, 0.6))
    chart = boards.ranking("MFO", "fmax", [standing])
    assert (files := draw(chart, FORMATS)) == draw(chart, FORMATS)
    assert b'width="244.8pt"' in files["svg"]


def test_likeness_calibration_and_the_grid(folder, described):
    assert (
        report(folder, "--against", "[best]", "--method", NAME, "--method", "naive").exit_code == 0
    )
    grid = described["mfo-no-knowledge-full-mode-fmax-grid"]
    assert (set(grid.y.labels), grid.x.labels) == ({NAME, "naive"}, ["[best]"])
    # Naive predicts five pairs, and the other three. They share two.
    alike = described["mfo-no-knowledge-full-mode-likeness"]
    assert [cell.text for cell in alike.cells] == ["1.00", "0.33", "0.33", "1.00"]
    points = {
        s.name: (*s.x, *s.y) for s in described["mfo-no-knowledge-full-mode-calibration"].series
    }
    assert points == {"naive": (0.5, 0.6), NAME: pytest.approx((0.8, 2 / 3))}


def test_only_the_top_ten_and_the_baselines_are_drawn(folder, described):
    for number in range(12):
        small.write(folder, {f"runs/z{number:02}.tsv": small.PERFECT})
    assert report(folder).exit_code == 0
    expected = ["[best]", *(f"z{number:02}" for number in range(9)), "naive"]
    for name in ("fmax-bars", "frequency"):
        assert [s.name for s in described[f"mfo-no-knowledge-full-mode-{name}"].series] == expected


def test_it_replaces_an_earlier_report_and_nothing_else(folder, described):
    assert (report(folder).exit_code, report(folder).exit_code) == (0, 0)
    assert "There is no method “x”" in report(folder, "--method", "x").output
    (folder / "out/notes.txt").write_text("mine")
    assert "holds notes.txt, which no report made" in report(folder).output
    assert (folder / "out/index.html").exists()


def test_an_optimum_lies_inside_its_figure():
    standing = boards.Standing(boards.Method("a", 0), 1.5, 1, 1, curve=([0, 0], [1.5, 1.5]))
    assert boards.curves("MFO", "smin", [standing]).y.limits[1] > 1.5
