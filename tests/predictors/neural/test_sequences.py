import string

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from predictors.neural import inference
from predictors.neural.hardware import Hardware
from predictors.neural.inputs import Residues
from predictors.neural.sequences import ALPHABET_SIZE, PADDING, encode, shuffled_batches, windows


def test_every_letter_has_a_code_other_than_padding():
    (codes,) = encode([string.ascii_uppercase])
    assert set(codes) == set(range(ALPHABET_SIZE)) - {PADDING}
    assert np.array_equal(*encode(["UOBZJ", "CKDEL"]))


@pytest.mark.parametrize(("size", "count"), [(1, 1), (1000, 1), (1001, 2), (2000, 2), (35213, 36)])
def test_the_fewest_windows_cover_every_residue(size, count):
    pieces = windows(np.arange(size), 1000)
    assert [len(piece) for piece in pieces] == [min(size, 1000)] * count
    assert set(np.concatenate(pieces)) == set(range(size))


def test_an_epoch_shows_every_protein_once_with_little_padding():
    random = np.random.default_rng(0)
    sequences = [np.arange(size) for size in random.integers(20, 1500, 3001)]
    batches = shuffled_batches(sequences, 1000, 32, random)
    assert sorted(np.concatenate([members for members, _ in batches])) == list(range(3001))
    crops = [crop for _, batch in batches for crop in batch]
    assert sum(map(len, crops)) == sum(min(len(sequence), 1000) for sequence in sequences)
    starts = np.array([crop[0] for crop in crops if len(crop) == 1000])
    assert starts.max() > 400 and (starts == 0).mean() > 0.25
    cells = sum(len(batch) * max(map(len, batch)) for _, batch in batches)
    assert cells < 1.05 * sum(map(len, crops))


class ShareOf(torch.nn.Module):
    def __init__(self, residue):
        super().__init__()
        self.code = int(encode([residue])[0][0])

    def forward(self, residues):
        shares = (residues == self.code).sum(1) / (residues != PADDING).sum(1)
        return shares.logit()[:, None]


def test_a_score_is_the_mean_over_windows_and_networks(monkeypatch):
    monkeypatch.setattr(inference, "PROTEINS_PER_PIECE", 2)
    sequences = encode(["AW", "WWWWWWWWAAAC", "C", "WWW", "ACWWAAAA"])
    pieces = inference.scores_in_pieces(
        [ShareOf("A"), ShareOf("C")], Residues(sequences, 4), Hardware(torch.device("cpu"))
    )
    scores = torch.cat([scores for _, scores in pieces])[:, 0]
    assert scores.tolist() == pytest.approx([1 / 4, 1 / 6, 1 / 2, 0, 3 / 8])
