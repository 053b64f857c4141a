"""The day's work: build directories, wrappers, filters by line and module, and editors."""

import os
import re
import shutil
import signal
import time

import pytest

from harness import TESTDATA, share
from viewer_profiles import Frame, Stack, pprof

SOURCES = ["app/main.c", "util/util.c", "util/unused.c"]
BUILDS = {
    "cmake": ("CMakeLists.txt", f"project(p C)\nadd_executable(prog {' '.join(SOURCES)})\n",
              "cmake -Wno-dev -B build -DCMAKE_BUILD_TYPE={} && make -C build",
              "RelWithDebInfo", "Release"),
    "meson": ("meson.build", f"project('p', 'c')\nexecutable('prog', {SOURCES})\n",
              "meson setup --buildtype={} build && ninja -C build", "debugoptimized", "release")}
CARGO = '[package]\nname = "prog"\nversion = "0.1.0"\n[profile.release]\ndebug = {}\n'


@pytest.fixture
def project(work):
    shutil.copytree(TESTDATA / "project", work.path, dirs_exist_ok=True,
                    copy_function=shutil.copyfile)
    return work


@pytest.fixture
def recorded(project):
    project.run("gcc", "-O1", "-g", "-o", "prog", *SOURCES)
    project.bprof("--record", "--no-report", "./prog")
    return project


def copies(work):
    return sorted(str(path.relative_to(work.path)) for path in work.path.rglob("*.bprof"))


def place(work, source, marker):
    return f"{source}:{work.line_of(source, marker)}"


def build_with(work, system, has_lines):
    name, text, command, *kinds = BUILDS[system]
    work.write(name, text)
    work.run("sh", "-c", command.format(kinds[not has_lines]))


@pytest.mark.parametrize("system", BUILDS)
def test_a_build_directory_needs_no_option(project, system):
    build_with(project, system, has_lines=True)
    summary = project.bprof("--record", "./prog", cwd="build").stderr
    assert f"../{place(project, 'util/util.c', 'hottest')}" in summary and copies(project) == []
    lines = project.view("--lines", "prog", cwd="build")
    assert share(lines, "own", file="util.c") == pytest.approx(0.75, abs=0.1)
    refusal = project.bprof("prog", cwd="build", status=1).stderr
    project.bprof("-d", re.search(r"-d (\S+) writes", refusal)[1], "prog", cwd="build")
    assert copies(project) == ["app/main.c.bprof", "util/unused.c.bprof", "util/util.c.bprof"]


def test_a_plain_build_directory_takes_the_root_from_the_sources(project):
    (project / "out").mkdir()
    project.run("gcc", "-O1", "-g", "-o", "prog", *[f"../{name}" for name in SOURCES], cwd="out")
    project.bprof("--record", "--no-report", "./prog", cwd="out")
    result = project.bprof("--lines", "prog", cwd="out")
    assert "the project's root" in result.stderr
    assert f"../{place(project, 'util/util.c', 'hottest')}" in result.stdout


@pytest.mark.parametrize("system, advice", [("cmake", "RelWithDebInfo"),
                                            ("meson", "debugoptimized")])
def test_advice_speaks_the_build_system(project, system, advice):
    build_with(project, system, has_lines=False)
    assert advice in project.bprof("--record", "./prog", cwd="build").stderr


def test_cargo(work):
    work.write("src/main.rs", """fn main() {
        let start = std::time::Instant::now();
        while start.elapsed().as_millis() < 200 { // hot
        }
    }""")
    for debug, expected in [("false", "debug = true"), ("true", "src/main.rs:3")]:
        work.write("Cargo.toml", CARGO.format(debug))
        work.run("cargo", "build", "--offline", "--release", env={"CARGO_HOME": str(work / "home")})
        assert expected in work.bprof("--record", "./prog", cwd="target/release").stderr


@pytest.mark.parametrize("pattern", ["^locked$", r"util\.c$"])
def test_a_wrapper_passes_its_time_to_its_callers(recorded, pattern):
    lines = recorded.view("--lines", f"--wrapper={pattern}", "prog")
    shares = [share(lines, "own", file="main.c", line=recorded.line_of("app/main.c", marker))
              for marker in ("in main", "first caller", "second caller")]
    assert shares == pytest.approx([0.25, 0.5, 0.25], abs=0.08)
    assert share(lines, "own", file="util.c") == 0 < share(lines, "self", file="util.c")
    assert "matches no" in recorded.bprof("--lines", "--wrapper=nothing", "prog").stderr


