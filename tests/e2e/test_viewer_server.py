"""What the viewer's server and its export give out, and what they stand up to."""

import http.client
import json
import re
import socket
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from viewer_harness import PATIENCE, serving
from viewer_profiles import Frame, Stack, pprof

SECRET = "text that is not one of the user's sources"


@pytest.fixture(scope="module")
def project(shared_work):
    """A profile that names a file outside the project, in each way that a path can."""
    work = shared_work
    work.write("private/key.c", SECRET + "\n")
    work.write("project/main.c", "int main(void) { return 0; }\n")
    work.write("project/other.c", "void unwanted_function(void) { unwanted_text(); }\n")
    (work / "project/link.c").symlink_to(work / "private/key.c")
    paths = ["main.c", work / "private/key.c", "../private/key.c", "link.c",
             work / "project/../private/key.c"]
    stacks = [Stack([Frame("main", str(path), 1)], 1) for path in paths]
    stacks.append(Stack([Frame("unwanted_function", "other.c", 1)], 1))
    work.write("project/p.pb", pprof(stacks))
    return work


def serve(work, port=0, **more):
    return serving(["bprof", f"--serve={port}", "-i", "p.pb"],
                   **work.options(cwd="project", **more))


@pytest.fixture(scope="module")
def port(project):
    with serve(project) as url:
        yield urlsplit(url).port


def request(port, path="/", method="GET", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    connection.request(method, path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read(), response.headers


def send(port, data):
    """The reply to raw bytes, which is empty if the server just hangs up."""
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as client:
        try:
            client.sendall(data)
            client.shutdown(socket.SHUT_WR)
            return client.recv(100)
        except OSError:
            return b""


def test_listens_on_loopback_only(port):
    rows = [line.split() for table in Path("/proc/net").glob("tcp*")
            for line in table.read_text().splitlines()[1:]]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{port:04X}")]
    (loopback,) = struct.unpack("=I", socket.inet_aton("127.0.0.1"))
    assert listening == [f"{loopback:08X}:{port:04X}"]


@pytest.mark.parametrize("host, status", [
    ("localhost:9000", 200), ("LOCALHOST", 200), ("127.0.0.1:1", 200), ("[::1]:80", 200),
    ("example.org", 403), ("localhost.example.org", 403), ("localhost:80@example.org", 403),
    ("127.0.0.1.example.org", 403), ("notlocalhost", 403), ("", 403), ("localhost\xff", 403)])
def test_answers_only_to_local_names(port, host, status):
    for path in ("/", "/profile.json", "/stacks.bin"):
        assert request(port, path, Host=host)[0] == status


def test_refuses_a_request_with_no_host(port):
    assert b" 403 " in send(port, b"GET /profile.json HTTP/1.0\r\n\r\n")


def test_serves_only_your_sources_and_only_by_id(port):
    description = request(port, "/profile.json")[1].decode()
    files = json.loads(description)["files"]
    sources = {Path(file["path"]).name: file["resource"] for file in files if file["resource"]}
    assert set(sources) == {"main.c", "other.c"} and len(files) > 2
    text = json.loads(request(port, "/" + sources["main.c"])[1])["text"]
    assert text == "int main(void) { return 0; }\n"
    assert SECRET not in description
    for path in ("/main.c", "/p.pb", "/source/main.c", "/source/-1", "/source/1",
                 "/source/../../private/key.c", "/%2e%2e/private/key.c", "/source/"):
        assert request(port, path)[0] == 404, path


def test_export_embeds_only_your_sources_and_nothing_filtered_out(project):
    def export(*options):
        return project.bprof("--export=html", *options, "-i", "p.pb", cwd="project").stdout
    whole, filtered = export(), export("--ignore=unwanted")
    assert "int main(void)" in whole and "unwanted_text" in whole and SECRET not in whole
    assert "int main(void)" in filtered and "unwanted" not in filtered
    assert SECRET in export("-d", "../private")


def test_both_forms_have_a_strict_policy(project, port):
    _, served, headers = request(port)
    exported = project.bprof("--export=html", "-i", "p.pb", cwd="project").stdout
    in_pages = [re.search('"Content-Security-Policy" content="([^"]*)"', page)[1]
                for page in (served.decode(), exported)]
    for policy in (headers["Content-Security-Policy"], *in_pages):
        rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
        assert rules["default-src"] == rules["base-uri"] == rules["form-action"] == "'none'"
        for kind in ("script-src", "style-src"):
            assert re.fullmatch("'sha256-[^ ]+'", rules[kind])
    assert "connect-src" not in in_pages[1]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_only_reads(port):
    assert request(port, method="HEAD")[:2] == (200, b"")
    assert [request(port, method=method)[0] for method in ("POST", "PUT", "DELETE")] == [405] * 3


@pytest.mark.parametrize("data", [
    b"", b"\r\n\r\n", b"GET", bytes(range(256)) * 20, b"GET / HTTP/9.9\r\nHost: localhost\r\n\r\n",
    b"GET /" + b"a" * 200_000 + b" HTTP/1.1\r\nHost: localhost\r\n\r\n",
    b"GET /%%%zz\xff HTTP/1.1\r\nHost: localhost\r\n\r\n",
    b"GET / HTTP/1.1\r\n" + b"Name: value\r\n" * 20_000,
    b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: -5\r\n\r\n",
    b"POST / HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
], ids=lambda data: repr(data[:20]))
def test_outlives_a_malformed_request(port, data):
    assert b" 200 " not in send(port, data)
    assert request(port)[0] == 200


def test_serves_fifty_clients_at_once_beside_stalled_and_vanishing_ones(port):
    expected = request(port)[1]
    stalled = [socket.create_connection(("127.0.0.1", port)) for _ in range(50)]
    for client in stalled:
        client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n")
    with ThreadPoolExecutor(50) as pool:
        assert set(pool.map(lambda _: request(port)[1], range(200))) == {expected}
    for client in stalled:
        client.sendall(b"\r\n")
        client.close()
    assert request(port)[1] == expected


def test_a_busy_port_gives_way_to_a_free_one(project, port):
    with open(project / "errors", "w") as errors, serve(project, port, stderr=errors) as url:
        assert urlsplit(url).port != port
        assert request(urlsplit(url).port)[0] == 200
    assert f"port {port} is in use" in (project / "errors").read_text()
