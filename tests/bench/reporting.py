"""What reading a profile costs: annotation, large profiles, sums, and how each view scales."""

import random
import subprocess
import sys
from pathlib import Path

from measure import cost_of, costs_of, report

FILES, FUNCTIONS_PER_FILE, STATEMENTS = 50, 250, 16  # 20 lines a function
GPROF_PATIENCE = 30
VIEWS = ["--lines", "--flat", "--graph", "--stacks", "--info", "--export=pprof", "--export=folded",
         "--export=callgrind", "--export=dot", "--export=html"]


def pprof(work):
    return work.run("go", "tool", "-n", "pprof").stdout.strip()


def write_program(work, file_count):
    """Each function works, then calls two later ones, so that time is spread over all the lines."""
    work.write("main.c", "#include <stdlib.h>\n#include <time.h>\n"
               + "".join(f"unsigned f{file}_0(unsigned);\n" for file in range(file_count))
               + "int main(int argc, char **argv) {\n  unsigned x = 1;\n"
               + "  while (clock() < atof(argv[1]) * CLOCKS_PER_SEC) {\n"
               + "".join(f"    x = f{file}_0(x);\n" for file in range(file_count)) + "  }\n}\n")
    for file in range(file_count):
        text = ""
        for number in reversed(range(FUNCTIONS_PER_FILE)):
            calls = "".join(f" + f{file}_{callee}(x)" for callee in (2 * number + 1, 2 * number + 2)
                            if callee < FUNCTIONS_PER_FILE)
            body = "".join(f"  x = x * {2 * (number + line) + 3} + (x >> {line + 1});\n"
                           for line in range(STATEMENTS))
            text += f"unsigned f{file}_{number}(unsigned x) {{\n{body}  return x{calls};\n}}\n\n"
        work.write(f"part{file}.c", text)
    objects = ["main.o"] + [f"part{file}.o" for file in range(file_count)]
    work.run("make", "-j2", "CFLAGS=-O1 -g -fno-inline", *objects, timeout=900)
    work.run("gcc", "-o", "prog", *objects, *work.link_bmon)
    work.run("gcc", "-pg", "-o", "prog-pg", *objects)
    work.run("./prog", file_count / 10, env={"BPROF_HZ": "1000"})


def annotation(work):
    write_program(work, FILES // 10)
    small = cost_of(work, "bprof", "prog")
    write_program(work, FILES)
    work.bprof("--export=pprof", "-o", "prog.pb.gz", "prog")
    ours, theirs = costs_of(work, ["bprof", "prog"], [pprof(work), "-list", ".", "prog.pb.gz"],
                            runs=21)
    what = "Annotating 250,000 lines"
    report(what, "s", ours.seconds, "`pprof -list .`", theirs.seconds, 1 / 3)
    report(what, "MB", ours.megabytes, "`pprof -list .`", theirs.megabytes, 0.6)
    report(what, "s", ours.seconds, "a tenth of them", small.seconds, 11)
    work.run("./prog-pg", "2")
    try:
        work.run("gprof", "-l", "-b", "-p", "prog-pg", timeout=GPROF_PATIENCE)
        peer, seconds = "`gprof -l`", cost_of(work, "gprof", "-l", "-b", "-p", "prog-pg", runs=1)[0]
    except subprocess.TimeoutExpired:
        peer, seconds = "`gprof -l`, stopped after", GPROF_PATIENCE
    ours = cost_of(work, "bprof", "prog-pg", "gmon.out")
    report(f"{what} from gmon.out", "s", ours.seconds, peer, seconds)


def write_stacks(work, count):
    """Distinct stacks 24 to 40 deep: random walks on a call graph of 20,000 functions."""
    chance = random.Random(1)
    callees = [chance.sample(range(20000), 4) for _ in range(20000)]
    with open(work / "stacks.txt", "w") as out:
        for _ in range(count):
            function, names, turns = 0, [], chance.getrandbits(80)
            for _ in range(chance.randint(24, 40)):
                names.append(f"function_{function}")
                function, turns = callees[function][turns & 3], turns >> 2
            print(";".join(names), chance.randint(1, 9), file=out)
    work.bprof("--export=pprof", "-o", f"{count}.pb.gz", "-i", "stacks.txt", timeout=900)
    return f"{count}.pb.gz"


def stacks(work):
    files = {count: write_stacks(work, count) for count in (100000, 1000000)}
    for count, name in files.items():
        ours = cost_of(work, "bprof", "--flat", "-i", name)
        theirs = cost_of(work, pprof(work), "-top", name, runs=1)
        what = f"`--flat`, {count:,} stacks"
        report(what, "s", ours.seconds, "`pprof -top`", theirs.seconds, 0.2)
        report(what, "MB", ours.megabytes, "`pprof -top`", theirs.megabytes, 0.6)
    report(what, "MB", ours.megabytes, most=400)
    for view in VIEWS:
        small, large = costs_of(work, *(["bprof", view, "-i", name] for name in files.values()),
                                runs=3)
        report(f"`{view}`, 1,000,000 stacks", "s", large.seconds, "a tenth", small.seconds, 11)


def sums(work):
    work.build("annotate/stb_driver.c", flags=["-O2", "-g"], libs=["-lm"])
    for folder in ("100", "1000"):
        (work / folder).mkdir()
    for run in range(1000):
        work.run("./prog", "1", env={"BPROF_HZ": "1000"})
        for folder in ("100", "1000") if run < 100 else ("1000",):
            (work / folder / f"bmon.out.{run}").hardlink_to(work / "bmon.out")
    few, many = costs_of(work, ["bprof", "--flat", "prog", "100"],
                         ["bprof", "--flat", "prog", "1000"])
    report("Summing 1,000 runs", "s", many.seconds, "100 runs", few.seconds, 11)
    report("Summing 1,000 runs", "MB", many.megabytes, "100 runs", few.megabytes, 1.25)


def viewer(work):
    print(flush=True)
    subprocess.run([sys.executable, Path(__file__).parent / "viewer.py", work.prefix / "bin/bprof"],
                   check=True)