def test_only_sampled_files_are_copied(recorded):
    recorded.bprof("--sampled-only", "prog")
    assert copies(recorded) == ["app/main.c.bprof", "util/util.c.bprof"]


def test_focus_on_a_line_says_its_share_of_the_whole(recorded):
    whole, line = recorded.view("--lines", "prog"), recorded.line_of("app/main.c", "first caller")
    for spelling in ("main.c", "app/main.c", recorded / "app/main.c"):
        part = recorded.view("--lines", f"--focus={spelling}:{line}", "prog")
        assert part["total"] / whole["total"] == share(whole, "inclusive", file="main.c", line=line)
    text = recorded.bprof("--lines", f"--focus=main.c:{line}", "prog").stdout
    assert f"{100 * part['total'] / whole['total']:.1f}% of" in text
    rest = recorded.view("--lines", f"--ignore=main.c:{line}", "prog")
    assert rest["total"] + part["total"] == whole["total"]


def test_focus_on_a_module(project):
    project.run("gcc", "-shared", "-fPIC", "-s", "-o", "libshared.so", "util/util.c")
    project.run("gcc", "-g", "-o", "prog", "app/main.c", "./libshared.so")
    project.bprof("--record", "--no-report", "./prog")
    part = project.view("--flat", "--focus=libshared", "prog")
    assert part["total"] == pytest.approx(15e7, rel=0.2)


def test_stacks_have_lines_and_inclusive_lines_skip_the_start_up(recorded):
    assert f"main.c:{recorded.line_of('app/main.c', 'first caller')}" in \
        recorded.bprof("--stacks", "prog").stdout
    # A start-up line that a sample happens to hit is rightly listed, so only main's stacks count.
    listing = ["--lines", "--inclusive", "--focus=^main$", "prog"]
    assert "_start" not in recorded.bprof(*listing).stdout
    assert "_start" in recorded.bprof("-n0", *listing).stdout


def test_shown_paths_open_and_shortened_names_differ(work):
    names = [f"example.org/a/long/path/of/packages/store.(*{kind}).Process"
             for kind in ("Reader", "Writer")]
    names += [f"numeric::dense::Matrix<{kind}, 4, 4>::multiply(numeric::dense::Vector const&) const"
              for kind in ("double", "float")]
    work.write("include/shop/slice.h", "a\nb\nc\nd\n")
    work.write("p.pb", pprof([Stack([Frame(name, "include/shop/slice.h", line)], 10)
                              for line, name in enumerate(names, 1)]))
    text = work.bprof("--lines", "-i", "p.pb", env={"COLUMNS": "100"}).stdout
    assert text.count(" include/shop/slice.h:") == 4
    text = work.bprof("--flat", "-i", "p.pb", env={"COLUMNS": "80"}).stdout
    assert all(word in text for word in ("Reader", "Writer", "double", "float")), text


def export_warnings(work):
    (work / "build").mkdir()
    work.bprof("--export=quickfix", "-n", 2, "-o", "hot.txt", "-d", "..", "../prog", "../bmon.out",
               cwd="build")
    assert re.fullmatch(r"(\S+:\d+:1: warning: \d+\.\d% own, .*\n){2}",
                        (work / "build/hot.txt").read_text())
    return [(work / name).read_text().splitlines()[work.line_of(name, marker) - 1]
            for name, marker in [("util/util.c", "hottest"), ("app/main.c", "in main")]]


def test_vim_visits_the_hottest_lines(recorded):
    expected = export_warnings(recorded)
    note = "call writefile([getline('.')], 'seen', 'a')"
    recorded.run("vim", "-es", "-N", "-u", "NONE", "-i", "NONE", "-c", "cfile hot.txt", "-c", note,
                 "-c", "cnext", "-c", note, "-c", "qa", cwd="build")
    assert (recorded / "build/seen").read_text().splitlines() == expected


