"""Files, lines and chains of inlined calls are those that llvm-symbolizer finds."""

import json
import os
import random
import re
import shutil
from collections import Counter, defaultdict

import pytest

from lookup import Frame, read_frames, text_section, write_profile

ADDRESSES = 10000
CLONE_SUFFIX = re.compile(r"\.(cold|part|isra|constprop|lto_priv|localalias)\b.*")
# A constructor or destructor has several symbols for the same code.
STRUCTOR_VARIANT = re.compile(r"(?<=[CD])[0-4](?=[EIB])")
# glibc's fortified wrappers are declared under one name and linked under another.
LINKED_AS = {"open": "open64", "openat": "openat64"}


def peer_frames(work, binary, addresses):
    answers = work.run("llvm-symbolizer", "--output-style=JSON", "--no-demangle", "-e", binary,
                       input="".join(f"{address:#x}\n" for address in addresses)).stdout
    return [[Frame(CLONE_SUFFIX.sub("", f["FunctionName"]), f["FileName"], f["Line"])
             for f in json.loads(answer)["Symbol"]] for answer in answers.splitlines()]


def places(frames, real_paths):
    for file in {frame.file for frame in frames} - real_paths.keys():
        real_paths[file] = os.path.realpath(file) if os.path.isabs(file) else os.path.normpath(file)
    return [(real_paths[frame.file], frame.line) for frame in frames]


def is_same_function(ours, theirs):
    """Without a linkage name, the peer gives a bare name, and we give the scope and parameters."""
    if theirs in (*ours.split(" or "), LINKED_AS.get(ours)):
        return True
    if ours.startswith("_Z") and theirs.startswith("_Z"):
        return STRUCTOR_VARIANT.sub("", ours) == STRUCTOR_VARIANT.sub("", theirs)
    return bool(re.search(rf"(^|::){re.escape(theirs.split('<')[0])}[(<]", ours))


def symbol_addresses(work, binary):
    addresses = defaultdict(set)
    for line in work.run("nm", "--defined-only", binary).stdout.splitlines():
        address, _, name = line.split()
        addresses[CLONE_SUFFIX.sub("", name)].add(address)
    return addresses


def without_split_calls(frames, ours):
    """The peer has a function call itself where gcc cut it in two, and then joined it again."""
    kept = frames[:1]
    for inner, frame in zip(frames, frames[1:]):
        is_ours = len(kept) < len(ours) and ours[len(kept)].line == frame.line \
            and is_same_function(ours[len(kept)].function, frame.function)
        if is_ours or not is_same_function(inner.function, frame.function):
            kept.append(frame)
    return kept


def judge(ours, theirs, real_paths, symbols):
    """Gives "same", a known fault of the peer, or None."""
    ours = ours or [Frame("", "", 0)]
    # The peer makes a source file of the symbol table's hint, for code that has no lines.
    if theirs == [ours[0]._replace(file="crtstuff.c")]:
        return "no lines"
    # It also stretches a function's last line over the bytes that align the next one.
    if ours == [Frame("", "", 0)] and theirs[0].line and not theirs[-1].function:
        return "padding"
    theirs = without_split_calls(theirs, ours)
    if places(ours, real_paths) != places(theirs, real_paths):
        return None
    matches = [is_same_function(a.function, b.function) for a, b in zip(ours, theirs)]
    if all(matches):
        return "same"
    # Where gcc folded equal functions, the peer takes any of their symbols, whoever owns the lines.
    is_alias = symbols[ours[-1].function] & symbols[theirs[-1].function]
    return "alias" if is_alias and all(matches[:-1]) else None


def compare(work, binary):
    addresses = random.Random(4).sample(text_section(work, binary), ADDRESSES)
    profile = write_profile(work, binary, addresses, are_offsets=False)
    ours, _ = read_frames(work, "--no-demangle", "-i", profile)
    theirs, real_paths = peer_frames(work, binary, addresses), {}
    assert len(ours) == len(theirs) == ADDRESSES
    symbols = symbol_addresses(work, binary)
    verdicts = [judge(a, b, real_paths, symbols) for a, b in zip(ours, theirs)]
    print(binary, Counter(verdicts))
    assert [case for case in zip(verdicts, map(hex, addresses), ours, theirs)
            if not case[0]][:3] == []
    assert verdicts.count("same") > 0.97 * ADDRESSES


@pytest.mark.parametrize("cc", ["g++", "clang++"])
def test_a_program_of_templates(work, cc):
    work.build("annotate/json_driver.cc", cc=cc, flags=("-O2", "-g"), bmon=False)
    compare(work, "prog")


def test_python(work):
    python = shutil.which("python3-dbg") or shutil.which("python3.11-dbg")
    assert python, "install python3-dbg"
    compare(work, os.path.realpath(python))
