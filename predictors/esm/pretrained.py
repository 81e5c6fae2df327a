"""Find a protein language model, in a folder or on Hugging Face, and load it with `transformers`.

Weights are read from safetensors files alone, and no code from the model is run.
"""

import hashlib
import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import (
    HfHubHTTPError,
    HFValidationError,
    LocalEntryNotFoundError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
)
from transformers import AutoConfig, AutoModel, AutoModelForTextEncoding
from transformers.utils import logging

from assessment.scoring.errors import InputError
from predictors.core.workspace import fingerprint

# With the weights, these tell one model from another. Saved heads and embeddings go by them.
_IDENTITY = (
    *("vocab_size", "hidden_size", "intermediate_size", "num_hidden_layers"),
    *("num_attention_heads", "layer_norm_eps", "token_dropout"),
)
_UNUSED_PARTS = ("pooler.", "contact_head.")


@dataclass(frozen=True)
class Pretrained:
    name: str
    config: Any
    weights: list[Path]

    @classmethod
    def find(cls, name: str) -> "Pretrained":
        """A folder of that name, or else the model of that name, downloaded once."""
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        config = _config(name, _file(name, "config.json"))
        # A saved model names its folder, and may be applied from anywhere.
        return cls(str(_folder(name) or name), config, _weights(name))

    @property
    def size(self) -> int:
        return int(self.config.hidden_size)

    @property
    def layers(self) -> int:
        return int(self.config.num_hidden_layers)

    @cached_property
    def key(self) -> str:
        """The same for the same model, whatever it is called."""
        identity = {name: getattr(self.config, name, None) for name in _IDENTITY}
        return fingerprint(identity, *map(_checksum, self.weights))

    def load(self) -> Any:
        """The encoder."""
        kind: Any = AutoModelForTextEncoding if self.config.model_type == "t5" else AutoModel
        try:
            model, found = kind.from_pretrained(
                self.weights[0].parent,
                dtype=torch.float32,
                attn_implementation=None,  # or config.json could name code to download
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
            fits = all(key.startswith(_UNUSED_PARTS) for key in found["missing_keys"])
        except MemoryError:
            raise
        except Exception:  # each architecture fails in ways of its own
            fits = False
        if not fits:
            raise InputError(
                f"The weights of {self.name} are damaged, or do not fit its config.json. "
                "Get the model again."
            )
        return model.requires_grad_(False)


def _folder(name: str) -> Path | None:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib's raises for an unknown user)
    return path.resolve() if path.is_dir() else None


def _file(name: str, file: str) -> Path:
    lacking = f"{name} has no {file}. A language model needs config.json and model.safetensors."
    if folder := _folder(name):
        if not (folder / file).is_file():
            raise InputError(lacking)
        return folder / file
    try:
        return Path(hf_hub_download(name, file))
    except RemoteEntryNotFoundError:
        raise InputError(lacking) from None
    except (HFValidationError, RepositoryNotFoundError):
        reason = "It is neither a folder nor a public model on Hugging Face."
    except (LocalEntryNotFoundError, HfHubHTTPError):
        reason = (
            "It is not a folder, and Hugging Face cannot be reached or refuses that name. Without "
            "a network, set language_model to a folder with config.json and model.safetensors."
        )
    except Exception as error:  # a full disk, or any of the HTTP client's many errors
        reason = f"The download failed ({error}). Try again."
    raise InputError(f"Cannot get the language model {name!r}. {reason}")


def _weights(name: str) -> list[Path]:
    """One file, or the shards that an index lists."""
    try:
        return [_file(name, "model.safetensors")]
    except InputError as error:
        try:
            index = json.loads(_file(name, "model.safetensors.index.json").read_bytes())
            shards = sorted(set(index["weight_map"].values()))
        except (InputError, ValueError, KeyError):
            raise error from None
    return [_file(name, shard) for shard in shards]


def _config(name: str, path: Path) -> Any:
    try:
        config = AutoConfig.from_pretrained(path, trust_remote_code=False)
        if min(config.hidden_size, config.num_hidden_layers, config.num_attention_heads) > 0:
            return config
    except Exception:  # each architecture checks its settings in ways of its own
        pass
    raise InputError(
        f"{name} is no model that `transformers` knows, going by its config.json. Choose another."
    )


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
