"""The program shares nothing with libbmon's unwinder, and its libraries are found again."""

import collections
import re

import pytest

from runtime_support import MS, Guest, compile_program
from harness import share, weight


@pytest.fixture(params=["linked", "preloaded"])
def guest(request, work, shared_work):
    return Guest(work, shared_work, request.param, 10000)


def test_a_program_may_use_libunwind_itself(guest):
    guest.run_like_plain("own_libunwind.c", 300)
    assert weight(guest.flat(), "inclusive", function="count_frames") > 0


def test_no_library_is_loaded_for_the_unwinder(guest):
    """A plug-in would get ours in place of the one of the same name that it ships."""
    assert "libc.so.6" in guest.run_like_plain("loaded_libraries.c", 100).stdout
    assert share(guest.flat(), "inclusive", function="main") > 0.7


def test_starting_the_unwinder_touches_no_limit_and_no_pipe(work):
    """Either would make `open` fail in other threads, when a plug-in brings libbmon in."""
    compile_program(work, "spin.c", "prog", *work.link_bmon)
    trace = work.run("strace", "-f", "-e", "trace=pipe,pipe2,setrlimit,prlimit64", "-e",
                     "signal=none", "./prog", 100, status=3).stderr
    assert "exited with 3" in trace
    assert [line for line in trace.splitlines()
            if "pipe" in line or "setrlimit" in line or "RLIMIT_NOFILE, {" in line] == []
    assert share(work.view("--flat", "prog"), "inclusive", function="work") > 0.7


def test_only_the_first_sample_changes_a_mapping(work):
    """That would wait for the program's other threads."""
    compile_program(work, "many_stacks.c", "prog", *work.link_bmon)
    trace = work.run("strace", "-f", "-e", "trace=mprotect,timer_create", "-e", "signal=none",
                     "./prog", 300, status=3).stderr
    assert len(work.view("--stacks", "-n0", "prog")["rows"]) > 10
    late = trace.split("timer_create", 1)[1]
    assert max(collections.Counter(re.findall(r"mprotect\((\w+)", late)).values()) == 1


def test_a_program_may_protect_its_code_anew(guest):
    guest.run_like_plain("reprotects.c", 100)
    assert weight(guest.flat(), "inclusive", function="afterwards") > 100 * MS - guest.slack(2)


def test_a_program_may_reuse_its_first_environment(guest):
    guest.run_like_plain("title.c", 100)
    assert weight(guest.flat(), "inclusive", function="main") > 200 * MS - guest.slack(4)


def test_a_library_behind_a_link_and_two_dots_is_found(guest):
    work = guest.work
    for folder in ("bin", "lib"):
        (work / "release" / folder).mkdir(parents=True)
    (work / "current").symlink_to("release/bin")
    compile_program(work, "plugin.c", "release/lib/libplugin.so", "-shared", "-fPIC")
    source = work.write("host.c", "void plugin(double); int main(void) { plugin(100); }")
    guest.build(source, f"-L{work / 'release/lib'}", "-lplugin",
                f"-Wl,-rpath,{work / 'current'}/../lib")
    guest.run()
    assert share(guest.flat(), "inclusive", function="plugin") > 0.7
