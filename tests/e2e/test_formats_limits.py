"""Files that are refused: other formats by name, and input past a limit."""

import bz2
import gzip
import lzma
import struct
import zlib

import pytest

from pprof_files import Builder, field, varint

MIB = 1 << 20
MAX_DEPTH = 65536


def refusal(work, content):
    work.write("the.profile", content)
    result = work.bprof("--export=folded", "-o", "out", "-i", "the.profile", status=1)
    assert result.stderr.count("\n") == 1 and "the.profile" in result.stderr
    assert not (work / "out").exists()
    return result.stderr


@pytest.mark.parametrize("content, words", [
    (b"", "is empty"),
    (b"\n# only this\n", "is empty"),
    (gzip.compress(b""), "is empty"),
    (b"PERFILE2" + bytes(100), "perf script -i the.profile"),
    (struct.pack("<5Q", 0, 3, 0, 10000, 0), "gperftools CPU profile; convert it with: go tool"),
    (b"heap profile:  1: 2 [ 1: 2] @ heapprofile\n", "pprof -proto PROGRAM the.profile"),
    (b"# callgrind format\nevents: Ir\nfn=main\n3 10\n", "callgrind_annotate the.profile"),
    ("a;b 1\n".encode("utf-16"), "iconv -f UTF-16 "),
    ("a;b 1\n".encode("utf-16-le"), "iconv -f UTF-16LE"),
    ("a;b 1\n".encode("utf-16-be"), "iconv -f UTF-16BE"),
    (b"\177ELF\2\1\1" + bytes(60), "executable or library, not a profile"),
    (b"Flat profile:\n\nEach sample counts as 0.01 seconds.\n", "gprof"),
    (b'{"rows": []}', "JSON"),
    (bz2.compress(b"a 1\n"), "bzip2 -dc the.profile"),
    (lzma.compress(b"a 1\n"), "xz -dc the.profile"),
    (gzip.compress(gzip.compress(b"a 1\n")), "gzipped twice"),
    (gzip.compress(b"a;b 1\n")[:-3], "cut gzip"),
    (b"gmon\1\0\0\0" + bytes(12), "bprof PROGRAM the.profile"),
    (b"int main(void) {\n  return 0;\n}\n", "not a profile"),
    (b"Dear all,\nthe meeting is in room 4\nRegards\n", "not a profile"),
    (bytes(range(256)) * 4, "not a profile"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_refused_by_name(work, content, words):
    assert words in refusal(work, content)


def deep_stacks(depth):
    pprof = Builder("samples/count")
    pprof.sample([pprof.location(pprof.line("f"))] * depth, 1)
    return [";".join(["f"] * depth) + " 1\n", "t 7 1.5: cycles:\n" + "\t10 f (/x/t)\n" * depth,
            pprof.bytes()]


def test_depth_limit_is_exact(work):
    for content in deep_stacks(MAX_DEPTH):
        work.write("deep", content)
        assert work.bprof("--export=folded", "-i", "deep").stdout.count("f") == MAX_DEPTH
    for content in deep_stacks(MAX_DEPTH + 1):
        assert "deeper than the limit of 65536 frames" in refusal(work, content)


def test_inlined_frames_count_towards_the_depth_limit(work):
    pprof = Builder("samples/count")
    pprof.sample([pprof.location(*[pprof.line("f")] * 300)] * 300, 1)
    assert "deeper than the limit" in refusal(work, pprof.bytes())


def bytes_taken_before_refusal(work, chunks):
    """Feeds an endless input to bprof, and returns how much it took and what it said."""
    with open(work / "errors", "w") as errors:
        process = work.start("bprof", "--flat", "-i", "-", stdin=-1, stderr=errors, text=False,
                             bufsize=0)
    taken = 0
    with process, pytest.raises(BrokenPipeError):
        while taken < 64 * MIB:
            taken += process.stdin.write(next(chunks))
    assert process.returncode == 1
    return taken, (work / "errors").read_text()


def endless(head, body):
    yield head
    while True:
        yield body


def test_endless_line_is_refused_at_the_limit(work):
    taken, errors = bytes_taken_before_refusal(work, endless(b"a 1\n", b"x" * MIB))
    assert "line 2 is longer than the limit of 16 MiB" in errors and taken < 20 * MIB


def test_line_just_below_the_limit_is_read(work):
    work.write("long", b"x" * (16 * MIB - 2) + b" 3\n")
    assert work.view("--info", "-i", "long")["samples"] == 3


@pytest.mark.parametrize("head, body", [(b"a 1\n", b"\n"),
                                        (Builder("a/b").bytes(), field(20, bytes(13)))],
                         ids=["text", "pprof"])
def test_gzip_bomb_is_refused_early(work, head, body):
    packer = zlib.compressobj(9, wbits=31)
    start = packer.compress(head) + packer.flush(zlib.Z_FULL_FLUSH)
    block = packer.compress(body * (MIB // len(body))) + packer.flush(zlib.Z_FULL_FLUSH)
    taken, errors = bytes_taken_before_refusal(work, endless(start, block))
    assert "unpacks to more than the limit" in errors and taken < 2 * MIB


def test_huge_pprof_field_is_refused_by_its_length_alone(work):
    claim = Builder("samples/count").bytes() + varint(2 << 3 | 2) + varint(1 << 40)
    assert "sample larger than the limit of 1 MiB" in refusal(work, claim)


def test_too_many_metrics(work):
    events = "".join(f"t 7 1.5: 1 e{n}: 1000 f (/x/t)\n" for n in range(1025))
    assert "limit of 1024 events" in refusal(work, events)
    stacks = "".join(f"t {n} 1.5: 1 e0: 1000 f (/x/t)\n" for n in range(50000))
    assert "times distinct stacks" in refusal(work, events[:events.rindex("t 7")] + stacks)
    types = Builder(*[f"t{n}/count" for n in range(4097)])
    assert "limit of 4096 sample types" in refusal(work, types.bytes())
