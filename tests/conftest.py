import json
import os
import shlex
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data is not beside this checkout")
    return folder


@pytest.fixture(scope="session", autouse=True)
def application(qapp):
    """A command that draws would otherwise leave an application behind in which no later test can have a window."""


@pytest.fixture(autouse=True)
def own_user_folder(tmp_path, monkeypatch):
    """No test reads or writes the real user's saved models and file places."""
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "user")


@pytest.fixture
def fit(capsys):
    """Runs `regapp fit`, and gives what it prints: parsed, if that is JSON."""
    from regapp.__main__ import main

    def run(line):
        assert main(["fit", *shlex.split(line)]) == 0, capsys.readouterr().err
        output = capsys.readouterr().out
        return json.loads(output) if "--json" in line else output

    return run
