"""Files far past a limit, each refused by a process with little memory and processor time."""

import gzip
import resource
import subprocess
import sys
import tarfile
import zipfile

import polars as pl
import pytest

ROW = b"T1\tGO:0000004\t0.5\n"


def repeated(text):
    """100 GB, as gzip members in a row."""
    return lambda path: path.write_bytes(
        gzip.compress(ROW) + gzip.compress(text * (10**8 // len(text))) * 1000
    )


def tar_header(kind, size):
    member = tarfile.TarInfo("run.tsv")
    member.type, member.size = kind, size
    return lambda path: path.write_bytes(member.tobuf(tarfile.GNU_FORMAT) + ROW * 100)


def zip_that_declares_50_gb(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("run.tsv", ROW)
        archive.getinfo("run.tsv").file_size = 50 * 10**9


def zip_of_many_files(path):
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(50_001):
            archive.writestr(f"{number}.tsv", ROW)


def parquet_of_one_row_repeated(path):
    row = pl.LazyFrame({"target": ["T1"], "term": ["GO:0000004"], "score": [0.5]})
    row.join(pl.LazyFrame({"n": range(5_000_000)}), how="cross").drop("n").sink_parquet(path)


def limit_resources():
    resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (repeated(b"a"), "a line of more than 1,000,000 bytes"),
        (tar_header(tarfile.REGTYPE, 50 * 10**9), "more than 40 GB"),
        (tar_header(tarfile.XHDTYPE, 5 * 10**9), "a header is too long"),
        (zip_that_declares_50_gb, "more than 40 GB"),
        (zip_of_many_files, "more than 50,000 files"),
        (repeated(ROW), "repeating the same lines"),
        (repeated(b"\n"), "repeating the same lines"),
        (parquet_of_one_row_repeated, "repeating the same lines"),
    ],
)
def test_a_file_past_a_limit_is_refused(folder, tmp_path, monkeypatch, write, cause):
    write(path := tmp_path / "run")
    for variable in ("NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.setenv(variable, "2")
    command = [sys.executable, "-m", "cafa_site", "validate", folder, path]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_resources)
    path.unlink()
    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
