// Whole stacks, the heaviest first.
import { costColumn, linePlace, nameCell, textColumn } from "./cells.js";
import { switcher } from "./controls.js";
import { h, heading } from "./dom.js";
import { briefName, formatCount, splitName } from "./format.js";
import { lineUrl, runUrl } from "./links.js";
import { List } from "./list.js";
import { wholeStacks } from "./paths.js";
import { MISSING_FRAMES } from "./profile.js";
import { amend, indexParam, param, visit } from "./route.js";
import { Table } from "./table.js";
import { tableCard } from "./view_tables.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */

const FRAMES_IN_ROW = 16;

export function recursionSwitcher() {
  const { element, update } = switcher("recursion", [["", "Canonical"], ["kept", "As recorded"]],
    undefined, ["row"]);
  element.title = "A canonical stack has each repeated run of frames only once";
  return { element, update };
}

/**
 * The frames of one stack, the outermost first.
 * @param {Analysis} analysis
 */
function framesCard(analysis) {
  const { names, siteName, siteFunction } = analysis.profile;
  /** @type {number[]} */
  let sites = [];
  /** @type {number[]} */
  let lines = [];
  /** @param {number} place */
  const link = (place) => lineUrl(analysis, lines[place]);
  const list = new List({
    label: "Frames",
    rowHeight: 24,
    render(place) {
      const name = names[siteName[sites[place]]];
      return h("a", { class: "row", href: link(place), tabindex: "-1" },
        h("div", "number quiet", String(place + 1)), nameCell(name),
        h("div", "place", h("bdi", "", linePlace(analysis, lines[place]))));
    },
    onMove: (frame) => amend({ frame }),
    onOpen: (place) => visit(link(place)),
  });
  const asRun = h("a", "", "Open as a sequence");
  return {
    element: h("section", "card frames", heading("Frames", asRun),
      h("div", { class: "table", role: "grid" }, list.element)),
    update: () => list.setCursor(indexParam("frame", sites.length)),
    /** @param {Iterable<number>} path @param {number[]} itsLines */
    show(path, itsLines) {
      sites = [...path];
      lines = itsLines;
      list.reset(sites.length);
      asRun.href = runUrl(sites.map((site) => siteFunction[site]));
    },
  };
}

/**
 * @param {Analysis} analysis
 * @param {Int32Array[]} paths
 * @returns {import("./table.js").Column}
 */
function stackColumn({ profile: { names, siteName } }, paths) {
  /** @param {number} id */
  const leafFirst = (id) => Array.from(paths[id], (site) => names[siteName[site]]).reverse();
  return {
    ...textColumn("stack", "Stack, from the innermost frame",
      (id) => names[siteName[paths[id][paths[id].length - 1]]]),
    finder(pattern) {
      const isFound = names.map((name) => pattern.test(name));
      return (id) => paths[id].some((site) => isFound[siteName[site]]);
    },
    cell(id) {
      const frames = leafFirst(id), [leaf, ...callers] = frames.slice(0, FRAMES_IN_ROW);
      return h("div", { title: frames.join(" ← ") },
        frames[frames.length - 1] === MISSING_FRAMES ? h("span", "badge", "truncated") : null,
        briefName(leaf),
        h("span", "quiet", ...callers.map((name) => ` ← ${splitName(briefName(name))[1]}`)));
    },
  };
}

/** @param {Analysis} analysis */
export function stacksView(analysis) {
  const { paths, costs, linesOf } = wholeStacks(analysis, !param("recursion"));
  const table = new Table({
    name: "Stacks",
    ids: paths.map((_, id) => id),
    sort: "cost",
    alwaysChooses: true,
    columns: [
      costColumn(analysis, costs),
      { key: "depth", title: "Depth", width: "72px", size: (id) => paths[id].length,
        cell: (id) => h("div", "number quiet", formatCount(paths[id].length)) },
      stackColumn(analysis, paths),
    ],
  });
  const card = tableCard(table, recursionSwitcher()), frames = framesCard(analysis);
  let shown = -1;
  return {
    element: h("div", "split", card.element, frames.element),
    update() {
      card.update();
      if (table.current() !== shown) {
        shown = table.current();
        frames.show(paths[shown] || [], shown < 0 ? [] : linesOf(shown));
      }
      frames.update();
    },
  };
}
