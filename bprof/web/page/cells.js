// The columns and cells that the views share.
import { h } from "./dom.js";
import { briefName, formatCost, formatCount, formatError, formatShare, splitName }
  from "./format.js";
import { highlighted } from "./syntax.js";
import { isExact, isSignificant } from "./uncertainty.js";
import { hasWhys, waitingOf, whysOf, whyWords } from "./why.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */
/** @typedef {import("./analysis.js").Measure} Measure */
/** @typedef {import("./table.js").Column} Column */
/** @typedef {import("./tally.js").Tally} Tally */
/** @typedef {import("./tally.js").Tallies} Tallies */

export const MEASURES = {
  self: { title: "Self", hint: "In this very code" },
  own: { title: "Own", hint: "In this code, and in what it calls outside your sources" },
  inclusive: { title: "Inclusive", hint: "In this code, and in all that it calls" },
};

const WAITING = [
  { key: "waiting", title: "Waiting", hint: "The part that passed off the CPU" },
  { key: "runnable", title: "Runnable", hint: "The part that waited for a CPU" },
  { key: "blocked", title: "Blocked", hint: "The part that waited for an event" },
];

/**
 * The class that gives a difference its colour.
 * @param {Analysis} analysis
 * @param {number} weight
 */
export function signClass({ profile }, weight) {
  return !profile.hasBase || !weight ? "" : weight > 0 ? "more" : "less";
}

/**
 * A share, marked where it is a difference beyond sampling error.
 * @param {Analysis} analysis
 * @param {Tally} cost
 */
export function shareLabel(analysis, cost) {
  const isMarked = analysis.profile.hasBase && isSignificant(analysis, cost);
  return h("span", isMarked ? "share significant" : "share", formatShare(analysis, cost.weight));
}

/** @param {Analysis} analysis @param {Tally} cost */
function costCell(analysis, cost) {
  const cell = h("div", { class: `cost ${signClass(analysis, cost.weight)}`,
    "data-weight": String(cost.weight) });
  if (!cost.weight && !cost.baseWeight) return cell;
  cell.title = `${cost.weight} ${analysis.metric.unit}`;
  if (cost.samples) cell.title += ` in ${formatCount(cost.samples)} samples`;
  cell.style.setProperty("--share", String(Math.min(Math.abs(cost.weight) / analysis.scale, 1)));
  cell.append(h("span", "weight", formatCost(analysis, cost.weight)), shareLabel(analysis, cost));
  return cell;
}

/** @param {Analysis} analysis @param {Tallies} costs @returns {Column} */
export function costColumn(analysis, costs, title = "Cost") {
  return { key: "cost", title, width: analysis.profile.hasBase ? "168px" : "144px",
    size: (id) => Math.abs(costs.weight(id)),
    cell: (id) => costCell(analysis, costs.get(id)) };
}

/**
 * @param {Analysis} analysis
 * @param {import("./analysis.js").Costs} costs
 * @param {Measure} measure
 * @returns {Column}
 */
export function measureColumn(analysis, costs, measure) {
  const { title, hint } = MEASURES[measure];
  const isEstimate = analysis.counted && costs[measure] === analysis.functions.inclusive;
  return { ...costColumn(analysis, costs[measure], isEstimate ? `${title} (estimate)` : title),
    key: measure, hint };
}

/**
 * No column where the profile does not count its samples.
 * @param {Analysis} analysis
 * @param {Tallies} costs
 * @returns {Column[]}
 */
export function errorColumns(analysis, costs) {
  if (!(analysis.profile.hasBase ? analysis.total.samples : analysis.hasIntervals)) return [];
  if (isExact(analysis) && !analysis.profile.hasBase) return [];
  return [{ key: "error", width: "104px", isOptional: true,
    size: (id) => costs.get(id).samples,
    title: analysis.profile.hasBase ? "95% error" : "95% interval",
    hint: "How far sampling alone may have moved the figure on the left",
    cell: (id) => h("div", "number quiet", formatError(analysis, costs.get(id))) }];
}

/** @param {(id: number) => number} calls @returns {Column} */
export function callsColumn(calls) {
  return { key: "calls", title: "Calls", width: "100px", size: calls,
    cell: (id) => h("div", "number", calls(id) ? formatCount(calls(id)) : "") };
}

