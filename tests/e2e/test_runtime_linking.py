"""The ways to link libbmon, and what it shows of itself to a program."""

import re
import shlex
import shutil

import pytest

from runtime_support import PROGRAMS, compile_program, profiles, stacks_between_init_and_fini
from harness import BUILD, ROOT, share

INTERPOSED = {"pthread_create", "thrd_create", "sigaction", "signal", "__sysv_signal",
              "sigprocmask", "pthread_sigmask", "sigaltstack", "__gmon_start__"}
GPROF = {"__monstartup", "monstartup", "_mcleanup", "moncontrol", "mcount", "_mcount", "__fentry__"}

# None of these allocates, waits, or is a cancellation point.
RIGHTS = {"setuid", "seteuid", "setreuid", "setresuid", "chroot"}
SAFE_IN_THE_HANDLER = {"memcpy", "memset", "memcmp", "bcmp", "strlen", "getauxval",
                       "_dl_find_object", "strerrordesc_np", "memmove", "_setjmp", "_longjmp",
                       "_GLOBAL_OFFSET_TABLE_", "clone", "__errno_location"}


def symbols(work, *arguments):
    output = work.run("nm", "--format=just-symbols", *arguments).stdout
    return {line for line in output.splitlines() if line and not line.endswith(":")}


def assert_profiles(work, program="prog"):
    assert work.run(f"./{program}", 60, status=3).stderr == ""
    assert profiles(work.path) == ["bmon.out"] and not (work / "gmon.out").exists()
    flat = work.view("--flat", program)
    assert share(flat, "inclusive", function="main") > 0.7
    assert share(flat, "inclusive", function="work") > 0.7


@pytest.mark.parametrize("line", [
    "gcc -pg spin.o -L{lib} -lbmon -lm",
    "gcc spin.o -L{lib} -lbmon",
    "gcc -L{lib} -lbmon spin.o -lbmon",
    "gcc -no-pie -Wl,--as-needed,--gc-sections -L{lib} -lbmon spin.o",
    "gcc -pg counted.o -L{lib} -lbmon",
    "gcc counted.o -L{lib} -lbmon",
    "gcc spin.o {lib}/libbmon.a",
    "gcc {lib}/libbmon.a -pg spin.o",
    "gcc spin.o {lib}/libbmon.so",
    "gcc -static spin.o {lib}/libbmon.a",
    "gcc -static spin.o -L{lib} -lbmon",
    "gcc -static -pg counted.o -L{lib} -lbmon",
    "gcc -static -Wl,--eh-frame-hdr,--gc-sections -L{lib} -lbmon spin.o",
    "gcc -static-pie spin.o -L{lib} -lbmon",
    "clang -fuse-ld=lld -static-pie spin.o -L{lib} -lbmon",
    "gcc -fuse-ld=mold -static-pie spin.o -L{lib} -lbmon-static",
    "gcc -fuse-ld=gold spin.o -L{lib} -lbmon",
    "gcc -fuse-ld=gold -static spin.o -L{lib} -lbmon-static",
    "gcc -fuse-ld=mold -pg -L{lib} -lbmon spin.o",
    "gcc -fuse-ld=mold -static spin.o -L{lib} -lbmon-static",
    "gcc -flto -O1 -g {source} -L{lib} -lbmon",
    "clang -pg spin.o -L{lib} -lbmon",
    "clang -fuse-ld=lld -L{lib} -lbmon spin.o",
    "clang -fuse-ld=lld spin.o {lib}/libbmon.a",
    "clang -fuse-ld=lld -static spin.o -L{lib} -lbmon",
    "g++ -g -x c++ {source} -L{lib} -lbmon",
])
def test_link_line(work, objects, line):
    line = line.format(lib=work.prefix / "lib", source=PROGRAMS / "spin.c")
    words = [objects / word if word.endswith(".o") else word for word in shlex.split(line)]
    assert work.run(*words, "-o", "prog").stderr == ""
    if "g++" in line:
        work.run("./prog", 60, status=3)
        assert share(work.view("--flat", "prog"), "inclusive", function="main") > 0.7
    else:
        assert_profiles(work)


