"""A program behaves as it does unprofiled, linked and preloaded, at a low and a high rate."""

import os

import pytest

from runtime_support import MS, Guest, compile_program, profiles, warnings
from harness import share, weight


@pytest.fixture(params=[(mode, hz) for mode in ("linked", "preloaded") for hz in (100, 10000)],
                ids=lambda param: f"{param[0]}-{param[1]}")
def guest(request, work, shared_work):
    return Guest(work, shared_work, *request.param)


def test_threads_inside_the_loader_and_malloc_never_hang(guest):
    guest.build("locks.cpp")
    samples = 0
    for _ in range(20):
        assert guest.run(50).stdout == "allocations in handlers: 0\n"
        samples += guest.flat()["samples"]
    assert samples > 20


def test_missing_and_wrong_unwind_data_truncate_the_stack(guest):
    guest.run_like_plain("bad_unwind.c", 300)
    flat = guest.flat()
    assert weight(flat, "self", function="no_data") > 0
    assert weight(flat, "self", function="wrong_data") > 0
    assert share(flat, "self", function="no_data") + share(flat, "self", function="wrong_data") > .8
    for row in guest.work.view("--stacks", "prog")["rows"]:
        assert row["truncated"] == bool({"no_data", "wrong_data"} & set(row["frames"])) \
            or "main" not in row["frames"]


def test_descriptors_are_the_programs_alone(guest):
    guest.run_like_plain("descriptors.c", 150)
    assert weight(guest.flat(), "inclusive", function="after_closing") > 150 * MS - guest.slack(2)


def test_destructors_run_and_the_unwinder_stays_the_same(guest):
    result = guest.run_like_plain("destructors.cpp", 80)
    assert "libgcc_s" in result.stdout and "libunwind" not in result.stdout


def test_no_signal_kills_after_exec(guest):
    guest.build("exec_chain.c")
    assert guest.run(1000).stdout == "done\n"


@pytest.fixture(scope="module")
def usual_fork_ms(shared_work):
    Guest(shared_work, shared_work, "plain", 0).build("big_fork.c", output="plain")
    return float(shared_work.run("./plain").stdout)


def test_a_large_process_forks_without_starting_over(guest, usual_fork_ms):
    """A signal that is pending during fork makes the kernel begin it again, perhaps for ever."""
    guest.build("big_fork.c")
    assert float(guest.run().stdout) < 3 * usual_fork_ms + 50


@pytest.mark.parametrize("case", ["reset_all", "handle_all", "use_itimers", "wait_for_any",
                                  "wait_for_urgent"])
def test_the_program_gets_its_own_signals_and_sampling_goes_on(guest, case):
    guest.build("own_signals.c")
    assert guest.run(100, case).stdout == f"{case}\n"
    assert weight(guest.flat(), "inclusive", function="work") > 100 * MS - guest.slack(2)


def test_a_strict_standard_changes_nothing(guest):
    """Without _GNU_SOURCE and its kin, signal() is another function."""
    guest.build("own_signals.c", "-Dsignal=__sysv_signal")
    guest.run(100, "reset_all")
    assert weight(guest.flat(), "inclusive", function="work") > 100 * MS - guest.slack(2)


def test_losing_the_signal_is_reported_as_a_gap(guest):
    guest.build("own_signals.c")
    guest.run(100, "reset_behind_libc")
    assert guest.info()["unsampled"] > 100 * MS - guest.slack()


def test_no_call_is_interrupted_and_errno_is_kept(guest):
    guest.build("blocking_calls.c")
    assert guest.run(200).stdout == "done\n"
    assert guest.flat()["samples"] > 10


def test_small_stacks_do_not_overflow(guest):
    guest.run_like_plain("small_stacks.c", 200)
    flat = guest.flat()
    for function in ("at_the_brink", "in_context", "in_handler", "raises"):
        assert weight(flat, "inclusive", function=function) > 0, function


@pytest.mark.parametrize("library", ["libjemalloc.so.2", "libtcmalloc.so.4"])
def test_other_allocators(guest, library):
    guest.build("allocator.c")
    result = guest.run(400, env={"LD_PRELOAD": library}) if guest.mode == "linked" else guest.run(
        400, wrapper=["sh", "-c", f'LD_PRELOAD={library}:$LD_PRELOAD exec "$@"', "sh"])
    assert result.stdout == "done\n" and "cannot be preloaded" not in result.stderr
    assert weight(guest.flat(), "inclusive", function="churn") > 0.8 * 400 * MS


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_address_sanitizer_is_sampled(guest, cc):
    guest.build("allocator.c", "-fsanitize=address", cc=cc)
    result = guest.run(400, wrapper=["setarch", "-R"])
    assert result.stdout == "done\n" and "Sanitizer" not in result.stderr
    assert weight(guest.flat(), "inclusive", function="churn") > 0.8 * 400 * MS


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_thread_sanitizer_runs_with_a_message(guest, cc):
    guest.build("allocator.c", "-fsanitize=thread", cc=cc)
    result = guest.run(20, wrapper=["setarch", "-R"])
    assert_one_warning(result, "ThreadSanitizer")


