"""On a disk and, where the suite runs at scale, in a real bucket."""

import errno
import gzip
import os
import uuid

import pytest
from django.core.files.base import ContentFile

from assessment.models import Evaluation
from assessment.storage import disk_space, store
from assessment.storage.curves import read_curve
from assessment.storage.files import NewerFormatError
from tests import small


@pytest.fixture
def name():
    return f"test/{uuid.uuid4().hex}/é 1+1.tsv.gz"


def test_a_file_comes_back_byte_for_byte_in_every_way(name):
    content = gzip.compress(os.urandom(9 << 20), 1)  # more than one part, and named as packed
    assert store().save(name, ContentFile(content)) == name
    assert b"".join(store().chunks(name)) == content
    assert store().local_path(name).read_bytes() == content
    assert store().read_range(name, 5, 10) == content[5:15]
    assert store().listing("test")[name].size == len(content)
    store().delete(name)
    assert name not in store().listing("test")
    with pytest.raises(FileNotFoundError):
        store().stream(name)


def test_a_listing_longer_than_a_page_is_whole():
    folder = uuid.uuid4().hex
    names = [f"{folder}/{number // 1005}/{number}" for number in range(1010)]
    store("workspaces").each(lambda name: store("workspaces").save(name, ContentFile(b"x")), names)
    assert store("workspaces").listing(folder).keys() == set(names)


def test_a_save_that_fails_leaves_the_earlier_file(name):
    class Failing(ContentFile):
        def read(self, size=-1):
            raise OSError(errno.ENOSPC, "No space left on device")

    store().save(name, ContentFile(b"whole"))
    with pytest.raises(OSError, match="No space"):
        store().save(name, Failing(b"half"))
    assert list(store().listing(name.rpartition("/")[0])) == [name]
    assert b"".join(store().chunks(name)) == b"whole"


def test_a_replaced_file_of_the_import_folder_is_read_anew(name):
    for content in (b"first", b"other"):
        store("imports").save(name, ContentFile(content))
        assert store("imports").local_path(name).read_bytes() == content


def test_copies_give_way_oldest_first_but_not_while_in_use(settings, tmp_path):
    settings.COPIES_FOLDER, settings.COPIES_BYTES = tmp_path, 25
    for folder, used in (("oldest", 1), ("old", 2), ("in use", None), ("in use too", None)):
        small.write(tmp_path / folder, {"copy": "8 bytes."})
        os.utime(tmp_path / folder / "copy", used and (used, used))
    disk_space.trim_copies()
    assert {path.name for path in tmp_path.iterdir()} == {"old", "in use", "in use too"}
    settings.COPIES_BYTES = 1
    disk_space.trim_copies()
    assert {path.name for path in tmp_path.iterdir()} == {"in use", "in use too"}


def test_the_sites_own_files_name_their_format_and_a_later_one_is_refused(upload):
    evaluation = Evaluation.objects.get(submission=upload(small.POOR)["id"])
    files = (evaluation.curves, evaluation.submission.parsed)
    assert [file.name.split(".")[-2] for file in files] == ["v2", "v1"]
    later = evaluation.curves.name.replace(".v2.", ".v3.")
    store().save(later, ContentFile(b"something else"))
    with pytest.raises(NewerFormatError):
        read_curve(later, 0, 100)
