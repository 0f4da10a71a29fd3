"""Downloads are retried, and end whole or not at all."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from cflp_graph.io.download import DownloadError, Pinned, download

WHOLE = hashlib.sha256(b"whole").hexdigest()


def test_a_broken_transfer_is_tried_again(tmp_path):
    bodies = [b"who", b"whole"]

    class Flaky(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", "5")
            self.end_headers()
            self.wfile.write(bodies.pop(0))

    with HTTPServer(("127.0.0.1", 0), Flaky) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            download([Pinned(f"http://127.0.0.1:{server.server_port}/a", WHOLE, tmp_path / "a")], "Fetching")
        finally:
            server.shutdown()
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"a": b"whole"}


def test_a_copy_in_a_folder_is_verified(tmp_path):
    file = Pinned(tmp_path / "a", WHOLE, tmp_path / "lib" / "a")
    with pytest.raises(DownloadError, match="Could not fetch"):
        download([file], "Fetching")
    file.source.write_bytes(b"who")
    with pytest.raises(DownloadError, match="SHA-256"):
        download([file], "Fetching")
    assert not list(file.target.parent.iterdir())
    file.source.write_bytes(b"whole")
    download([file], "Fetching")
    assert file.target.read_bytes() == b"whole"


def test_an_unusable_temporary_folder_is_a_download_error(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    (tmp_path / "source").touch()
    with pytest.raises(DownloadError, match="Could not fetch"):
        download([Pinned(source=tmp_path / "source", sha256="0" * 64, target=tmp_path / "target")], "Fetching")
