import pytest

pytest.importorskip("torch")

import torch

from assessment.scoring.errors import InputError
from predictors import neural
from predictors.neural import hardware
from predictors.neural.networks.tale import Tale
from tests.predictors.support import run


@pytest.fixture
def room_for(monkeypatch):
    """TALE runs out of memory, as on a GPU, with more proteins at once than this."""
    forward = Tale.forward

    def limit(proteins):
        def limited(self, residues):
            if len(residues) > proteins:
                raise torch.OutOfMemoryError
            return forward(self, residues)

        monkeypatch.setattr(Tale, "forward", limited)

    return limit


def test_a_batch_that_does_not_fit_is_learned_in_portions(motif_folder, tmp_path, room_for):
    _, whole = run("tale", motif_folder, tmp_path / "a", settings={"epochs": 1})
    room_for(5)
    _, in_portions = run("tale", motif_folder, tmp_path / "b", settings={"epochs": 1})
    assert in_portions == pytest.approx(whole, abs=1e-3)


def test_a_gpu_too_full_for_one_protein_is_explained(motif_folder, tmp_path, room_for):
    room_for(0)
    with pytest.raises(MemoryError, match="too little free memory"), neural.recognising_full_gpu():
        run("tale", motif_folder, tmp_path)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_required_gpu_is_never_replaced_by_the_cpu(motif_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("CAFA_REQUIRE_GPU", "1")
    hardware._has_usable_gpu.cache_clear()
    with pytest.raises(InputError, match="A GPU is required, but none can be used"):
        run("tale", motif_folder, tmp_path)
    assert not list(tmp_path.rglob("*.safetensors"))


def test_no_product_is_left_to_a_compiler():
    hardware.avoid_compiling()
    assert not torch.backends.python_native.triton.enabled
