"""As much of the Hugging Face Hub as pushing and loading need, on loopback."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, body, status=200, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def do_POST(self):
        body, repos = self.rfile.read(int(self.headers["Content-Length"])), self.server.repos
        if self.path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked['organization']}/{asked['name']}"
            private = asked.get("private") or asked.get("visibility") == "private"
            repos.setdefault(name, {"private": private, "files": {}})
            return self.reply({"url": f"{self.server.url}/{name}"})
        if "/preupload/" in self.path:
            files = json.loads(body)["files"]
            return self.reply(
                {"files": [{"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in files]}
            )
        if found := re.match("/api/models/(.+)/commit/", self.path):
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    repos[found[1]]["files"][line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            commit = _commit(repos[found[1]])
            return self.reply({"commitUrl": f"{self.server.url}/{found[1]}/commit/{commit}", "commitOid": commit})
        return self.reply({})

    def do_GET(self):
        path, repos = unquote(urlsplit(self.path).path), self.server.repos
        found = re.match("/(?:api/models/)?([^/]+/[^/]+)(?:/(resolve|revision|tree)/[^/]+/?(.*))?$", path)
        repo = found and repos.get(found[1])
        if repo and found[2] == "resolve" and found[3] in repo["files"]:
            data = repo["files"][found[3]]
            return self.reply(data, ETag=hashlib.sha1(data).hexdigest(), X_Repo_Commit=_commit(repo))
        if repo and found[2] == "tree" and not found[3]:
            return self.reply(
                [{"type": "file", "path": name, "size": len(data), "oid": "0"} for name, data in repo["files"].items()]
            )
        if repo and found[2] in (None, "revision"):
            siblings = [{"rfilename": name} for name in repo["files"]]
            return self.reply(
                {"id": found[1], "sha": _commit(repo), "tags": [], "private": repo["private"], "siblings": siblings}
            )
        return self.reply({}, 404, X_Error_Code="EntryNotFound")

    do_HEAD = do_GET


def _commit(repo):
    return hashlib.sha1(b"".join(repo["files"].values())).hexdigest()


@contextmanager
def stand_in_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.repos, server.url = {}, f"http://127.0.0.1:{server.server_port}"
        server.env = {
            "HF_ENDPOINT": server.url,
            "HF_TOKEN": "hf_test",
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_XET": "1",
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
