import json
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

pytest.importorskip("torch")
pytest.importorskip("transformers")

import torch
from huggingface_hub import constants, hf_hub_download

from assessment.scoring.errors import InputError
from predictors.esm import pretrained
from predictors.esm.pretrained import Pretrained


def load(name):
    return Pretrained.find(str(name)).load()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model_type": "nonesuch"}, "no model that `transformers` knows"),
        ({"hidden_size": "24"}, "no model that `transformers` knows"),
        ({"num_attention_heads": 0}, "no model that `transformers` knows"),
        ({"model_type": "bert"}, "do not fit its config.json"),
        ({"num_hidden_layers": 3}, "do not fit its config.json"),
        ({"hidden_size": 32}, "do not fit its config.json"),
    ],
)
def test_a_model_that_cannot_work_is_refused(model_copy, changes, message):
    config = model_copy / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))
    with pytest.raises(InputError, match=message):
        load(model_copy)


def test_a_model_cannot_name_code_to_run(model_copy):
    config = model_copy / "config.json"
    named = {
        "attn_implementation": "someone/kernel",
        "_attn_implementation": "someone/kernel",
        "auto_map": {"AutoModel": "own.Model", "AutoConfig": "own.Config"},
    }
    config.write_text(json.dumps(json.loads(config.read_text()) | named))
    (model_copy / "own.py").write_text("raise SystemExit")
    assert load(model_copy).config._attn_implementation == "sdpa"


def test_pickled_weights_are_never_opened(model_copy, tmp_path):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "opened",)

    torch.save(Marker(), weights := model_copy / "model.safetensors")
    with pytest.raises(InputError, match="are damaged"):
        load(model_copy)
    weights.rename(model_copy / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"has no model\.safetensors"):
        load(model_copy)
    assert not (tmp_path / "opened").exists()


def test_a_folder_that_is_absent_or_empty_is_explained(tmp_path):
    with pytest.raises(InputError, match="neither a folder nor"):
        load(tmp_path / "absent")
    with pytest.raises(InputError, match=r"has no config\.json"):
        load(tmp_path)


def test_without_a_network_it_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(InputError, match="set language_model to a folder"):
        load("facebook/esm2_t6_8M_UR50D")


@pytest.mark.parametrize(
    ("status", "code", "message"),
    [
        (404, "RepoNotFound", "neither a folder nor a public model"),
        (404, "EntryNotFound", "has no config.json"),
        (403, "", "refuses that name"),
        (200, "", "The download failed"),
    ],
)
def test_the_hubs_refusals_are_explained(monkeypatch, tmp_path, status, code, message):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(status)
            self.send_header("X-Error-Code", code)
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", "a" * 40)
            self.send_header("Content-Length", "100")
            self.end_headers()

        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"cut short")

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        endpoint = f"http://127.0.0.1:{hub.server_port}"
        download = partial(hf_hub_download, endpoint=endpoint, cache_dir=tmp_path)
        monkeypatch.setattr(pretrained, "hf_hub_download", download)
        with pytest.raises(InputError, match=message):
            load("someone/something")
        hub.shutdown()