@pytest.fixture(scope="module")
def objects(shared_work):
    compile_program(shared_work, "spin.c", "spin.o", "-c")
    compile_program(shared_work, "spin.c", "counted.o", "-c", "-pg")
    return shared_work.path


def test_static_cpp_keeps_its_own_unwinder(work):
    compile_program(work, "destructors.cpp", "prog", "-static", *work.link_bmon)
    assert work.run("./prog", 300).stdout == "done\n"
    stacks = stacks_between_init_and_fini(work)
    assert stacks and not any(row["truncated"] for row in stacks)


def test_a_library_and_its_program_may_both_link_it(work):
    compile_program(work, "plugin.c", "libboth.so", "-shared", "-fPIC", *work.link_bmon)
    compile_program(work, "spin.c", "prog", *work.link_bmon, "-Wl,--no-as-needed", "./libboth.so")
    assert_profiles(work)


def test_a_plugin_that_links_it_may_be_closed(work):
    for name in "ab":
        compile_program(work, "plugin.c", f"{name}.so", "-shared", "-fPIC", "-DPADDING=1",
                        f"-DNAME=plugin_{name}", *(work.link_bmon if name == "a" else []))
    compile_program(work, "plugin_host.c", "prog")
    work.run("./prog", 50)
    assert share(work.view("--flat", "prog"), "inclusive", function="plugin_b") > 0.4


def test_a_staged_install_links_through_pkg_config_and_uninstalls(work):
    place = [f"DESTDIR={work / 'stage'}", f"prefix={work / 'final'}"]
    work.run("make", "-s", "-C", BUILD, "install", *place)
    shutil.copytree(work / f"stage{work / 'final'}", work / "final")
    flags = work.run("pkg-config", "--cflags", "--libs", "bmon",
                     env={"PKG_CONFIG_PATH": str(work / "final/lib/pkgconfig")}).stdout
    compile_program(work, "pausing.c", "pausing", *shlex.split(flags))
    compile_program(work, "spin.c", "prog", work / "final/lib/libbmon.a")
    assert_profiles(work)
    work.run("make", "-s", "-C", BUILD, "uninstall", *place)
    assert [path for path in (work / "stage").rglob("*") if not path.is_dir()] == []


@pytest.mark.parametrize("name, option, extra", [
    ("bmon-dynamic.a", "-g", GPROF | RIGHTS | {"dlclose"}), ("bmon-static.a", "-g", GPROF | RIGHTS),
    ("bprof/libbmon-preload.so", "-D",
     GPROF | {"dlclose", "_exit", "_Exit", "__asan_default_options"})])
def test_only_the_interface_and_the_interposers_are_exported(work, name, option, extra):
    exported = symbols(work, option, "--defined-only", work.prefix / "lib" / name)
    assert {"bmon_pause", "bmon_resume"} <= exported
    assert {symbol for symbol in exported if not symbol.startswith("bmon_")} == INTERPOSED | extra


def test_a_linked_program_needs_no_new_library(work):
    compile_program(work, "spin.c", "prog", *work.link_bmon)
    for path in ("prog", work.prefix / "lib/bprof/libbmon-preload.so"):
        needed = re.findall(r"Shared library: \[(.*)\]", work.run("readelf", "-d", path).stdout)
        assert [name for name in needed if not name.startswith("ld-linux")] == ["libc.so.6"]


def test_a_static_link_needs_no_archive_of_libunwind_or_liblzma(work, objects):
    read = work.run("gcc", "-static", "-Wl,--trace", objects / "spin.o", *work.link_bmon).stdout
    assert "bmon-static.a" in read and not re.search("libunwind|liblzma", read)


def test_the_handler_calls_only_what_is_safe(work):
    sources = sorted((ROOT / "libbmon/sigsafe").glob("*.c"))
    built = [BUILD / "libbmon/sigsafe" / f"{source.stem}.o" for source in sources]
    built.append(BUILD / "libbmon/libunwind_image.o")
    defined = symbols(work, "-g", "--defined-only", *built)
    assert "handle_signal" in defined
    assert symbols(work, "-u", *built) - defined <= SAFE_IN_THE_HANDLER


def test_the_manual_page_is_clean(work):
    work.run("mandoc", "-Tlint", work.prefix / "share/man/man3/libbmon.3")
