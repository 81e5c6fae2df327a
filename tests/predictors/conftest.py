import shutil

import pytest

from predictors import neural
from predictors.alignment import diamond as aligner
from tests.conftest import require
from tests.predictors.synthetic import write_challenge, write_language_model


@pytest.fixture(scope="session")
def diamond():
    require(not aligner.missing(), "the diamond program")


@pytest.fixture(scope="session")
def motif_folder(tmp_path_factory):
    """Shared between tests, so change only `motif_copy`."""
    return write_challenge(tmp_path_factory.mktemp("motifs"), 160, 20, 13, lengths=(60, 90))


@pytest.fixture
def motif_copy(motif_folder, tmp_path):
    return shutil.copytree(motif_folder, tmp_path / "challenge")


@pytest.fixture(scope="session")
def language_model(torch, tmp_path_factory):
    require(not neural.missing("transformers"), "transformers")
    return write_language_model(tmp_path_factory.mktemp("esm"))


@pytest.fixture
def model_copy(language_model, tmp_path):
    return shutil.copytree(language_model, tmp_path / "model")
