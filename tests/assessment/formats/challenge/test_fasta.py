import pytest

from assessment.formats.challenge.fasta import read_fasta, read_headers
from assessment.scoring.errors import InputError

TEXT = "# targets\n>A OX=9606\nMK\nvl*\n\n >sp|B|NAME\nAAAAAAAAAAAAAAAAAAAA\n>A\nMKVL\n>C\nW"


@pytest.fixture(params=[1, 12, 1000])
def saved(request, monkeypatch, tmp_path):
    monkeypatch.setattr("assessment.formats.text.sources.BLOCK_BYTES", 4 + request.param)

    def saved(text):
        (path := tmp_path / "targets.fasta").write_text(text)
        return path

    return saved


def test_records_may_span_blocks(saved):
    rows = [("A", 9606, "MKVL"), ("B", None, "A" * 20), ("C", None, "W")]
    assert read_fasta(saved(TEXT)).rows() == rows
    assert read_headers(saved(TEXT)).rows() == [row[:2] for row in rows]


@pytest.mark.parametrize("read", [read_fasta, read_headers])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{TEXT}\n>A\nMK\n", "line 12: A stands earlier with another sequence"),
        (f"{TEXT}\n>D\n*\n>E\nM\n", "line 12: D has no sequence"),
        (f"{TEXT}\n>D\nM1\n", "line 13: .* neither a header nor"),
        (f"MKV\n{TEXT}", "line 1: .* neither a header nor"),
        ("A\tGO:0000001\n" * 9, "no line that starts with"),
    ],
)
def test_a_fault_is_named_with_its_line(saved, read, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(text))
