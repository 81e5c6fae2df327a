"""A web server with the providers' layouts, whose downloads can be made to break."""

import gzip
import hashlib
import io
import os
import re
import tarfile
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from tests import releases

NAMES = ("GO", "GO_ARCHIVE", "GOA", "UNIPROT", "NCBI")


def tarred(files):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        providers, path = self.server.providers, self.translate_path(self.path)
        if not os.path.isfile(path):  # noqa: PTH113
            return super().do_GET()
        with open(path, "rb") as file:  # noqa: PTH123
            content = file.read()
        tag, start = f'"{hashlib.sha256(content).hexdigest()}"', 0
        if self.headers["If-Range"] == tag:
            start = int(re.search(r"\d+", self.headers["Range"])[0])
        providers.starts.append((self.path, start))
        self.send_response(206 if start else 200)
        self.send_header("ETag", tag)
        self.send_header("Content-Length", len(content) - start)
        self.end_headers()
        if self.path.endswith(".gaf.gz") and providers.breaks:
            self.wfile.write(content[start : len(content) // 2])
            return providers.breaks.pop()()
        return self.wfile.write(content[start:])

    def log_message(self, *arguments):
        pass


class Providers:
    def __init__(self, root, url):
        self.root, self.starts = root, []
        self.breaks = []  # each is called in the middle of one download of annotations
        self.variables = {f"CAFA_SOURCE_{name}": f"{url}/{name}" for name in NAMES}
        dump = {
            "nodes.dmp": b"9606\t|\t2759\t|\n",
            "names.dmp": b"9606\t|\tMan\t|\t\t|\tscientific name\t|\n",
        }
        self.put("NCBI/taxdump.tar.gz", tarred(dump))
        self.sequences(releases.FILES["sequences.fasta"])

    def put(self, name, content, day=None):
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if day:
            os.utime(path, (datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp(),) * 2)

    def sequences(self, text):
        path = "UNIPROT/current_release/knowledgebase/complete/uniprot_sprot.fasta.gz"
        self.put(path, gzip.compress(text.encode()))

    def release(self, day, gaf, names=("goa_human", "HUMAN-uniprot"), ontology=releases.ONTOLOGY):
        """GO's, in the layout of its day. It becomes the current one."""
        name = f"gaf/{names[1]}" if str(day) >= "2026-06" else names[0]
        packed = gaf if isinstance(gaf, bytes) else gzip.compress(gaf.encode(), 0)
        self.put(f"GO_ARCHIVE/{day}/annotations/{name}.gaf.gz", packed)
        self.put(f"GO_ARCHIVE/{day}/ontology/go-basic.obo", ontology.encode())
        self.put("GO/metadata/release-date.json", f'{{"date": "{day}"}}'.encode())


@contextmanager
def serving(root):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        server.providers = Providers(root, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=partial(server.serve_forever, 0.02), daemon=True).start()
        yield server.providers
        server.shutdown()