def assert_one_warning(result, cause):
    """It is libbmon's in a linked program, and bprof's in a recorded one."""
    assert result.stdout == "done\n"
    assert len([line for line in result.stderr.splitlines() if cause in line]) == 1, result.stderr
    assert len(warnings(result)) <= 1


@pytest.mark.parametrize("limit, cause", [("--fsize=0", "File too large"),
                                          ("--fsize=100", "File too large"),
                                          ("--sigpending=0", "ulimit -i")])
def test_low_limits_cost_one_warning(guest, limit, cause):
    guest.build("spin.c")
    result = guest.run(100, wrapper=["prlimit", limit], status=3)
    if guest.mode == "preloaded" and "fsize" in limit:  # the run's shared file takes its samples
        assert "warning" not in result.stderr and guest.flat()["samples"] > 0
    else:
        assert_one_warning(result, cause)


def test_a_program_may_limit_its_own_address_space(guest):
    guest.run_like_plain("address_space.c", 50)
    assert guest.flat()["samples"] > 0


def test_a_program_with_no_free_descriptor_is_sampled(guest):
    """The dynamic linker needs one itself, so only a static program gets this far."""
    if guest.mode == "linked":
        guest.build("spin.c", "-static")
        guest.run(100, wrapper=["prlimit", "--nofile=3"], status=3)
        assert guest.work.view("--flat", "prog", ".")["samples"] > 0
    guest.build("spin.c")
    result = guest.run(30, wrapper=["prlimit", "--nofile=4"], status=3)
    assert result.stdout == "done\n" and warnings(result) == []


def test_a_warning_into_a_closed_pipe_kills_nothing(work, shared_work):
    Guest(work, shared_work, "linked", 100).build("spin.c")
    reader, writer = os.pipe()
    os.close(reader)
    process = work.start("./prog", 0, env={"BPROF_HZ": "bad"}, stderr=writer, stdout=os.open(
        work / "out", os.O_CREAT | os.O_WRONLY))
    os.close(writer)
    assert process.wait() == 3


@pytest.mark.parametrize("hz", [100, 10000])
@pytest.mark.parametrize("trouble, cause", [("missing", "No such file"), ("locked", "denied")])
def test_a_bad_profile_directory_costs_one_warning(work, shared_work, hz, trouble, cause):
    guest = Guest(work, shared_work, "linked", hz)
    guest.build("spin.c")
    (work / "locked").mkdir(mode=0o555)
    assert_one_warning(guest.run(30, env={"BPROFDIR": trouble}, status=3), cause)
    assert profiles(work.path) == []


@pytest.mark.parametrize("hz", [100, 10000])
def test_nothing_is_written_through_a_planted_link(work, shared_work, hz):
    guest = Guest(work, shared_work, "linked", hz)
    guest.build("spin.c")
    work.write("victim", "precious").chmod(0o666)
    (work / "bmon.out").symlink_to("victim")
    assert_one_warning(guest.run(50, status=3), "symbolic link")
    assert (work / "victim").read_text() == "precious"
    assert work.view("--flat", "prog", profiles(work.path)[1])["samples"] > 0


@pytest.mark.parametrize("option, flags", [("--heap=1", []), ("--heap=4096", []), ("--", ["-pg"])],
                         ids=["exact heap", "sampled heap", "counted"])
@pytest.mark.parametrize("source, arguments", [
    ("locks.cpp", [200]), ("allocator.c", [200]), ("bad_unwind.c", [100]), ("odd_frames.c", [100]),
    ("destructors.cpp", [80]), ("exec_chain.c", [50]), ("blocking_calls.c", [200]),
    ("own_signals.c", [100, "handle_all"])], ids=lambda value: str(value))
def test_samples_inside_tracking_or_counting_do_no_harm(work, source, arguments, option, flags):
    compile_program(work, source, "plain")
    compile_program(work, source, "prog", *flags)
    result = work.bprof("--record", "--no-report", "--hz=10000", option, "./prog", *arguments,
                        unprivileged=True)
    assert result.stdout == work.run("./plain", *arguments).stdout and warnings(result) == []
