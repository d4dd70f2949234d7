import os

# Before anything is imported: no test may ask a cloud's metadata address for credentials.
os.environ.update(NO_GCE_CHECK="true", AWS_EC2_METADATA_DISABLED="true", TF_CPP_MIN_LOG_LEVEL="3")

import grpc._server
import pytest

from etv_beam import Reader
from tests.drawing import NOTE, draw


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Beam's local runners would listen on every interface."""
    listen = grpc._server._Server.add_insecure_port
    monkeypatch.setattr(
        grpc._server._Server,
        "add_insecure_port",
        lambda server, address: listen(server, address.replace("[::]", "localhost")),
    )


@pytest.fixture(scope="session")
def reader():
    return Reader()


@pytest.fixture
def note(tmp_path):
    path = tmp_path / "note.png"
    draw(NOTE).save(path)
    return path
