// What is known of one source line: its costs, the callers that reach it and the calls it makes.
import { costColumn, functionColumn, linePlace, MEASURES, nameColumn, shareLabel, signClass,
  textColumn } from "./cells.js";
import { partOf } from "./controls.js";
import { h, heading } from "./dom.js";
import { briefName, formatCost, formatCount, formatError } from "./format.js";
import { functionUrl, lineUrl, runUrl } from "./links.js";
import { aroundLine } from "./paths.js";
import { Table } from "./table.js";
import { countedTables } from "./view_sequence.js";
import { hasWhys, reasonsOf } from "./why.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */

/** A panel with more rows than this is given more room. */
const USUAL_PANEL_ROWS = 4;

/** @param {Analysis} analysis @param {number} id */
function reasonsRow(analysis, id) {
  const measure = analysis.lines.own.isEmpty(id) ? "self" : "own";
  const reasons = hasWhys(analysis, measure) ? reasonsOf(analysis, measure, id) : [];
  const words = reasons.filter(({ share }) => share >= 0.005).map(({ text }) => text).join(", ");
  return words ? h("span", { class: "name why", title: words }, words) : null;
}

/**
 * @param {Analysis} analysis
 * @param {number} id
 * @param {number} owners how many functions have the line
 */
function lineCosts(analysis, id, owners) {
  const name = analysis.lineName(id), { calls } = analysis.profile.lines[id];
  /** @type {import("./analysis.js").Measure[]} */
  const measures = ["own", "self", "inclusive"];
  return h("div", "line-costs",
    h("a", { class: "name", href: runUrl([analysis.lineFunction[id]]), title: name },
      owners > 1 ? `${owners} functions, such as ` : null, briefName(name)),
    ...measures.flatMap((measure) => {
      const cost = analysis.lines[measure].get(id);
      return [h("span", { title: MEASURES[measure].hint }, MEASURES[measure].title),
        h("span", { class: `number amount ${signClass(analysis, cost.weight)}`,
          title: formatCost(analysis, cost.weight) }, shareLabel(analysis, cost)),
        h("span", { class: "number quiet", title: "At 95% confidence" },
          formatError(analysis, cost))];
    }), reasonsRow(analysis, id), analysis.hasCalls && calls
      ? h("span", "name", `${formatCount(calls)} call${calls === 1 ? "" : "s"} made`) : null);
}

/** @param {string} title @param {number} count */
function countedTitle(title, count) {
  return count > 1 ? `${title} (${formatCount(count)})` : title;
}

/** @param {Analysis} analysis @param {number} id @param {ReturnType<aroundLine>} around */
function stackTables(analysis, id, { callers, callees, lineInCallee }) {
  const { lines, functions, siteLine, siteFunction, hasStacks } = analysis.profile;
  const sites = callers.liveIds(), calleeIds = callees.liveIds();
  const isLocal = sites.every((site) => lines[siteLine[site]].file === lines[id].file);
  /** @param {number} site */
  const place = (site) =>
    isLocal ? String(lines[siteLine[site]].line) : linePlace(analysis, siteLine[site]);
  /** @param {number} site */
  const name = (site) => lines[siteLine[site]].name || functions[siteFunction[site]].name;
  return [new Table({
    name: "Reached from", prefix: "in", ids: sites, sort: "cost",
    empty: hasStacks ? "No caller was seen" : "This profile has no stacks",
    link: (site) => lineUrl(analysis, siteLine[site]),
    columns: [costColumn(analysis, callers),
      nameColumn(name, 1, countedTitle("Reached from", sites.length)),
      { ...textColumn("line", "Line", place, 1, "place"), isOptional: !isLocal,
        ...isLocal && { width: "64px" } }],
  }), new Table({
    name: "Calls", prefix: "out", ids: calleeIds, sort: "cost",
    empty: hasStacks ? "No call was seen" : "This profile has no stacks",
    link: (callee) => lineUrl(analysis, lineInCallee(callee)),
    columns: [costColumn(analysis, callees),
      functionColumn(analysis, 1, countedTitle("Calls", calleeIds.length))],
  })];
}

/** @param {Analysis} analysis @param {number} number @param {number | undefined} id */
export function linePanel(analysis, number, id) {
  if (id === undefined)
    return partOf(h("section", "card line-panel", h("div", "", heading(number ? `Line ${number}`
      : "No line chosen"), h("p", "table-message", number ? "No sample has this line on its stack"
      : "Choose a line to see its callers and calls"))));
  const around = aroundLine(analysis, id);
  const tables = !analysis.counted ? stackTables(analysis, id, around)
    : countedTables(analysis, analysis.lineFunction[id], (other) => functionUrl(analysis, other));
  const isLong = tables.some(({ options }) => options.ids.length > USUAL_PANEL_ROWS + 1);
  return partOf(h("section", `card line-panel ${isLong ? "long" : ""}`,
    h("div", "", heading(`Line ${number}`), lineCosts(analysis, id, around.owners.size)),
    ...tables.map(({ element }) => element)), ...tables);
}
