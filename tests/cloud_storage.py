"""A stand-in for Cloud Storage, and for BigQuery's look-ups, on loopback."""

import base64
import email
import json
import re
import threading
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime
from urllib.parse import parse_qsl, unquote, urlsplit

import google.auth
import google_crc32c
import pytest
from google.auth.credentials import AnonymousCredentials
from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server


class CloudStorage:
    """It has one bucket, `gs://b`."""

    def __init__(self):
        self.objects, self.requests, self._uploads = {}, [], {}
        self.statuses = {}
        """Errors to answer with, by a regular expression for `METHOD URL`."""
        self.datasets = {}
        """For each, the number of rows in each table."""

    def put(self, name, data, /, **metadata):
        checksum = google_crc32c.value(data).to_bytes(4, "big")
        now = datetime.now(UTC)
        self.objects[name] = (
            data,
            metadata
            | {
                "bucket": "b",
                "name": name,
                "size": str(len(data)),
                "crc32c": base64.b64encode(checksum).decode(),
                "updated": now.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
            },
        )
        return self.objects[name][1]

    def contents(self, prefix):
        return {name: data for name, (data, _) in self.objects.items() if name.startswith(prefix)}

    def records(self, prefix):
        found = self.contents(prefix)
        lines = b"".join(found[name] for name in found if name.endswith(".jsonl")).splitlines()
        return sorted(map(json.loads, lines), key=lambda row: (row["source"], row["page"] or 0))

    def __call__(self, environ, start_response):
        request = Request(environ)
        answer = self._batch if request.path.startswith("/batch") else self._single
        return answer(request)(environ, start_response)

    def _single(self, request):
        return self._answer(request.method, request.environ["RAW_URI"], request)

    def _batch(self, request):
        head = f"Content-Type: {request.content_type}\n\n".encode()
        body = ""
        for part in email.message_from_bytes(head + request.get_data()).get_payload():
            answer = self._answer(*part.get_payload().split()[:2], request)
            body += "--part\nContent-Type: application/http\nContent-ID: <response>\n\n"
            body += f"HTTP/1.1 {answer.status}\nContent-Type: application/json\n\n"
            body += f"{answer.get_data(as_text=True)}\n"
        return Response(f"{body}--part--\n", content_type="multipart/mixed; boundary=part")

    def _answer(self, method, url, request):
        self.requests.append(line := f"{method} {unquote(url)}")
        for pattern, status in self.statuses.items():
            if re.search(pattern, line):
                return _error(status)
        path, query = urlsplit(url).path, dict(parse_qsl(urlsplit(url).query))
        if found := re.search("/datasets/([^/]+)(?:/tables/(.+))?", path):
            return self._look_up(*found.groups())
        if path in self._uploads:
            metadata = self._uploads.pop(path)
            return _json(self.put(metadata.pop("name"), request.get_data(), **metadata))
        found = re.search("/b/([^/]+)(/o)?(?:/([^/]+))?(?:/copyTo/b/b/o/(.+))?$", path)
        bucket, has_objects, name, target = (part and unquote(part) for part in found.groups())
        if bucket != "b":
            return _error(404)
        if not has_objects:
            return _json({"name": "b"})
        if path.startswith("/upload"):
            kind = request.headers["X-Upload-Content-Type"]
            self._uploads[address := f"/{uuid.uuid4()}"] = request.json | {"contentType": kind}
            return Response(headers={"Location": request.host_url + address[1:]})
        if name is None:
            listed = sorted(self.objects.copy().items())
            return _json(
                {"items": [o[1] for n, o in listed if n.startswith(query.get("prefix", ""))]}
            )
        if name not in self.objects:
            return _error(404)
        data, metadata = self.objects[name]
        if target:
            return _json(self.put(target, data, **metadata))
        if method == "DELETE":
            del self.objects[name]
            return Response(status=204)
        return _download(data, request) if query.get("alt") == "media" else _json(metadata)

    def _look_up(self, dataset, table):
        if dataset not in self.datasets or (table and table not in self.datasets[dataset]):
            return _error(404)
        names = {"projectId": "example", "datasetId": dataset}
        if not table:
            return _json({"datasetReference": names})
        rows = self.datasets[dataset][table]
        return _json({"tableReference": names | {"tableId": table}, "numRows": str(rows)})


def _download(data, request):
    start, stop = request.range.ranges[0] if request.range else (0, None)
    if start and start >= len(data):
        return _error(416)
    return Response(data[start:stop], 206 if request.range else 200)


def _json(value, status=200):
    return Response(json.dumps(value), status, content_type="application/json")


def _error(status):
    return _json({"error": {"code": status, "message": f"the stand-in says {status}"}}, status)


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


@contextmanager
def serving():
    """While it lasts, Google's clients go to the stand-in, and look for no credentials."""
    store = CloudStorage()
    server = make_server("127.0.0.1", 0, store, threaded=True, request_handler=_Quiet)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with pytest.MonkeyPatch.context() as patch:
        for name in ("STORAGE_EMULATOR_HOST", "BIGQUERY_EMULATOR_HOST"):
            patch.setenv(name, f"http://127.0.0.1:{server.port}")
        patch.setattr(google.auth, "default", lambda *_, **__: (AnonymousCredentials(), "example"))
        patch.setattr("apache_beam.internal.gcp.auth.get_service_credentials", lambda _: None)
        try:
            yield store
        finally:
            server.shutdown()
