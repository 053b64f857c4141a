"""Addresses from other profilers get the lines of the binary that they are of, and of no other."""

import struct

import pytest

from lookup import (PROGRAM, Frame, frame, mark, mark_profile, one_message, read_frames,
                    true_frames)

LOADED_AT = 0x55D0C0DE0000


def build(work, *flags):
    work.build(*PROGRAM, flags=("-O2", "-g", *flags), bmon=False)


def symbols(work):
    """Each function's address and size."""
    lines = map(str.split, work.run("nm", "-S", "prog").stdout.splitlines())
    return {words[3]: (int(words[0], 16), int(words[1], 16)) for words in lines if len(words) == 4}


def address_of(work, offset):
    for line in work.run("readelf", "-lW", "prog").stdout.splitlines():
        if "LOAD" in line and " R E " in line:
            return offset - int(line.split()[1], 16) + int(line.split()[2], 16)


def perf_frame(work, n, symbol, kind="offset", form="{symbol}+{offset:#x} ({path})", name=None):
    """A line of perf script for MARK(n)."""
    offset = mark(work, "prog", n)
    address = address_of(work, offset)
    printed = {"offset": offset, "linked": address, "loaded": LOADED_AT + address}[kind]
    return f"{printed:x} " + form.format(symbol=name or symbol, path=work / "prog",
                                         offset=address - symbols(work)[symbol][0])


def write_script(work, *stacks):
    samples = (f"prog 7 1.0: {n} cpu-clock:\n\t{stack}\n\n" for n, stack in enumerate(stacks, 1))
    return work.write("perf.txt", "".join(samples)).name


def script_of_marks(work, **more):
    return write_script(work, *(perf_frame(work, n, symbol, **more)
                                for n, symbol in [(1, "work"), (2, "work"), (4, "main")]))


@pytest.mark.parametrize("form", ["{symbol}+{offset:#x} ({path})", "{symbol} ({path})",
                                  "{symbol}+0x800054e0213b ({path})",
                                  "{symbol}+{offset:#x} (/elsewhere/prog)",
                                  "{symbol}+{offset:#x} ({path})\n  work.c:1"])
@pytest.mark.parametrize("flags, kind", [("-pie -fuse-ld=lld", "offset"), ("-pie", "loaded"),
                                         ("-no-pie", "offset"), ("-no-pie", "linked")])
def test_perf_addresses_of_every_kind(work, flags, kind, form):
    build(work, *flags.split())
    script = script_of_marks(work, kind=kind, form=form)
    assert read_frames(work, "prog", script) == (true_frames(work), "")


@pytest.mark.parametrize("kind", ["offset", "loaded"])
def test_perf_script_of_an_earlier_build_gets_no_lines(work, kind):
    build(work)
    script = script_of_marks(work, kind=kind)
    build(work, "-O0")
    one_message(work.bprof("prog", script, status=1).stderr, "prog was rebuilt after perf.txt")
    stacks, warnings = read_frames(work, "-i", script)
    assert stacks == [[Frame(name, "", 0)] for name in ("work", "work", "main")]
    one_message(warnings, "prog was rebuilt")


def test_perf_script_of_an_absent_program_keeps_its_names_quietly(work):
    build(work)
    script = script_of_marks(work)
    (work / "prog").unlink()
    assert read_frames(work, "-i", script) == (
        [[Frame(name, "", 0)] for name in ("work", "work", "main")], "")


def test_perf_names_without_parameters_become_overloads(work):
    work.build("symbol/clones.c", "symbol/mark.h", cc="g++", flags=("-O2", "-g"), bmon=False)
    script = write_script(
        work, perf_frame(work, 1, "_Z5checki", name="check"),
        perf_frame(work, 2, "_Z5checki.cold", name="check"),
        perf_frame(work, 3, next(s for s in symbols(work) if "scaled" in s), name="scaled",
                   form="{symbol}+{offset:#x} (inlined)"))
    assert read_frames(work, "prog", script) == (
        [[frame(work, name, "clones.c", f"MARK({n})")]
         for n, name in enumerate(["check(int)", "check(int)", "scaled(int, int)"], 1)], "")


def test_a_frame_with_no_module_is_placed_only_where_its_name_fits(work):
    build(work, "-Wl,--defsym=labour=work")
    strays = (perf_frame(work, 2, "work", name=name, form="{symbol}+{offset:#x} (inlined)")
              for name in ("labour", "stranger"))
    stacks, _ = read_frames(work, "prog", write_script(work, perf_frame(work, 4, "main"), *strays))
    assert stacks[1:] == [true_frames(work)[1], [Frame("stranger", "", 0)]]


def test_a_caller_that_perf_names_after_the_next_function(work):
    work.build("symbol/callers.c", "symbol/plain.c", "symbol/burn.h", flags=("-O0", "-g"),
               bmon=False)
    known = symbols(work)
    assert sum(known["leave"]) == known["main"][0]
    script = write_script(work, "\n\t".join(f"{known[name][0]:x} {name}+0x0 ({work / 'prog'})"
                                            for name in ("finish", "main")))
    rows = work.view("--lines", "prog", script)["rows"]
    assert ("leave", work.line_of("callers.c", "never returns")) in [
        (row["function"], row["line"]) for row in rows]


def test_offsets_that_miss_the_code_show_another_binary(work):
    build(work, "-static", "-Wl,--build-id=none")
    profile = mark_profile(work, "prog", (1, 2, 4))
    build(work, "-Wl,--build-id=none", "-Wl,-z,noseparate-code")
    one_message(work.bprof("prog", profile, status=1).stderr, "prog was rebuilt")


def test_a_gmon_bin_just_past_a_function_is_that_functions(work):
    build(work, "-falign-functions=64")
    end = sum(symbols(work)["work"])
    histogram = struct.pack("<BQQII15scH", 0, end, end + 2, 1, 100, b"seconds", b"s", 5)
    work.write("gmon.out", b"gmon" + struct.pack("<I12x", 1) + histogram)
    assert [row["function"] for row in work.view("--flat", "prog", "gmon.out")["rows"]] == ["work"]
