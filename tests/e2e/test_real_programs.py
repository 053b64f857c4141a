"""Other people's programs do the same plain and recorded, and their time is sampled."""

import contextlib
import functools
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections import namedtuple

import pytest

import machine
from harness import NOBODY, UNPACKED, children_seconds
from record_support import without_perf

SERVERS = UNPACKED / "servers"
Run = namedtuple("Run", "status output cpu_seconds")


@pytest.fixture(params=["libbmon", "no-perf", "outside"])
def recorder(request, work):
    """The words that come before a command to record it."""
    if request.param == "outside":
        machine.require("perf")
    work.env["XDG_CACHE_HOME"] = str(work / "cache")
    (work / "profile").mkdir(mode=0o777)
    (work / "profile").chmod(0o777)
    return ["env", f"BPROFDIR={work / 'profile'}",
            *([without_perf(work)] if request.param == "no-perf" else []),
            "bprof", "--record", "--no-report", "-q",
            *(["--outside"] if request.param == "outside" else []), "--"]


def run(work, *command, **more):
    before = children_seconds()
    result = work.run(*command, status=None, timeout=300, **more)
    return Run(result.returncode, result.stdout, children_seconds() - before)


def compare(work, recorder, play, sampled):
    """`play` runs the program behind the words that it is given. The profile must account for the
    CPU time that the kernel counted, and have samples for that share of it. The benchmark has the
    exact cost; here a recording only must not multiply the time."""
    plain, stolen_before = play([]), machine.stolen_seconds()
    recorded = play(recorder)
    stolen = machine.stolen_seconds() - stolen_before if "--outside" in recorder else 0
    assert (recorded.status, recorded.output) == (0, plain.output) and plain.status == 0
    info = work.view("--info", "-i", "profile/bmon.out")
    seconds = (info["total"] + info["unsampled"]) / 1e9
    assert plain.cpu_seconds / 3 < seconds <= recorded.cpu_seconds + stolen
    assert seconds < 3 * plain.cpu_seconds + 0.5
    losses = {loss["cause"]: loss["weight"] / 1e9 for loss in info["losses"]}
    assert losses.get("unknown", 0) < 0.05 * seconds, losses
    # Only root may sample the kernel from outside.
    assert info["total"] / 1e9 >= sampled * (seconds - losses.get("kernel", 0)), losses


@contextlib.contextmanager
def server(work, command, is_ready, stop, **more):
    """Runs a server until the block ends. Its Run is then in the list that was yielded."""
    ended = []
    with work.start(*command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                    start_new_session=True, **more) as process:
        try:
            while not is_ready():
                assert process.poll() is None
                time.sleep(0.05)
            yield ended
            before = children_seconds()
            process.send_signal(stop)
            ended.append(Run(process.wait(120), "", children_seconds() - before))
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def test_postgresql(work, recorder):
    work.run("cp", "-r", SERVERS / "usr/lib/postgresql", SERVERS / "usr/share", ".")
    (work / "lib").mkdir()
    (work / "postgresql").rename(work / "lib/postgresql")
    (programs,) = work.path.glob("lib/postgresql/*/bin")
    user = dict(unprivileged=True, env={"PGHOST": str(work.path), "PGDATABASE": "postgres",
                                        "LC_ALL": "C"})
    work.run(programs / "initdb", "--no-sync", "-D", "data", **user)
    query = "select sum(length(md5(n::text)) + n % 7) from generate_series(1, 1500000) n"

    def play(launcher):
        command = [*launcher, programs / "postgres", "-D", "data", "-k", work.path, "-h", "",
                   "-c", "fsync=off", "-c", "jit=off", "-c", "work_mem=256MB"]
        with server(work, command, lambda: run(work, programs / "pg_isready", **user).status == 0,
                    signal.SIGINT, stderr=subprocess.DEVNULL, **user) as ended:
            answers = work.run(programs / "psql", "-At", *["-c", query] * 3, **user).stdout
        return ended[0]._replace(output=answers)

    compare(work, recorder, play, sampled=0.95)


