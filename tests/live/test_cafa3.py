import pytest

from tests import published
from tests.live.servers import Site, eventually


def test_the_running_site_gives_the_reference_figures(shared_data, tmp_path):
    with Site(tmp_path).serving() as site:
        site.cafa("import", shared_data / "cafa3", "--slug", "cafa3")
        eventually(lambda: site.rows("cafa3").keys() == published.CAFA3_FMAX.keys())
        boards = [site.board("cafa3", aspect=a, knowledge=k) for a, k in published.BOARDS]
    assert [board["proteins"] for board in boards] == published.CAFA3_PROTEINS
    for method, expected in published.CAFA3_FMAX.items():
        found = [row["value"] for b in boards for row in b["results"] if row["method"] == method]
        assert found == pytest.approx(expected, abs=0.001)
