// What is known of one source line: its costs, the callers that reach it and the calls it makes.
import { costColumn, functionColumn, functionUrl, linePlace, lineUrl, MEASURES, nameColumn, runUrl,
  shareLabel, signClass, textColumn } from "./cells.js";
import { partOf } from "./controls.js";
import { h, heading } from "./dom.js";
import { briefName, formatCost, formatError } from "./format.js";
import { aroundLine } from "./paths.js";
import { Table } from "./table.js";
import { countedTables } from "./view_sequence.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */

/** @param {Analysis} analysis @param {number} id */
function lineCosts(analysis, id) {
  const name = analysis.lineName(id);
  /** @type {import("./analysis.js").Measure[]} */
  const measures = ["own", "self", "inclusive"];
  return h("div", "line-costs",
    h("a", { class: "name", href: runUrl([analysis.lineFunction[id]]), title: name },
      briefName(name)),
    ...measures.flatMap((measure) => {
      const cost = analysis.lines[measure].get(id);
      return [h("span", { title: MEASURES[measure].hint }, MEASURES[measure].title),
        h("span", { class: `number amount ${signClass(analysis, cost.weight)}`,
          title: formatCost(analysis, cost.weight) }, shareLabel(analysis, cost)),
        h("span", { class: "number quiet", title: "At 95% confidence" },
          formatError(analysis, cost))];
    }));
}

/** @param {Analysis} analysis @param {number} id */
function stackTables(analysis, id) {
  const { callers, callees } = aroundLine(analysis, id), { lines } = analysis.profile;
  const callerIds = callers.liveIds();
  const isLocal = callerIds.every((line) => lines[line].file === lines[id].file);
  /** @param {number} line */
  const place = (line) => isLocal ? String(lines[line].line) : linePlace(analysis, line);
  return [new Table({
    name: "Reached from", prefix: "in", ids: callerIds, sort: "cost",
    empty: analysis.profile.hasStacks ? "No caller was seen" : "This profile has no stacks",
    link: (line) => lineUrl(analysis, line),
    columns: [costColumn(analysis, callers),
      nameColumn((line) => analysis.lineName(line), 1, "Reached from"),
      { ...textColumn("line", "Line", place, 1, "place"), ...isLocal && { width: "76px" } }],
  }), new Table({
    name: "Calls", prefix: "out", ids: callees.liveIds(), sort: "cost",
    empty: analysis.profile.hasStacks ? "No call was seen" : "This profile has no stacks",
    link: (callee) => functionUrl(analysis, callee),
    columns: [costColumn(analysis, callees), functionColumn(analysis, 1, "Calls")],
  })];
}

/** @param {Analysis} analysis @param {number} number @param {number | undefined} id */
export function linePanel(analysis, number, id) {
  if (id === undefined)
    return partOf(h("section", "card line-panel", h("div", "", heading(number ? `Line ${number}`
      : "No line chosen"), h("p", "table-message", number ? "No sample has this line on its stack"
      : "Choose a line to see its callers and calls"))));
  const tables = !analysis.counted ? stackTables(analysis, id)
    : countedTables(analysis, analysis.lineFunction[id], (other) => functionUrl(analysis, other));
  return partOf(h("section", "card line-panel",
    h("div", "", heading(`Line ${number}`), lineCosts(analysis, id)),
    ...tables.map(({ element }) => element)), ...tables);
}
