// What each thread, or each group of them, did over the run.
import { REASON_SHIFTS } from "./profile.js";
import { binnedRows } from "./times.js";

/** @typedef {import("./profile.js").Profile} Profile */
/**
 * @typedef {object} Lane
 * @property {string} label
 * @property {number[]} threads
 * @property {Float64Array[]} phases by PHASES, each bin's part of the lane's height
 */

export const PHASES = ["running", "runnable", "blocked"];
/** More threads than this are grouped by name, and more groups end in one for the rest. */
const MOST_LANES = 24;

/** @param {Profile} profile */
function phasesOfSamples({ reasons, sampleFlags }) {
  const phases =
    reasons.map(({ key }) => Math.max(PHASES.indexOf(key.replace("waiting", "blocked")), 0));
  return sampleFlags.map((flags) => phases[flags >> REASON_SHIFTS.self & 0xff]);
}

/**
 * The busiest first.
 * @param {Profile} profile
 * @param {number} metric
 * @param {Int32Array} phases by sample
 */
function groupThreads({ threads, sampleThread, values }, metric, phases) {
  const work = new Float64Array(threads.length);
  sampleThread.forEach((thread, sample) => {
    if (thread >= 0 && !phases[sample]) work[thread] += values[metric][2 * sample];
  });
  /** @type {Map<string, {name: string, threads: number[], work: number}>} */
  const groups = new Map();
  threads.forEach((label, id) => {
    const name = threads.length > MOST_LANES ? label.replace(/[-_ #]*\d*( \(\d+\))?$/, "") : label;
    const group = groups.get(name) || { name: name || "thread", threads: [], work: 0 };
    group.threads.push(id);
    group.work += work[id];
    groups.set(name, group);
  });
  const all = [...groups.values()].sort((a, b) => b.work - a.work);
  const rest = all.length > MOST_LANES ? all.splice(MOST_LANES - 1) : [];
  if (rest.length)
    all.push({ name: "others", threads: rest.flatMap((its) => its.threads), work: 0 });
  return all.length ? all : [{ name: "all", threads: [], work: 0 }];
}

/**
 * A lane of one thread is full where that thread was there all the time. Any other is full at its
 * own peak.
 * @param {Profile} profile
 * @param {number} metric one that has times
 * @param {number} bins
 * @returns {Lane[]}
 */
export function lanesOf(profile, metric, bins) {
  const phases = phasesOfSamples(profile), groups = groupThreads(profile, metric, phases);
  const laneOfThread = new Int32Array(profile.threads.length);
  for (const [lane, { threads }] of groups.entries())
    for (const id of threads) laneOfThread[id] = lane;
  const rows = binnedRows(profile, metric, profile.sampleThread.map((thread, sample) =>
    (thread < 0 ? 0 : laneOfThread[thread]) * PHASES.length + phases[sample]),
  groups.length * PHASES.length, bins);
  const isTime = profile.metrics[metric].unit === "nanoseconds";
  const binLength = isTime ? (profile.span[1] - profile.span[0]) / bins : 0;
  return groups.map(({ name, threads }, lane) => {
    const own = rows.slice(lane * PHASES.length, (lane + 1) * PHASES.length);
    const peak = Math.max(...own[0].map((weight, bin) => weight + own[1][bin] + own[2][bin]));
    const full = isTime && threads.length === 1 ? binLength : Math.max(peak, binLength) || 1;
    return { label: threads.length > 1 ? `${name} ×${threads.length}` : name, threads,
      phases: own.map((row) => row.map((weight) => weight / full)) };
  });
}
