"""Builds and decodes pprof files with no help from bprof, and runs Go's pprof on them."""

import collections
import gzip
import re


def varint(number):
    number &= 2**64 - 1
    result = bytearray()
    while number > 127:
        result.append(number & 127 | 128)
        number >>= 7
    return bytes(result + bytes([number]))


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def message(*values):
    """Fields 1, 2 and so on. A list is a repeated field."""
    return b"".join(field(number, item) for number, value in enumerate(values, 1)
                    for item in (value if isinstance(value, list) else [value]))


def packed(numbers):
    return b"".join(map(varint, numbers))


class Builder:
    """A pprof file under construction. `fields` holds all but its strings."""

    def __init__(self, *types, id_step=1):
        self.strings = {"": 0}
        self.known = {}
        self.id_step = id_step
        self.fields = [field(1, self.value_type(name)) for name in types]

    def string(self, text):
        return self.strings.setdefault(text, len(self.strings))

    def value_type(self, name):
        return message(*map(self.string, name.split("/")))

    def entry(self, kind, *values):
        key = (kind, repr(values))
        if key not in self.known:
            self.known[key] = (len(self.known) + 1) * self.id_step
            self.fields.append(field(kind, message(self.known[key], *values)))
        return self.known[key]

    def mapping(self, path, start, limit, offset=0, build_id=""):
        return self.entry(3, start, limit, offset, self.string(path), self.string(build_id))

    def line(self, name, file="", line=0, system_name=""):
        return message(self.entry(5, *map(self.string, (name, system_name, file))), line)

    def location(self, *lines, mapping=0, address=0):
        return self.entry(4, mapping, address, list(lines))

    def sample(self, stack, *values, labels=None):
        """`stack` is root first, and holds names or location ids."""
        ids = [self.location(self.line(s)) if isinstance(s, str) else s for s in reversed(stack)]
        tags = [message(self.string(key), *((self.string(v),) if isinstance(v, str) else (0, v)))
                for key, v in (labels or {}).items()]
        self.fields.append(field(2, message(packed(ids), list(values), tags)))

    def set_string(self, number, text):
        self.fields.append(field(number, self.string(text)))

    def bytes(self):
        return b"".join(self.fields + [field(6, text.encode()) for text in self.strings])


def take_varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 128:
            return value, at


def decode(data):
    """A message's fields, as lists by number."""
    data = gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
    fields, at = collections.defaultdict(list), 0
    while at < len(data):
        key, at = take_varint(data, at)
        value, at = take_varint(data, at)
        if key & 7 == 2:
            value, at = data[at:at + value], at + value
        fields[key >> 3].append(value)
    return fields


def go_pprof(work, *arguments):
    result = work.run("go", "tool", "pprof", *arguments, env={"HOME": str(work.path)})
    return result.stdout


def go_top(work, *arguments, unit="ns"):
    """pprof's total, and its (flat, cumulative) by row."""
    text = go_pprof(work, "-top", "-nodefraction=0", f"-unit={unit}", *arguments)
    rows = re.findall(r"^ *(-?\d+)\w* +\S+% +\S+% +(-?\d+)\w* +\S+% +(.*?)(?: \(.*inline\))?$",
                      text, re.M)
    total = int(re.search(r"of (\d+)\w* total", text)[1])
    return total, {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


def flat(view):
    """The same of bprof's --flat --json."""
    return {row["function"]: (row["self"], row["inclusive"]) for row in view["rows"]}
