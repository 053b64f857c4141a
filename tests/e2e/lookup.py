"""Asks bprof about chosen addresses, through profiles that are made up rather than recorded."""

import re
import struct
from collections import defaultdict, namedtuple

Frame = namedtuple("Frame", "function file line")
PROGRAM = ("symbol/main.c", "symbol/work.c", "symbol/steps.h", "symbol/mark.h")
MAPPED_AT = 0x7F0000000000


def varint(number):
    low = number & 0x7F
    return bytes([low]) if number == low else bytes([low | 0x80]) + varint(number >> 7)


def encode(*fields):
    """A protocol buffer, from pairs of a field's number and an integer or bytes."""
    return b"".join(varint(key * 8) + varint(value) if isinstance(value, int)
                    else varint(key * 8 + 2) + varint(len(value)) + value for key, value in fields)


def read_varint(data, at):
    number = shift = 0
    while data[at] & 0x80:
        number, shift, at = number | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return number | data[at] << shift, at + 1


def decode(data):
    """Lists a protocol buffer's values by field."""
    fields, at = defaultdict(list), 0
    while at < len(data):
        key, at = read_varint(data, at)
        value, at = read_varint(data, at)
        if key & 7 == 2:
            value, at = data[at:at + value], at + value
        fields[key >> 3].append(value)
    return fields


def number(fields, key):
    """A field's first number, packed or not."""
    value = fields[key][0] if fields[key] else 0
    return value if isinstance(value, int) else read_varint(value, 0)[0]


def build_id(work, binary):
    found = re.search(r"Build ID: (\w+)", work.run("readelf", "-n", binary).stdout)
    return found[1] if found else ""


def mark(work, binary, n):
    """The file offset of the instruction MARK(n)."""
    data, pattern = (work / binary).read_bytes(), struct.pack("<I", 0x6B726D00 + n)
    assert data.count(pattern) == 1, f"MARK({n}) is in {binary} {data.count(pattern)} times"
    return data.index(pattern)


def text_section(work, binary):
    """The addresses of .text."""
    found = re.search(r" \.text +\w+ +(\w+) \w+ (\w+)", work.run("readelf", "-SW", binary).stdout)
    return range(int(found[1], 16), int(found[1], 16) + int(found[2], 16))


def write_profile(work, binary, places, are_offsets=True, is_program=True):
    """A pprof file with only addresses. The Nth place, from 1, has a weight of N."""
    strings = ["", "samples", "count", str(work / binary), build_id(work, binary)]
    start, limit = (MAPPED_AT, 2 * MAPPED_AT) if are_offsets else (0, 0)
    fields = [(1, encode((1, 1), (2, 2))), *((6, text.encode()) for text in strings),
              *([] if is_program else [(3, encode((1, 2), (2, 1), (3, 2)))]),
              (3, encode((1, 1), (2, start), (3, limit), (5, 3), (6, 4)))]
    for n, place in enumerate(places, 1):
        fields += [(4, encode((1, n), (2, 1), (3, start + place))), (2, encode((1, n), (2, n)))]
    return work.write("made.pb", encode(*fields)).name


def read_frames(work, *arguments, **more):
    """The Frames of each sample's leaf, in the order of their weights, and bprof's warnings."""
    result = work.bprof("-q", "--export=pprof", "--uncompressed", "-o", work / "named.pb",
                        *arguments, **more)
    profile = decode((work / "named.pb").read_bytes())
    strings = [text.decode() for text in profile[6]]
    functions = {number(f, 1): (strings[number(f, 2)], strings[number(f, 4)])
                 for f in map(decode, profile[5])}
    locations = {number(place, 1): [Frame(*functions[number(line, 1)], number(line, 2))
                                    for line in map(decode, place[4])]
                 for place in map(decode, profile[4])}
    samples = sorted((number(s, 2), number(s, 1)) for s in map(decode, profile[2]))
    return [locations[leaf] for _, leaf in samples], result.stderr


def mark_profile(work, binary, marks):
    return write_profile(work, binary, [mark(work, binary, n) for n in marks])


def frames_at_marks(work, binary, marks, *options):
    return read_frames(work, *options, "-i", mark_profile(work, binary, marks))


def frame(work, function, file, marker):
    return Frame(function, str(work / file), work.line_of(file, marker))


def true_frames(work):
    """What marks 1, 2 and 4 of PROGRAM stand for."""
    return [[frame(work, "inner", "steps.h", "MARK(1)"),
             frame(work, "outer", "steps.h", "calls inner"),
             frame(work, "work", "work.c", "calls outer")],
            [frame(work, "work", "work.c", "MARK(2)")],
            [frame(work, "main", "main.c", "MARK(4)")]]


def assert_true_frames(work, *options, binary="prog"):
    assert frames_at_marks(work, binary, (1, 2, 4), *options) == (true_frames(work), "")


def one_message(stderr, *words):
    (message,) = stderr.splitlines()
    for word in words:
        assert str(word) in message
