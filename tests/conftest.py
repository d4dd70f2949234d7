import os

# Before anything is imported: no test may ask a cloud's metadata address for credentials.
os.environ.update(NO_GCE_CHECK="true", AWS_EC2_METADATA_DISABLED="true", TF_CPP_MIN_LOG_LEVEL="3")

import grpc._server
import pytest

from etv_beam import Reader
from tests.drawing import NOTE, draw, pdf, typed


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


@pytest.fixture
def folder(tmp_path):
    """A folder with two documents of one name, a bad file, and a file that is no document."""
    folder = tmp_path / "in [2027]"
    for name in ("a", "b"):
        (folder / name).mkdir(parents=True)
        (folder / name / "same.pdf").write_bytes(
            pdf(typed(f"First {name}"), typed(f"Second {name}"))
        )
    (folder / "bad.png").write_bytes(b"")
    (folder / "notes.txt").write_text("not a document")
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out [1]"
