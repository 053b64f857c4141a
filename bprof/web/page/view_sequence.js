// A run of frames, with what leads into it and out of it. A click extends the run.
import { callsColumn, costColumn, functionColumn, measureColumn, nameColumn } from "./cells.js";
import { partOf } from "./controls.js";
import { button, fill, h, heading, notice } from "./dom.js";
import { functionUrl, lineUrl, runUrl } from "./links.js";
import { aroundCounted, aroundRun, siteStacks } from "./paths.js";
import { param, urlWith, visit } from "./route.js";
import { Table } from "./table.js";
import { recursionSwitcher } from "./view_stacks.js";
import { tableCard } from "./view_tables.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */

/** @param {Analysis} analysis */
function chosenRun({ profile }) {
  const run = /^\d+(\.\d+)*$/.test(param("run")) ? param("run").split(".").map(Number) : [];
  return run.every((id) => id < profile.functions.length) ? run : [];
}

/** @param {Analysis} analysis */
function startChooser(analysis) {
  return tableCard(new Table({
    name: "Choose a frame, to see what leads in and out",
    ids: analysis.liveFunctions(),
    sort: "inclusive",
    link: (id) => runUrl([id]),
    columns: [measureColumn(analysis, analysis.functions, "inclusive"),
      measureColumn(analysis, analysis.functions, "self"), functionColumn(analysis)],
  }));
}

/**
 * The counted calls into and out of one function.
 * @param {Analysis} analysis
 * @param {number} id
 * @param {(id: number) => string} link
 */
export function countedTables(analysis, id, link) {
  const { callers, callees } = aroundCounted(analysis, id);
  return [callers, callees].map(({ costs, calls }, i) => new Table({
    name: i ? "Outgoing" : "Incoming",
    prefix: i ? "out" : "in",
    ids: [...calls.keys()],
    sort: "cost",
    link,
    columns: [costColumn(analysis, costs, "Estimate"),
      callsColumn((other) => Number(calls.get(other))),
      functionColumn(analysis, 1, i ? "Callee" : "Caller")],
  }));
}

/** @param {Analysis} analysis @param {number} id */
function countedView(analysis, id) {
  const [incoming, outgoing] =
    countedTables(analysis, id, (other) => runUrl([other])).map((table) => tableCard(table));
  return partOf(h("div", "sequence", h("section", "card run",
    notice(analysis.profile.functions[id].name,
      "This profile has counted calls and no stacks, so a run cannot grow past one frame. ",
      h("a", { href: functionUrl(analysis, id) }, "Source"))),
  incoming.element, outgoing.element), incoming, outgoing);
}

/**
 * @param {Analysis} analysis
 * @param {number[]} run
 * @param {{prefixes: import("./tally.js").Tallies, lines: number[]}} around
 */
function runCard(analysis, run, { prefixes, lines }) {
  const table = new Table({
    name: "Run",
    prefix: "run",
    ids: run.map((_, place) => place),
    sort: "step",
    link: (place) => lines[place] < 0 ? functionUrl(analysis, run[place])
      : lineUrl(analysis, lines[place]),
    columns: [
      { key: "step", title: "#", width: "56px", text: (place) => String(place + 1),
        cell: (place) => h("div", "quiet", String(place + 1)) },
      costColumn(analysis, prefixes, "Up to here"),
      nameColumn((place) => analysis.profile.functions[run[place]].name),
    ],
  });
  /** @type {(label: string, hint: string, rest: number[]) => HTMLElement} */
  const trim = (label, hint, rest) => button(label, hint, () => visit(runUrl(rest)));
  const recursion = recursionSwitcher();
  const card = h("section", "card run", heading("Run",
    h("span", "count", "outermost frame first"), recursion.element,
    trim("Drop first", "Remove the outermost frame", run.slice(1)),
    trim("Drop last", "Remove the innermost frame", run.slice(0, -1)),
    button("Clear", "Start from another frame", () => visit(urlWith({ run: null })))),
  table.element);
  return partOf(card, table, recursion);
}

/** @param {Analysis} analysis @param {Int32Array[]} paths @param {number[]} run */
function runView(analysis, paths, run) {
  const around = aroundRun(analysis, paths, run), { incoming, outgoing } = around;
  const sides = [incoming, outgoing].map((costs, i) => tableCard(new Table({
    name: i ? "Outgoing" : "Incoming",
    prefix: i ? "out" : "in",
    ids: costs.liveIds(),
    sort: "cost",
    link: (id) => urlWith({ runrow: i ? run.length : 0 },
      new URLSearchParams(runUrl(i ? [...run, id] : [id, ...run]).slice(1))),
    empty: i ? "No frame comes after this run" : "No frame comes before this run",
    columns: [costColumn(analysis, costs), functionColumn(analysis)],
  })));
  const parts = [runCard(analysis, run, around), ...sides];
  return partOf(h("div", "sequence", ...parts.map(({ element }) => element)), ...parts);
}

/** @param {Analysis} analysis */
export function sequenceView(analysis) {
  const { counted } = analysis;
  const paths = counted ? [] : siteStacks(analysis, !param("recursion"));
  let shown = { run: "?", part: partOf(h("div", "")) };
  const element = h("div", "holder");
  const update = () => {
    if (param("run") !== shown.run) {
      const run = chosenRun(analysis);
      // The keyboard stays on its side, so that Enter again follows the heaviest path.
      const side = element.querySelector(".list:focus-within");
      const label = side ? side.getAttribute("aria-label") : "";
      shown = { run: param("run"), part: !run.length ? startChooser(analysis)
        : counted ? countedView(analysis, run[0]) : runView(analysis, paths, run) };
      fill(element, shown.part.element);
      const lists = Array.from(element.querySelectorAll(".list"));
      const list = lists.find((one) => one.getAttribute("aria-label") === label) || lists.pop();
      if (list instanceof HTMLElement) list.focus();
    }
    shown.part.update();
  };
  return { element, update };
}
