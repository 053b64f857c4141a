// What each line's time consists of, as ../../analyze/why.c has it.
import { briefName, splitName } from "./format.js";
import { REASON_SHIFTS, SAMPLE_IS_BASE } from "./profile.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */
/**
 * @typedef {object} Why With a base, it is that of the current run.
 * @property {Record<string, number>} weights by the reasons' keys
 * @property {Record<string, Map<number, number>>} callees likewise: the weight of each name
 */

const WORTH_NAMING = 0.2;
const NEARLY_ALL = 0.995;

/** @param {Analysis} analysis @param {"self" | "own"} measure */
function findWhys(analysis, measure) {
  const { profile, values, running } = analysis;
  /** @type {Map<number, Why>} */
  const whys = new Map();
  analysis.sampleLines(measure).forEach((line, sample) => {
    const flags = profile.sampleFlags[sample], callee = profile.sampleCallee[sample];
    let weight = values[2 * sample];
    if (line < 0 || !weight || flags & SAMPLE_IS_BASE) return;
    const why = whys.get(line) || { weights: {}, callees: {} };
    const { key } = profile.reasons[flags >> REASON_SHIFTS[measure] & 0xff];
    whys.set(line, why);
    if (running && !["blocked", "runnable", "waiting"].includes(key)) {
      why.weights.waiting = (why.weights.waiting || 0) + weight - running[2 * sample];
      weight = running[2 * sample];
    }
    why.weights[key] = (why.weights[key] || 0) + weight;
    if (callee < 0 || (key !== "library" && key !== "blocked")) return;
    const callees = why.callees[key] = why.callees[key] || new Map();
    callees.set(callee, (callees.get(callee) || 0) + weight);
  });
  return whys;
}

/** @param {Analysis} analysis @param {"self" | "own"} measure */
export function whysOf(analysis, measure) {
  return analysis.once(`${measure} whys`, () => findWhys(analysis, measure));
}

/** @param {Analysis} analysis @param {"self" | "own"} measure */
export function hasWhys(analysis, measure) {
  return analysis.metric.unit === "nanoseconds" && [...whysOf(analysis, measure).values()]
    .some(({ weights }) => Object.keys(weights).some((key) => key !== "unknown" && weights[key]));
}

/**
 * How long a line waited in that way, or in any.
 * @param {Analysis} analysis
 * @param {"self" | "own"} measure
 * @param {number} line
 */
export function waitingOf(analysis, measure, line, keys = ["blocked", "runnable", "waiting"]) {
  const why = whysOf(analysis, measure).get(line);
  return why ? keys.reduce((sum, key) => sum + (why.weights[key] || 0), 0) : 0;
}

/**
 * A line's reasons, the heaviest first, each with its words and its share of the line.
 * @param {Analysis} analysis
 * @param {"self" | "own"} measure
 * @param {number} line
 */
export function reasonsOf(analysis, measure, line) {
  const { reasons, names, lines } = analysis.profile, why = whysOf(analysis, measure).get(line);
  if (!why) return [];
  const total = Object.values(why.weights).reduce((sum, weight) => sum + weight, 0);
  return reasons.filter(({ key }) => why.weights[key] > 0)
    .sort((a, b) => why.weights[b.key] - why.weights[a.key])
    .map(({ key, words }) => {
      const whole = why.weights[key];
      const [[name, weight] = [-1, 0]] = [...why.callees[key] || []].sort((a, b) => b[1] - a[1]);
      const callee = 2 * weight >= whole ? splitName(briefName(names[name]))[1] : "";
      const bits = key === "vector" && lines[line].vectorBits;
      const share = (callee && key === "library" ? weight : whole) / total;
      const text = callee ? `${key === "library" ? "" : `${words} `}in ${callee}`
        : bits ? `${bits}-bit ${words}` : words;
      return { key, share: whole / total,
        text: share < NEARLY_ALL ? `${text} ${Math.round(100 * share)}%` : text };
    });
}

/**
 * A few words, such as "memory 94%" or "in strlen".
 * @param {Analysis} analysis
 * @param {"self" | "own"} measure
 * @param {number} line
 */
export function whyWords(analysis, measure, line) {
  return reasonsOf(analysis, measure, line)
    .filter(({ share }, i) => i === 0 || (i === 1 && share >= WORTH_NAMING))
    .map(({ text }) => text).join(", ");
}
