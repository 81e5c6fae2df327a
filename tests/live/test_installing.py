"""As a user installs it: from a git URL, by way of a wheel, far from the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests import small
from tests.live.servers import Site

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_clean_environment_scores_and_serves_without_torch(tmp_path, folder, monkeypatch):
    source, environment = tmp_path / "source", tmp_path / "environment"
    for name in ("assessment", "cafa_site", "predictors", "templates"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    git = ("git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.org")
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "The working tree"]):
        run(*git, *step)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, f"git+file://{source}")
    shutil.rmtree(source)
    uv = (sys.executable, "-m", "uv")  # pip would take a minute longer
    run(*uv, "venv", "--python", sys.executable, environment)
    run(*uv, "pip", "install", "--python", environment, *tmp_path.glob("*.whl"))
    assert not [
        *environment.glob("lib/*/site-packages/torch"),
        *environment.glob("lib/*/*/templates"),
    ]

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    site = Site(tmp_path / "home", [environment / "bin" / "cafa"])
    (tmp_path / "poor.tsv").write_text(small.POOR)
    [mfo, *_] = json.loads(site.cafa("score", folder, "poor.tsv", "--knowledge", "NK", "--json"))
    assert mfo["fmax"] == pytest.approx(small.POOR_FMAX)
    with site.serving("--demo"):
        assert "Naive" in site.rows("demo")
        for path in ("challenges/demo/", "accounts/login/", "api/v1/docs/", "admin/"):
            page = requests.get(f"{site.url}/{path}")
            assert page.ok
            links = [part.partition('"')[0] for part in page.text.split('"/static/')[1:]]
            assert links
            assert all(requests.head(f"{site.url}/static/{link}").ok for link in links)
