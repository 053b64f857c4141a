// Whole stacks, the heaviest first.
import { costColumn, linePlace, lineUrl, nameCell, runUrl, textColumn } from "./cells.js";
import { switcher } from "./controls.js";
import { h, heading } from "./dom.js";
import { briefName, formatCount, splitName } from "./format.js";
import { List } from "./list.js";
import { wholeStacks } from "./paths.js";
import { amend, indexParam, param, visit } from "./route.js";
import { Table } from "./table.js";
import { tableCard } from "./view_tables.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */

const CALLERS_IN_ROW = 16;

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
  const { names, siteName, siteFunction, siteLine } = analysis.profile;
  /** @type {number[]} */
  let sites = [];
  /** @param {number} place */
  const link = (place) => lineUrl(analysis, siteLine[sites[place]]);
  const list = new List({
    label: "Frames",
    rowHeight: 24,
    render(place) {
      const name = names[siteName[sites[place]]];
      return h("a", { class: "row", href: link(place), tabindex: "-1" },
        h("div", "number quiet", String(place + 1)), nameCell(name),
        h("div", "place", h("bdi", "", linePlace(analysis, siteLine[sites[place]]))));
    },
    onMove: (frame) => amend({ frame }),
    onOpen: (place) => visit(link(place)),
  });
  const asRun = h("a", "", "Open as a sequence");
  return {
    element: h("section", "card frames", heading("Frames", asRun),
      h("div", { class: "table", role: "grid" }, list.element)),
    update: () => list.setCursor(indexParam("frame", sites.length)),
    /** @param {Iterable<number>} path */
    show(path) {
      sites = [...path];
      list.reset(sites.length);
      asRun.href = runUrl(sites.map((site) => siteFunction[site]));
    },
  };
}

/** @param {Analysis} analysis */
export function stacksView(analysis) {
  const { names, siteName } = analysis.profile;
  const { paths, costs } = wholeStacks(analysis, !param("recursion"));
  /** @param {Int32Array} path */
  const leafFirst = (path) => Array.from(path, (site) => names[siteName[site]]).reverse();
  const table = new Table({
    name: "Stacks",
    ids: paths.map((_, id) => id),
    sort: "cost",
    alwaysChooses: true,
    columns: [
      costColumn(analysis, costs),
      { key: "depth", title: "Depth", width: "72px", size: (id) => paths[id].length,
        cell: (id) => h("div", "number quiet", formatCount(paths[id].length)) },
      { ...textColumn("stack", "Stack, from the innermost frame",
        (id) => leafFirst(paths[id]).join(" ← ")),
      cell(id) {
        const [leaf, ...callers] = leafFirst(paths[id].slice(-CALLERS_IN_ROW)).map(briefName);
        const unscoped = callers.map((name) => ` ← ${splitName(name)[1]}`);
        return h("div", "", leaf, h("span", "quiet", unscoped.join("")));
      } },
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
        frames.show(paths[shown] || []);
      }
      frames.update();
    },
  };
}