def test_emacs_visits_the_hottest_lines(recorded):
    expected = export_warnings(recorded)
    visit = """(let ((process (get-buffer-process (compile "cat hot.txt"))))
                 (while (memq process compilation-in-progress) (accept-process-output nil 0.1))
                 (dotimes (i 2)
                   (next-error)
                   (with-current-buffer (window-buffer) (princ (thing-at-point 'line)))))"""
    result = recorded.run("emacs", "-Q", "--batch", "--eval", visit, cwd="build")
    assert result.stdout.splitlines() == expected


def test_folded_lines_are_absolute_and_add_up(recorded):
    rows = [row.rsplit(" ", 1)
            for row in recorded.bprof("--export=folded-lines", "prog").stdout.splitlines()]
    heaviest = max(rows, key=lambda row: int(row[1]))[0].split(";")
    assert heaviest[-2:] == [str(recorded / place(recorded, "app/main.c", "first caller")),
                             str(recorded / place(recorded, "util/util.c", "hottest"))]
    folded = recorded.bprof("--export=folded", "prog").stdout.splitlines()
    assert sum(int(row[1]) for row in rows) == sum(int(row.split()[-1]) for row in folded)


def test_a_foreign_base_is_followed_through_an_edit(work):
    work.write("a.go", "first\nhot\n")
    os.utime(work / "a.go", (1, 1))
    work.write("go.pb", pprof([Stack([Frame("main.f", str(work / "a.go"), 2)], 50)]))
    work.bprof("--export=pprof", "-o", "base.pb", "-i", "go.pb")
    work.write("a.go", "first\n\n\nhot\n")
    work.write("now.pb", pprof([Stack([Frame("main.f", str(work / "a.go"), 4)], 80)]))
    rows = work.view("--lines", "--base=base.pb", "-i", "now.pb")["rows"]
    assert [row["line"] for row in rows] == [4]


def test_sigkill_while_annotating_leaves_no_temporary_file(work):
    names = [f"f{number}.c" for number in range(2000)]
    for name in names:
        work.write(name, "line\n" * 200)
    work.write("p.pb", pprof([Stack([Frame("f", name, 1)], 1) for name in names]))
    before = set(os.listdir(work.path))
    with work.start("bprof", "-q", "-i", "p.pb") as process:
        while process.poll() is None and set(os.listdir(work.path)) == before:
            time.sleep(0.001)
        process.send_signal(signal.SIGKILL)
    new = set(os.listdir(work.path)) - before
    assert new and new <= {f"{name}.bprof" for name in names}
    assert all(len(work.column(name)) == 200 for name in new)


@pytest.mark.parametrize("content, status", [(b"main;f 3\n", 1), (pprof([]), None)],
                         ids=["folded", "empty"])
def test_advice_fits_a_foreign_profile(work, content, status):
    work.write("input", content)
    said = work.bprof("-i", "input", status=status).stderr
    said += work.bprof("--flat", "-i", "input").stderr
    assert said and not re.search(r" -g\b|--hz|--wall", said), said


def test_a_report_replaces_the_one_before(recorded):
    recorded.write("report", "old")
    recorded.bprof("--flat", "-o", "report", "prog")
    assert "locked" in (recorded / "report").read_text()


def test_the_instances_of_a_template_are_listed_once(work):
    work.write("a.cc", "template <class T> T add(T n) {\n  for (int i = 0; i < 10000; i++) n++;\n"
                       "  return n + 1;\n}\n")
    work.run("sh", "-c", """printf '%s' '#include "a.cc"
        int main() { for (int i = 0; i < 10000; i++) add(i), add(1.0 * i); }' >main.cc""")
    work.run("g++", "-g", "-o", "prog", "main.cc")
    work.bprof("--record", "--no-report", "./prog")
    text = work.bprof("--list=add", "prog").stdout
    assert text.count("return n + 1") == 1 and "1 more function compiled from them" in text


def test_a_command_is_reported_by_the_name_that_it_was_recorded_by(recorded):
    (recorded / "bin").mkdir()
    (recorded / "prog").rename(recorded / "bin/tool")
    recorded.env["PATH"] += f":{recorded / 'bin'}"
    recorded.bprof("--record", "--no-report", "tool")
    assert share(recorded.view("--flat", "tool"), "inclusive", function="locked") > 0.5
