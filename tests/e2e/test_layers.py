"""Data flows one way through the folders of bprof/, as doc/architecture.md says."""

import collections
import graphlib
import re
import subprocess

import pytest

from harness import BUILD, ROOT

MAY_INCLUDE = {
    "base": set(),
    "model": {"base"},
    "format": {"base", "model"},
    "elf": {"base", "model"},
    "code": {"base", "model", "elf"},
    "unwind": {"base", "model", "elf", "code"},
    "read": {"base", "model", "format", "elf", "code"},
    "symbol": {"base", "model", "elf", "code"},
    "transform": {"base", "model"},
    "analyze": {"base", "model"},
    "source": {"base", "model"},
    "write": {"base", "model", "format", "analyze", "source"},
    "report": {"base", "model", "analyze", "source"},
    "web": {"base", "model", "analyze", "source"},
    "record": {"base", "model", "format", "elf", "unwind", "read", "transform", "analyze",
               "write"},
}
FOLDERS = sorted(path.name for path in (ROOT / "bprof").iterdir()
                 if path.name != "cli" and list(path.glob("*.c")))


def text_of(folder):
    return "".join(path.read_text() for path in (ROOT / "bprof" / folder).rglob("*.[ch]"))


@pytest.mark.parametrize("folder", FOLDERS)
def test_includes_point_down(folder):
    included = set(re.findall(r'#include "(\w+)/', text_of(folder)))
    assert included <= MAY_INCLUDE[folder] | {folder}


def test_only_the_folders_for_binaries_read_elf_and_dwarf():
    pattern = re.compile(r"#include <(elfutils/|libelf|gelf|dwarf)")
    readers = [name for name in FOLDERS + ["cli"] if pattern.search(text_of(name))]
    assert readers == ["elf", "symbol", "unwind"]


@pytest.mark.parametrize("folder", FOLDERS)
def test_only_the_command_line_prints_diagnostics_or_exits(folder):
    pattern = r"(?<!/dev/)\bstderr\b|\b(?:exit|perror|printf|puts|g_printerr)\([^)]"
    assert not re.findall(pattern, text_of(folder))


SOURCES = sorted([*(ROOT / "bprof").rglob("*.[ch]"), *(ROOT / "libbmon").rglob("*.[ch]")])


def test_no_files_include_each_other_in_a_circle():
    """A .c file and its header count as one."""
    needs = collections.defaultdict(set)
    for path in SOURCES:
        for name in re.findall(r'#include "(.*)"', path.read_text()):
            places = (folder / name for folder in (path.parent, ROOT / "bprof", ROOT / "libbmon"))
            needs[path.with_suffix("")] |= {place.resolve().with_suffix("") for place in places
                                            if place.exists()} - {path.with_suffix("")}
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) > 100


@pytest.mark.parametrize("program", ["bprof", "libbmon"])
def test_no_two_headers_give_a_type_one_name(program):
    homes = collections.defaultdict(set)
    for path in SOURCES:
        if path.suffix == ".h" and ROOT / program in path.parents:
            for name in re.findall(r"(?m)^(?:typedef .*|}) ([A-Z]\w+);", path.read_text()):
                homes[name].add(str(path.relative_to(ROOT)))
    assert len(homes) > 30
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


@pytest.mark.parametrize("program", ["bprof", "libbmon"])
def test_no_files_call_each_other_in_a_circle(program):
    """What several files define, as libbmon's two linkages do, is called through none."""
    objects = [built for path in (ROOT / program).rglob("*.c")
               for built in (BUILD / path.parent.relative_to(ROOT)).glob("*.o")
               if re.sub(r"^(libbprof_a|bprof)-", "", built.stem) == path.stem]
    listing = subprocess.run(["nm", "-APg", *objects], check=True, text=True,
                             capture_output=True).stdout
    homes, uses = collections.defaultdict(set), collections.defaultdict(set)
    for member, symbol, kind in re.findall(r"(?m)^(.*): (\S+) (\w)", listing):
        if kind == "U":
            uses[member].add(symbol)
        elif kind == "T":
            homes[symbol].add(member)
    needs = {member: set().union(*(homes[name] for name in names if len(homes[name]) == 1))
             - {member} for member, names in uses.items()}
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) > 30