def test_nginx_with_workers_of_another_user(work, recorder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    work.write("site/page", "".join(f"{n * n}\n" for n in range(100000)))
    work.path.chmod(0o777)
    work.write("nginx.conf", f"""
        daemon off; worker_processes 2; pid nginx.pid; events {{}}
        {"user nobody nogroup;" if machine.is_root() else ""}
        http {{
          access_log off; gzip on; gzip_types *; gzip_comp_level 9;
          client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
          uwsgi_temp_path tmp; scgi_temp_path tmp;
          server {{ listen 127.0.0.1:{port}; root site; }}
        }}""")
    request = urllib.request.Request(f"http://127.0.0.1:{port}/page",
                                     headers={"Accept-Encoding": "gzip"})
    fetch = functools.partial(urllib.request.build_opener(urllib.request.ProxyHandler({})).open,
                              request)

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def play(launcher):
        command = [*launcher, SERVERS / "usr/sbin/nginx", "-p", work.path, "-c", "nginx.conf",
                   "-e", "stderr"]
        with server(work, command, is_listening, signal.SIGTERM) as ended:
            pages = {fetch().read() for _ in range(20)}
        return ended[0]._replace(output=pages)

    compare(work, recorder, play, sampled=0.95)
    assert (work / "profile/bmon.out").stat().st_uid != NOBODY


def test_a_go_program(work, recorder):
    """With no perf_event_open, nothing can sample it, and it must run all the same."""
    work.copy("outside/goroutines.go")
    work.run("go", "build", "-o", "prog", "goroutines.go", env={"GOCACHE": str(work / "go")})
    if without_perf(work) in recorder or not machine.has("perf"):
        result = work.run(*recorder, "./prog")
        assert result.stdout == work.run("./prog").stdout
        assert "a Go program" in result.stderr and "refuses perf_event_open" in result.stderr
    else:
        compare(work, recorder, lambda launcher: run(work, *launcher, "./prog", "long"),
                sampled=0.95)


def test_git(work, recorder):
    for number in range(200):
        work.write(f"source/{number}", "".join(f"{n * number}\n" for n in range(8000)))
    identity = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in
                (("NAME", "test"), ("EMAIL", "test@localhost"), ("DATE", "2020-01-01T00:00Z"))}
    work.run("sh", "-c", "git init -q && git add -A && git commit -qm all", cwd="source",
             env=identity)

    def play(launcher):
        place = f"clone-{len(launcher)}"
        (work / place).mkdir()
        script = ("git clone -q --no-local ../source . && git repack -qadf && git add -A && "
                  "git status --short && git rev-parse HEAD")
        return run(work, *launcher, "sh", "-c", script, cwd=place)

    compare(work, recorder, play, sampled=0.85)


def test_a_script_of_many_commands(work, recorder):
    script = """for n in $(seq 300); do echo "$n" | tr 0-9 a-j; expr "$n" + 1 2>&1; done | cksum
                sleep 0.1 & wait"""
    compare(work, recorder, lambda launcher: run(work, *launcher, "sh", "-c", script), sampled=0)


@pytest.mark.parametrize("tests", [
    "test_signal.PendingSignalsTests test_signal.WakeupSignalTests test_signal.PosixTests "
    "test_signal.RaiseSignalTest", "test_subprocess.RunFuncTestCase "
    "test_subprocess.POSIXProcessTestCase.test_restore_signals "
    "test_subprocess.POSIXProcessTestCase.test_send_signal "
    "test_subprocess.ProcessTestCase.test_communicate_eintr"], ids=["signal", "subprocess"])
def test_cpythons_own_tests(work, recorder, tests):
    names = [f"test.{name}" for name in tests.split()]
    compare(work, recorder,
            lambda launcher: run(work, *launcher, sys.executable, "-m", "unittest", *names),
            sampled=0)
