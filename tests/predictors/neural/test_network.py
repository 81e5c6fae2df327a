import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from benchmarks.tale import literal_copy
from predictors.neural.networks.tale import TaleSettings
from predictors.neural.sequences import encode, padded
from predictors.neural.training import Loss
from predictors.neural.vocabulary import Vocabulary

# 3 has two parents, whose shared ancestor must count once.
VOCABULARY = Vocabulary(list("ABCDE"), [[], [0], [0], [1, 2], [3]], [10, 8, 6, 4, 2])
SEQUENCES = encode(["MKVLAAGIVGLCWHHPQRSTDENYF" * 2, "MKVLAAGIVGLCW", "ACD", "W"])


def network(**changes):
    torch.manual_seed(0)
    settings = TaleSettings(length=64, layers=2, dropout=0.0, inner_dropout=0.0, dense_size=16)
    settings = settings.changed(changes)
    return settings.network(VOCABULARY).double()


@pytest.mark.parametrize(
    "changes", [{}, {"filter_width": 3, "filters": 2}, {"filter_width": 1}, {"embedded_terms": 3}]
)
def test_fused_form_equals_the_literal_one_in_logits_and_gradients(changes):
    fused = network(**changes)
    literal = literal_copy(fused)
    labels = torch.rand(len(SEQUENCES), len(VOCABULARY)) < 0.5
    # With only this kernel allowed, PyTorch raises where it would have built M after all.
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        ours = fused(padded(SEQUENCES))
    with sdpa_kernel(SDPBackend.MATH):
        theirs = literal(padded(SEQUENCES))
    torch.testing.assert_close(ours, theirs, rtol=1e-9, atol=1e-11)

    for logits in (ours, theirs):
        (logits * labels).sum().backward()
    for (name, one), other in zip(fused.named_parameters(), literal.parameters(), strict=True):
        assert one.grad.abs().max() > 1e-9, name
        torch.testing.assert_close(one.grad, other.grad, rtol=1e-8, atol=1e-11)


@pytest.mark.parametrize("label_embedding", [True, False])
def test_padding_changes_nothing(label_embedding):
    tale = network(label_embedding=label_embedding)
    alone = torch.cat([tale(padded([sequence])) for sequence in SEQUENCES])
    torch.testing.assert_close(tale(padded(SEQUENCES)), alone)


def test_a_term_is_embedded_as_the_sum_of_itself_and_its_ancestors():
    labels = network().labels
    lineage = [[1, 0, 0, 0, 0], [1, 1, 0, 0, 0], [1, 0, 1, 0, 0], [1, 1, 1, 1, 0], [1, 1, 1, 1, 1]]
    torch.testing.assert_close(
        labels.vectors(labels.lineages, labels.lineage_starts),
        torch.tensor(lineage).double() @ labels.vectors.weight,
    )


def test_without_label_embedding_residues_are_pooled_by_their_mean():
    tale, seen = network(label_embedding=False), {}
    tale.norm.register_forward_hook(lambda module, given, out: seen.update(encoded=out))
    tale.dense.register_forward_hook(lambda module, given, out: seen.update(pooled=given[0]))
    tale(padded(SEQUENCES))
    torch.testing.assert_close(seen["pooled"][2], seen["encoded"][2, :3].mean(0))


def test_embeddings_are_scaled_by_the_root_of_their_size():
    tale, seen, residues = network(), {}, padded(SEQUENCES)
    tale.dropout.register_forward_hook(lambda module, given, out: seen.update(embedded=out))
    tale(residues)
    torch.testing.assert_close(seen["embedded"], 8 * tale.embedding(residues) + tale.positions[:50])


def test_inner_dropout_acts_in_training_alone():
    tale, residues = network(inner_dropout=0.1), padded(SEQUENCES)
    assert not tale(residues).equal(tale(residues))
    assert tale.eval()(residues).equal(network()(residues))


def test_order_of_residues_matters():
    forwards, backwards = network(label_embedding=False)(padded(encode(["ACDEF", "FEDCA"])))
    assert not torch.allclose(forwards, backwards)


def test_hierarchical_loss_is_the_mean_excess_of_children_over_parents():
    scores = torch.tensor([[0.5, 0.7, 0.2, 0.6, 0.1]])
    labels = torch.tensor([[True, True, False, False, False]])
    entropy = -np.log([0.5, 0.7, 0.8, 0.4, 0.9]).mean()
    excess = ((0.7 - 0.5) + (0.6 - 0.2)) / 5
    assert Loss(VOCABULARY, 0)(scores.logit(), labels) == pytest.approx(entropy)
    assert Loss(VOCABULARY, 10)(scores.logit(), labels) == pytest.approx(entropy + 10 * excess)
