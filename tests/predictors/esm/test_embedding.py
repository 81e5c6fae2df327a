import pytest

pytest.importorskip("torch")
pytest.importorskip("transformers")

import torch

from assessment.scoring.errors import InputError
from predictors.core import progress
from predictors.core.progress import Meter
from predictors.esm import cache
from predictors.esm.embedding import VIEWS, Embedder
from predictors.esm.pretrained import Pretrained
from predictors.neural.hardware import Hardware
from tests.predictors.support import Stop

CPU = Hardware(torch.device("cpu"))
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
SEQUENCES = ["M", UBIQUITIN, "ACDEFGHIKLMNPQRSTVWYX", UBIQUITIN[::-1] * 2]


def test_the_real_model_gives_what_a_plain_loop_does(language_model):
    from transformers import AutoTokenizer, EsmModel

    name = "facebook/esm2_t6_8M_UR50D"
    pretrained = Pretrained.find(name)
    model, tokenizer = EsmModel.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    expected = []
    for sequence in SEQUENCES:
        with torch.no_grad():
            out = model(**tokenizer(sequence, return_tensors="pt"), output_hidden_states=True)
            inner = [model.encoder.emb_layer_norm_after(out.hidden_states[n]) for n in (2, 4)]
        early, middle, last = (state[0, 1:-1] for state in (*inner, out.last_hidden_state))
        views = [early.mean(0), middle.mean(0), last.mean(0), last.amax(0), last[:32].mean(0)]
        expected.append(torch.stack(views))
    expected = torch.stack(expected)

    assert (Embedder(pretrained, CPU)(SEQUENCES) - expected).abs().max() < 2e-4
    rough = Embedder(pretrained, Hardware(CPU.device, torch.bfloat16))(SEQUENCES)
    assert torch.cosine_similarity(rough, expected, dim=-1).min() > 0.999


@pytest.mark.parametrize("kind", ["bert", "t5"])
def test_other_kinds_of_model_are_read_through_their_own_tokenizer(tmp_path, kind):
    from transformers import AutoConfig, AutoModelForTextEncoding, BertTokenizer

    words = ["[UNK]", "[CLS]", "[PAD]", "[SEP]", "[MASK]", *"XYWVTSRQPNMLKIHGFEDCA"]
    tokenizer = BertTokenizer({word: n for n, word in enumerate(words)}, do_lower_case=False)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    model = AutoModelForTextEncoding.from_config(AutoConfig.for_model(kind, vocab_size=26, **sizes))
    model.eval().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="no tokenizer that gives each amino acid a token"):
        Embedder(Pretrained.find(str(tmp_path)), CPU)
    tokenizer.save_pretrained(tmp_path)
    means = Embedder(Pretrained.find(str(tmp_path)), CPU)(SEQUENCES)[:, VIEWS.index("mean")]
    for sequence, mean in zip(SEQUENCES, means, strict=True):
        tokens = tokenizer(" ".join(sequence), return_tensors="pt").input_ids
        assert model(tokens).last_hidden_state[0, 1:-1].mean(0).allclose(mean, atol=1e-4)


def test_a_long_sequence_is_read_whole_in_equal_parts(language_model):
    parts = [(UBIQUITIN * 8)[:601], "W" * 600]
    whole, first, second = Embedder(Pretrained.find(str(language_model)), CPU)(
        ["".join(parts), *parts]
    )
    mean, maximum, terminus = (VIEWS.index(view) for view in ("mean", "maximum", "terminus"))
    assert whole[mean].allclose((601 * first[mean] + 600 * second[mean]) / 1201, atol=1e-5)
    assert whole[maximum].allclose(first[maximum].maximum(second[maximum]), atol=1e-5)
    assert whole[terminus].allclose(first[terminus], atol=1e-5)


class TestCache:
    @pytest.fixture(autouse=True)
    def watch(self, language_model, tmp_path, monkeypatch):
        self.model, self.workspace, self.embedded = language_model, tmp_path, []
        embed = Embedder.__call__

        def counted(embedder, sequences, advance):
            vectors = embed(embedder, sequences, advance)
            self.embedded += sequences
            return vectors

        monkeypatch.setattr(Embedder, "__call__", counted)
        monkeypatch.setattr(cache, "RESIDUES_PER_SHARD", 100)
        monkeypatch.setattr(progress, "SECONDS_BETWEEN_REPORTS", 0)

    def read(self, sequences, report=lambda progress: None):
        embeddings = cache.Embeddings(Pretrained.find(str(self.model)), CPU, self.workspace)
        embeddings.prepare(sequences, Meter.reporting_to(report))
        return embeddings.read(sequences).values

    def test_a_stopped_run_resumes_and_embeds_each_sequence_once(self):
        def stop(progress):
            if self.embedded:
                raise Stop

        with pytest.raises(Stop):
            self.read(SEQUENCES, stop)
        assert self.embedded == [SEQUENCES[-1]]
        vectors = self.read(SEQUENCES * 2)
        assert self.read([*SEQUENCES[::-1], "MKV"])[:4].equal(vectors[:4].flip(0))
        assert sorted(self.embedded) == sorted([*SEQUENCES, "MKV"])

    def test_a_damaged_shard_is_computed_again(self):
        vectors = self.read(SEQUENCES)
        shard = min(self.workspace.rglob("*.safetensors"))
        shard.write_bytes(shard.read_bytes()[:100])
        assert self.read(SEQUENCES).equal(vectors)
        assert len(SEQUENCES) < len(self.embedded) < 2 * len(SEQUENCES)

    def test_it_goes_by_a_models_content_and_not_its_name(self, model_copy):
        self.read(["MKV"])
        self.model = model_copy
        self.read(["MKV"])
        assert self.embedded == ["MKV"]
        config = model_copy / "config.json"
        config.write_text(config.read_text().replace('dropout": true', 'dropout": false'))
        self.read(["MKV"])
        assert self.embedded == ["MKV"] * 2
