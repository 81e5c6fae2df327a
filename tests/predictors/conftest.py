import shutil

import pytest

from predictors import alignment, neural
from tests.conftest import require
from tests.predictors.synthetic import write_challenge


@pytest.fixture(scope="session")
def diamond():
    require(not alignment.missing(), "the diamond program")


@pytest.fixture(scope="session")
def torch():
    require(not neural.missing(), "PyTorch")
    import torch

    return torch


@pytest.fixture(scope="session")
def motif_folder(tmp_path_factory):
    """Shared between tests, so change only `motif_copy`."""
    return write_challenge(tmp_path_factory.mktemp("motifs"), 160, 20, 13, lengths=(60, 90))


@pytest.fixture
def motif_copy(motif_folder, tmp_path):
    return shutil.copytree(motif_folder, tmp_path / "challenge")
