"""What the end-to-end tests share: a scratch directory with an installed bprof at hand."""

import contextlib
import json
import math
import os
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TESTDATA = ROOT / "testdata"
SAMPLES = ROOT.parent / "shared" / "samples"
BUILD = Path(os.environ.get("BPROF_BUILD_DIR", ROOT / "build")).resolve()
UNPACKED = Path(os.environ.get("UNPACKED") or ROOT / "build" / "unpacked")  # by ./bootstrap
NOBODY = 65534


class Workspace:
    """A directory in which commands run as a user would type them."""

    def __init__(self, path, prefix):
        self.path = path
        self.prefix = prefix
        self.env = {k: v for k, v in os.environ.items()
                    if not k.startswith(("BPROF", "MAKE", "MFLAGS", "COLUMNS", "NO_COLOR"))}
        self.env["PATH"] = f"{prefix / 'bin'}:{os.environ['PATH']}:{UNPACKED}/cross-gcc/usr/bin"
        self.link_bmon = [f"-I{prefix / 'include'}", f"-L{prefix / 'lib'}", "-lbmon"]

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def copy(self, *names):
        """Copies files of testdata/ here, without their folders."""
        for name in names:
            shutil.copyfile(TESTDATA / name, self.path / Path(name).name)

    def options(self, env=None, cwd=".", unprivileged=False, **more):
        """The subprocess arguments of a command that runs here."""
        if unprivileged and os.geteuid() == 0:
            self.path.chmod(0o777)
            more.update(user=NOBODY, group=NOBODY, extra_groups=[])
        if more.setdefault("text", True):
            more["errors"] = "surrogateescape"
        return dict(cwd=self.path / cwd, env={**self.env, **(env or {})}, **more)

    def run(self, *command, status=0, timeout=120, **more):
        """Runs a command to its end. `status` is the exit status it must give, or None for any."""
        if "input" not in more:
            more.setdefault("stdin", subprocess.DEVNULL)
        result = subprocess.run([str(word) for word in command], capture_output=True,
                                timeout=timeout, **self.options(**more))
        assert status in (None, result.returncode), (command, result.returncode, result.stderr)
        return result

    def start(self, *command, **more):
        return subprocess.Popen([str(word) for word in command], **self.options(**more))

    def build(self, *sources, output="prog", flags=("-O1", "-g"), cc="gcc", bmon=True, libs=()):
        """Copies sources of testdata/ here, and compiles them into one program."""
        self.copy(*sources)
        names = [Path(s).name for s in sources if not s.endswith((".h", ".hpp"))]
        self.run(cc, *flags, "-o", output, *names, *(self.link_bmon if bmon else []), *libs)

    def bprof(self, *arguments, **more):
        return self.run("bprof", *arguments, **more)

    def view(self, *arguments, **more):
        """A view's JSON: `view("--flat", "prog")`."""
        return json.loads(self.bprof("--json", *arguments, **more).stdout)

    def line_of(self, name, marker):
        """The number of the one line of a source that holds `marker`."""
        lines = (self.path / name).read_bytes().split(b"\n")
        (number,) = [n for n, line in enumerate(lines, 1) if marker.encode() in line]
        return number

    def column(self, name):
        """The first column of an annotated copy, by line number."""
        lines = (self.path / name).read_bytes().split(b"\n")
        return {n: line.split()[0].decode() for n, line in enumerate(lines, 1) if line}


@contextlib.contextmanager
def scratch_directory():
    """Not one of pytest's own, which unprivileged users cannot enter."""
    with tempfile.TemporaryDirectory(prefix="bprof-test-") as name:
        Path(name).chmod(0o755)
        yield Path(name).resolve()


@contextlib.contextmanager
def installed_copy():
    """The prefix of a fresh install of the build under test."""
    with scratch_directory() as prefix:
        subprocess.run(["make", "-s", "-C", BUILD, "install", f"prefix={prefix}"], check=True,
                       stdout=subprocess.DEVNULL)
        yield prefix


@contextlib.contextmanager
def workspace(prefix):
    with scratch_directory() as path:
        yield Workspace(path, prefix)


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def weight(view, measure, **keys):
    """Sums a measure over the JSON rows that have these keys. `file` is matched by its end."""
    def matches(row):
        return all((row.get(key) or "").endswith(value) if key == "file" else row.get(key) == value
                   for key, value in keys.items())
    return sum(row[measure] for row in view["rows"] if matches(row))


def share(view, measure, **keys):
    return weight(view, measure, **keys) / view["total"]


def assert_share(seen, truth, samples):
    """Allows five standard deviations and two samples: chance fails under one run in a million."""
    tolerance = 5 * math.sqrt(truth * (1 - truth) / samples) + 2 / samples
    assert abs(seen - truth) <= tolerance, f"{seen:.3f} is not {truth:.3f} +- {tolerance:.3f}"
