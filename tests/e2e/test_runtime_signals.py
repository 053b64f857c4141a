"""The program's signals and waits are its own, on either clock, and sampling goes on."""

import pytest

import machine
from harness import weight
from runtime_support import MS, Guest


@pytest.fixture(params=[("linked", 100), ("linked", 10000), ("preloaded", 1000),
                        ("preloaded", 1000, False)],
                ids=["linked", "linked-fast", "preloaded", "no-perf"])
def guest(request, work, shared_work):
    return Guest(work, shared_work, *request.param)


def test_no_wait_ends_early_for_a_signal_that_the_program_ignores(guest):
    guest.build("quiet_waits.c")
    assert guest.run(1500).stdout == "done\n"


def test_an_ignored_signal_wakes_no_thread_while_another_is_sampled(guest):
    guest.build("ignored_signals.c")
    assert guest.run(300).stdout == "done\n"


def test_no_wait_for_a_ring_is_interrupted(guest):
    machine.require("io_uring")
    guest.build("ring_waits.c", "-luring")
    assert guest.run().stdout == "done\n"


@pytest.mark.parametrize("case", ["preempt", "read_from_descriptor", "jump_out_of_mask",
                                  "interrupt_waits"])
def test_a_program_that_uses_our_signal_loses_none_and_is_sampled(guest, case):
    guest.build("signal_uses.c")
    assert guest.run(300, case).stdout == f"{case}\n"
    assert weight(guest.flat(), "inclusive", function="work") > 150 * MS


def test_threads_start_under_a_limit_on_address_space(guest):
    """Their stacks take 190 MB of the 300."""
    guest.build("many_threads.c")
    assert guest.run(wrapper=["prlimit", f"--as={300 << 20}"]).stdout == "done\n"
