// The ranked lines and functions.
import { callsColumn, codeColumn, errorColumns, functionColumn, measureColumn, nameColumn,
  placeColumn, placeName, textColumn, waitingColumns, whyColumns } from "./cells.js";
import { partOf, switcher } from "./controls.js";
import { h, heading } from "./dom.js";
import { functionUrl, lineUrl } from "./links.js";
import { sparkColumns } from "./sparkline.js";
import { Table } from "./table.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */
/** @typedef {{prefix?: string, limit?: number, sort?: string}} Brevity */

/** @param {Analysis} analysis @param {Brevity} brevity */
export function linesTable(analysis, brevity = {}) {
  const { lines, lead } = analysis;
  return new Table({
    name: "Lines",
    ids: analysis.liveLines(),
    sort: lead,
    tieBreak: (id) => Math.abs(lines.self.weight(id)),
    link: (id) => lineUrl(analysis, id),
    columns: [
      measureColumn(analysis, lines, lead),
      ...errorColumns(analysis, lines[lead]),
      ...waitingColumns(analysis),
      ...lead === "own" && !brevity.limit
        ? [{ ...measureColumn(analysis, lines, "self"), isOptional: true }] : [],
      { ...measureColumn(analysis, lines, "inclusive"), isOptional: Boolean(analysis.running) },
      ...analysis.hasCalls && !analysis.counted
        ? [callsColumn((id) => analysis.profile.lines[id].calls)] : [],
      ...sparkColumns(analysis),
      ...whyColumns(analysis),
      placeColumn(analysis),
      nameColumn((id) => analysis.lineName(id), 2.5),
      ...analysis.hasOwn ? [codeColumn(analysis)] : [],
    ],
    ...brevity,
  });
}

/** @param {Analysis} analysis @param {Brevity} brevity */
export function functionsTable(analysis, brevity = {}) {
  const { functions, hasCalls, profile } = analysis;
  return new Table({
    name: "Functions",
    ids: analysis.liveFunctions(),
    sort: "inclusive",
    tieBreak: (id) => Math.abs(functions.self.weight(id)),
    link: (id) => functionUrl(analysis, id),
    columns: [
      ...analysis.hasOwn ? [measureColumn(analysis, functions, "own")] : [],
      measureColumn(analysis, functions, "self"),
      measureColumn(analysis, functions, "inclusive"),
      ...hasCalls ? [callsColumn((id) => profile.functions[id].calls)] : [],
      functionColumn(analysis, 5),
      textColumn("place", "Defined in",
        (id) => placeName(analysis, profile.functions[id]) || profile.functions[id].module, 2,
        "place"),
    ],
    ...brevity,
  });
}

/**
 * A table under a heading with its filter.
 * @param {Table} table
 * @param {import("./controls.js").Part[]} tools
 */
export function tableCard(table, ...tools) {
  return partOf(h("section", "card",
    heading(table.options.name, table.count, ...tools.map(({ element }) => element),
      table.filter.element),
    table.element), table, ...tools);
}

/** @param {Analysis} analysis */
export function linesView(analysis) {
  return tableCard(linesTable(analysis));
}

/** @param {Analysis} analysis */
export function functionsView(analysis) {
  const table = functionsTable(analysis);
  /** @type {[string, string][]} */
  const orders = [["inclusive", "Overall"], ["self", "Self"]];
  if (analysis.hasOwn) orders.push(["own", "Own"]);
  return tableCard(table, switcher("sort", orders, () => table.order(), ["row"]));
}
