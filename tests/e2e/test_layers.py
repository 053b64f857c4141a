"""Data flows one way through the folders of bprof/, as doc/architecture.md says."""

import re

import pytest

from harness import ROOT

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
