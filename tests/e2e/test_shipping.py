"""What is installed, and the recipes of doc/building.md."""

import platform
import re

import pytest

from harness import BUILD, ROOT

COMPLETE = """
source /usr/share/bash-completion/bash_completion
source "$1/share/bash-completion/completions/bprof"
compopt() { :; }
COMP_LINE=$2 COMP_POINT=${#2} COMP_WORDS=(${2//=/ = }) COMP_WORDBREAKS=' ='
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_bprof bprof
echo "${COMPREPLY[@]}"
"""


# Stands in for every tool that ./bootstrap runs, on a machine where nothing is installed, and where
# two of the packages conflict with others.
PACKAGE_TOOL = """#!/bin/sh
tool=${0##*/}
echo "$tool $*" >>"$LOG"
case "$tool $*" in
sudo*) exec "$@" ;;
"apt-get install"*" libunwind-dev"* | "apt-get install"*" gcc-aarch64-linux-gnu"*) exit 100 ;;
"apt-get"*download*) touch package.deb ;;
dpkg-deb*) mkdir -p "$3/usr" ;;
"dpkg --print-architecture") echo amd64 ;;
esac
"""


def recipe(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "doc/building.md").read_text(), re.S)[1]


def assert_finds_the_slow_line(work, *options, cwd="."):
    work.run("./words", cwd=cwd)
    work.bprof(*options, "words", cwd=cwd)
    assert int(work.column("words.c.bprof")[work.line_of("words.c", "strlen(text)")]) > 0


@pytest.fixture
def words(work):
    work.copy("demo/words.c")
    work.env["PKG_CONFIG_PATH"] = str(work.prefix / "lib/pkgconfig")
    return work


def test_make_recipe(words):
    words.write("Makefile", recipe("make"))
    words.run("make", "PROFILE=1")
    assert_finds_the_slow_line(words)


def test_cmake_recipe(words):
    words.write("CMakeLists.txt", recipe("cmake"))
    words.run("cmake", "-S", ".", "-B", "build", "-DPROFILE=ON")
    words.run("cmake", "--build", "build")
    assert_finds_the_slow_line(words, "-d", "..", cwd="build")


@pytest.mark.parametrize("command", ["build", "check"])
def test_bootstrap_removes_no_package_and_adds_no_architecture(work, command):
    for tool in ("apt-get", "apt-cache", "dpkg", "dpkg-deb", "dpkg-query", "sudo", "make"):
        work.write(f"tools/{tool}", PACKAGE_TOOL).chmod(0o755)
    work.write("configure", PACKAGE_TOOL).chmod(0o755)
    work.write("bootstrap", (ROOT / "bootstrap").read_text())
    work.run("sh", "bootstrap", command, env={"PATH": f"{work / 'tools'}:{work.env['PATH']}",
                                              "LOG": str(work / "log"), "UNPACKED": ""})
    log = (work / "log").read_text().splitlines()
    installs = [line for line in log if line.startswith("apt-get install")]
    assert installs and all("--no-remove" in line for line in installs)
    assert not [line for line in log if "add-architecture" in line or ":arm64" in line]
    assert (work / "build/unpacked" / platform.machine()).is_dir() and log[-1].startswith("make")


def test_destdir_and_uninstall(work):
    def files():
        return [path for path in work.path.rglob("*") if not path.is_dir()]
    settings = ["-s", "-C", BUILD, f"DESTDIR={work.path}", "prefix=/opt/bprof"]
    work.run("make", *settings, "install")
    assert work / "opt/bprof/bin/bprof" in files()
    assert all(path.is_relative_to(work / "opt/bprof") for path in files())
    assert not any(bytes(work.path) in path.read_bytes() for path in files())
    work.run("make", *settings, "uninstall")
    assert files() == []


@pytest.mark.parametrize("page", ["man1/bprof.1", "man3/libbmon.3"])
def test_manual_pages_pass_mandoc(work, page):
    assert work.run("mandoc", "-Tlint", "-Wwarning", work.prefix / "share/man" / page).stdout == ""


def test_help_and_manual_name_every_option(work):
    table = (ROOT / "bprof/cli/options.c").read_text()
    options = re.findall(r'\{"([a-z-]+)", \w+_argument', table)
    assert len(options) > 20
    usage, manual = work.bprof("--help").stdout, (ROOT / "doc/bprof.1").read_text()
    assert [name for name in options if f"--{name}" not in usage] == []
    assert [name for name in options if f"Fl -{name}" not in manual] == []


@pytest.mark.parametrize("line, completions", [
    ("bprof --fl", "--flat"), ("bprof --export=c", "callgrind"),
    ("bprof --so", "--sort= --source-map="),
    ("bprof --flat wor", "words.c"), ("bprof --record bpro", "bprof"),
])
def test_bash_completion(words, line, completions):
    result = words.run("bash", "-c", COMPLETE, "bash", words.prefix, line)
    assert set(result.stdout.split()) == set(completions.split())


def test_links_between_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "doc").glob("*.md")]
    links = [page.parent / target for page in pages
             for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text())]
    assert len(links) > 10 and [link for link in links if not link.exists()] == []