/**
 * Text that is cut to fit shows whole under the pointer.
 * @param {string} key
 * @param {string} title
 * @param {(id: number) => string} text
 * @returns {Column}
 */
export function textColumn(key, title, text, share = 1, kind = "") {
  return { key, title, text, width: `minmax(0, ${share}fr)`,
    cell: (id) => h("div", { class: kind, title: text(id) }, h("bdi", "", text(id))) };
}

/**
 * A function's name. A long one gives up its arguments and then its scope to the tooltip.
 * @param {string} name
 */
export function nameCell(name) {
  const [scope, rest] = splitName(briefName(name));
  return h("div", { class: "scoped", title: name },
    scope ? h("span", "place quiet", h("bdi", "", scope)) : null, h("span", "name", rest));
}

/**
 * @param {(id: number) => string} name
 * @returns {Column}
 */
export function nameColumn(name, share = 3, title = "Function") {
  return { ...textColumn("function", title, name, share),
    cell: (id) => nameCell(name(id)) };
}

/** @param {Analysis} analysis */
export function functionColumn({ profile }, share = 3, title = "Function") {
  return nameColumn((id) => profile.functions[id].name, share, title);
}

/**
 * Such as "src/sum.c:5".
 * @param {Analysis} analysis
 * @param {{file: number, line: number}} place
 */
export function placeName({ profile }, { file, line }) {
  return file < 0 ? "" : profile.files[file].name + (line ? `:${line}` : "");
}

/** @param {Analysis} analysis @param {number} id */
export function linePlace(analysis, id) {
  const { lines, functions } = analysis.profile;
  return placeName(analysis, lines[id]) || functions[analysis.lineFunction[id]].module;
}

/** @param {import("./profile.js").Profile} profile */
export function noLineWords({ hasBase }) {
  return hasBase ? "(no line, or removed)" : "(no line)";
}

/** @param {Analysis} analysis @returns {Column} */
export function codeColumn({ profile }) {
  const { lines, files } = profile;
  return { key: "source", title: "Source", width: "minmax(0, 4fr)", text: (id) => lines[id].text,
    cell: (id) => lines[id].file >= 0 && !lines[id].line ? h("div", "quiet", noLineWords(profile))
      : h("div", { title: lines[id].text },
        lines[id].text ? highlighted(lines[id].text, files[lines[id].file].path) : null) };
}

/** @param {Analysis} analysis @returns {Column} */
export function placeColumn(analysis) {
  const { lines, files } = analysis.profile;
  /** @param {number} id */
  const wholePlace = (id) => lines[id].file < 0 ? linePlace(analysis, id)
    : `${files[lines[id].file].path}:${lines[id].line}`;
  return { ...textColumn("line", "Line", (id) => linePlace(analysis, id), 2, "place"),
    finder(pattern) {
      // A number is a whole line number: ":5" does not find line 57.
      const exact = /:\d+$/.test(pattern.source) ? new RegExp(`${pattern.source}$`, "i") : pattern;
      return (id) => exact.test(wholePlace(id));
    } };
}

/**
 * None where the profile cannot say.
 * @param {Analysis} analysis
 * @returns {Column[]}
 */
export function whyColumns(analysis) {
  return !hasWhys(analysis, analysis.lead) ? []
    : [{ ...textColumn("why", "Why", (id) => whyWords(analysis, analysis.lead, id), 2, "why"),
      hint: "What the line's time consists of" }];
}

/**
 * None unless wall time is shown.
 * @param {Analysis} analysis
 * @returns {Column[]}
 */
export function waitingColumns(analysis) {
  if (!analysis.running || analysis.profile.hasBase) return [];
  const isSplit = [...whysOf(analysis, analysis.lead).values()]
    .some(({ weights }) => weights.blocked || weights.runnable);
  return (isSplit ? WAITING.slice(1) : WAITING.slice(0, 1)).map(({ key, title, hint }) => {
    /** @param {number} id */
    const size = (id) => waitingOf(analysis, analysis.lead, id, [key]);
    return { key, title, hint, width: "84px", size,
      cell: (id) => h("div", { class: `number ${key}`, "data-weight": String(size(id)) },
        size(id) ? formatCost(analysis, size(id)) : "") };
  });
}
