// Numbers and names as people read them. Weights are written as in ../../analyze/units.c.
import { changeError, intervalOfShare, isExact } from "./uncertainty.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */

/** @type {Map<string, [size: number, name: string][]>} */
const UNITS = new Map([
  ["nanoseconds", [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]]],
  ["bytes", [[2 ** 40, "TiB"], [2 ** 30, "GiB"], [2 ** 20, "MiB"], [2 ** 10, "KiB"], [1, "B"]]],
]);
/** @type {[size: number, name: string][]} */
const LARGE_COUNTS = [[1e15, "P"], [1e12, "T"], [1e9, "G"], [1e6, "M"]];
const WHOLE_NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const SIX_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });
const LONGEST_BRIEF_NAME = 300;

/**
 * Rounds an exact half to even, as printf does and toFixed does not.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  const isHalf = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1, step = 2 / 10 ** decimals;
  return (isHalf ? Math.round(value / step) * step : value).toFixed(decimals);
}

/** @param {number} count */
export function formatCount(count) {
  return WHOLE_NUMBER.format(count);
}

/** @param {{unit: string}} metric @param {number} weight */
export function formatWeight({ unit }, weight) {
  const amount = Math.abs(weight), units = UNITS.get(unit) || (amount >= 1e6 && LARGE_COUNTS);
  if (!weight) return "0";
  if (!units) return SIX_DIGITS.format(weight);
  const [size, name] = units.find(([least]) => amount >= least) || units[units.length - 1];
  const decimals = size === 1 || amount / size >= 100 ? 0 : amount / size >= 10 ? 1 : 2;
  return `${fixed(weight / size, decimals)} ${name}`;
}

/** @param {Analysis} analysis @param {number} weight */
function plusSign({ profile }, weight) {
  return profile.hasBase && weight > 0 ? "+" : "";
}

/**
 * A weight, with its sign if it is a difference.
 * @param {Analysis} analysis
 * @param {number} weight
 */
export function formatCost(analysis, weight) {
  return plusSign(analysis, weight) + formatWeight(analysis.metric, weight);
}

/** @param {Analysis} analysis @param {number} weight */
export function formatShare(analysis, weight) {
  return `${plusSign(analysis, weight)}${fixed(100 * (weight / analysis.scale) || 0, 1)}%`;
}

/**
 * The interval of a share, or the error of a difference; "" where there is none.
 * @param {Analysis} analysis
 * @param {import("./tally.js").Tally} cost
 */
export function formatError(analysis, cost) {
  const { profile, metric, hasIntervals } = analysis;
  if (profile.hasBase) {
    const error = changeError(analysis, cost);
    return error ? `± ${formatWeight(metric, error)}` : "";
  }
  if (!cost.weight || !hasIntervals || isExact(analysis)) return "";
  return `${intervalOfShare(analysis, cost).map((end) => fixed(100 * end, 1)).join("–")}%`;
}

/**
 * Leaves out what is inside the brackets of a long name, so that its last part shows.
 * @param {string} name
 */
export function briefName(name) {
  if (name.length <= 48) return name;
  let brief = "", depth = 0;
  // Operators, the anonymous namespace and Go's receivers have brackets that enclose no arguments.
  const tokens = /operator(?:\(\)|[<>=-]+)|\(anonymous namespace\)|\([^()]*\)\.\b|->|^<|./gs;
  for (const [token] of name.matchAll(tokens))
    if (token === "(" || token === "<" && brief) brief += depth++ ? "" : `${token}…`;
    else if ((token === ")" || token === ">") && depth) brief += --depth ? "" : token;
    else if (!depth) brief += token;
  brief = depth ? name : brief.replace(/\(…\)/g, name.endsWith("()") ? "()" : "(…)");
  return brief.length > LONGEST_BRIEF_NAME ? `${brief.slice(0, LONGEST_BRIEF_NAME)}…` : brief;
}

/**
 * A name's classes and namespaces, and the rest, which says most where there is little room.
 * @param {string} name
 */
export function splitName(name) {
  let depth = 0, split = 0;
  for (const { 0: token, index = 0 } of name.matchAll(/\boperator\b|::|\b\/\b|[<>()]/g)) {
    if (token === "operator" && !depth) break;
    if (token === "<" || token === "(") depth++;
    else if (token === ">" || token === ")") depth--;
    else if (!depth && token !== "operator") split = index + token.length;
  }
  return [name.slice(0, split), name.slice(split)];
}

/**
 * The last part of each path, with as many directories as tell it from the others.
 * @param {string[]} paths
 */
export function briefPaths(paths) {
  const names = [...paths];
  let open = paths.map((path, id) => ({ id, parts: path.split("/") }));
  for (let length = 1; open.length; length++) {
    /** @type {Map<string, number>} */
    const uses = new Map();
    for (const { id, parts } of open) {
      names[id] = parts.slice(-length).join("/");
      uses.set(names[id], (uses.get(names[id]) || 0) + 1);
    }
    open = open.filter(({ id, parts }) => uses.get(names[id]) !== 1 && length < parts.length);
  }
  return names;
}
