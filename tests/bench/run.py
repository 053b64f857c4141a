"""Measures an installed bprof beside its peers. Arguments choose among the parts."""

import sys
from pathlib import Path

import counting
import gate
import measure
import outside
import recording
import reporting
import selection

PARTS = [recording.stolen, recording.timed_stolen, recording.brief, recording.startup,
         recording.size, counting.heap, counting.exact_heap, counting.calls, reporting.annotation,
         reporting.stacks, reporting.sums, selection.selection, reporting.viewer,
         outside.outside_stolen, outside.outside_stacks, outside.outside_cpu,
         outside.outside_losses]
SLOW_PARTS = [outside.outside_memory, gate.gate]  # These run only by name.


def main(chosen):
    sys.path.append(str(Path(__file__).parents[1] / "e2e"))
    from harness import installed_copy, workspace

    parts = {part.__name__: part for part in PARTS + SLOW_PARTS}
    if not set(chosen) <= set(parts):
        sys.exit(f"the parts are: {' '.join(parts)}")
    with installed_copy() as prefix:
        measure.print_heading()
        for name in chosen or [part.__name__ for part in PARTS]:
            with workspace(prefix) as work:
                parts[name](work)


if __name__ == "__main__":
    main(sys.argv[1:])
