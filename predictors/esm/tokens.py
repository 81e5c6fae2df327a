"""Residues as a language model's tokens. Each residue must be one token."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoTokenizer
from transformers.models.esm.configuration_esm import get_default_vocab_list

from assessment.scoring.errors import InputError
from predictors.esm.pretrained import Pretrained
from predictors.neural.sequences import AMINO_ACIDS, PADDING

_LETTERS = (*AMINO_ACIDS, "X")  # in the order of their codes, which follow PADDING


@dataclass(frozen=True)
class Tokens:
    by_code: list[int]
    before: list[int]  # a sequence, such as <cls>
    after: list[int]

    @classmethod
    def of(cls, pretrained: Pretrained) -> "Tokens":
        usual = get_default_vocab_list()
        if (pretrained.config.model_type, pretrained.config.vocab_size) == ("esm", len(usual)):
            # They all share one alphabet, so their folders need no tokenizer.
            by_code = [usual.index(token) for token in ("<pad>", *_LETTERS)]
            return cls(by_code, [usual.index("<cls>")], [usual.index("<eos>")])
        try:
            tokenizer: Any = AutoTokenizer.from_pretrained(pretrained.name, trust_remote_code=False)
            letters = [
                token for (token,) in tokenizer(_LETTERS, add_special_tokens=False).input_ids
            ]
            is_usable = len(set(letters)) == len(letters)
        except Exception:  # each kind of tokenizer fails in ways of its own
            is_usable = False
        if not is_usable:
            raise InputError(
                f"{pretrained.name} has no tokenizer that gives each amino acid a token of its "
                "own. Choose a protein language model, and keep its tokenizer's files beside it."
            )
        whole = tokenizer(_LETTERS[0]).input_ids
        place = whole.index(letters[0])
        return cls([tokenizer.pad_token_id or 0, *letters], whole[:place], whole[place + 1 :])

    def inputs(self, residues: Tensor) -> dict[str, Tensor]:
        """A model's arguments for a padded batch."""
        start, added = len(self.before), len(self.before) + len(self.after)
        tokens = residues.new_tensor(self.by_code)[residues]
        tokens = functional.pad(tokens, (start, len(self.after)), value=self.by_code[PADDING])
        tokens[:, :start] = tokens.new_tensor(self.before)
        lengths = (residues != PADDING).sum(dim=1, keepdim=True)
        for offset, token in enumerate(self.after):
            tokens.scatter_(1, start + lengths + offset, token)
        is_real = torch.arange(tokens.shape[1], device=tokens.device) < lengths + added
        return {"input_ids": tokens, "attention_mask": is_real}
