"""Profiles with exactly known contents, for the viewer's tests and its benchmark."""

import functools
from collections import namedtuple

TICK = 10_000_000

Frame = namedtuple("Frame", "function file line", defaults=("", 0))
# The frames go from the outermost.
Stack = namedtuple("Stack", "frames ticks thread bytes", defaults=("", 0))


@functools.lru_cache(maxsize=None)
def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def message(*values):
    """A protocol buffer with these as its fields 1, 2... None is left out."""
    return b"".join(field(n, value) for n, value in enumerate(values, 1) if value is not None)


class Numbers(dict):
    """Numbers its keys from 1 as they are first looked up."""

    def __missing__(self, key):
        self[key] = len(self) + 1
        return self[key]


def pprof(stacks):
    """A pprof file with the metrics samples, cpu (the default) and alloc_space."""
    strings, functions, locations = Numbers(), Numbers(), Numbers()
    types = [("samples", "count"), ("cpu", "nanoseconds"), ("alloc_space", "bytes")]
    parts = [field(1, message(strings[name], strings[unit])) for name, unit in types]
    for frames, ticks, thread, size in stacks:
        ids = b"".join(varint(locations[frame]) for frame in reversed(frames))
        values = varint(ticks) + varint(ticks * TICK) + varint(size)
        label = message(strings["thread"], strings[thread]) if thread else None
        parts.append(field(2, message(ids, values, label)))
    for (function, file, line), number in locations.items():
        place = message(functions[function, file], line)
        parts.append(field(4, message(number, None, None, place)))
    for (function, file), number in functions.items():
        path = strings[file] if file else None
        parts.append(field(5, message(number, strings[function], None, path)))
    parts += [field(11, message(strings["cpu"], strings["nanoseconds"])), field(12, TICK),
              field(14, strings["cpu"])]
    parts += [field(6, text.encode(errors="surrogateescape")) for text in ["", *strings]]
    return b"".join(parts)
