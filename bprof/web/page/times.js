// When each value arose, and the sums over a stretch of the run, as in ../../model/events.c.
import { loadBytes } from "./resources.js";
import { param } from "./route.js";

/** @typedef {import("./profile.js").Profile} Profile */
/** @typedef {[from: number, to: number]} Stretch in nanoseconds from the start of the run */
/**
 * @typedef {{from: Float64Array, length: Float64Array, weight: Float64Array, taken: Float64Array,
 *   sample: Int32Array}} Times The events of one metric.
 */

const EVENT_SIZE = 4 * Float64Array.BYTES_PER_ELEMENT + Int32Array.BYTES_PER_ELEMENT;

/**
 * By metric; null for one that has no times.
 * @type {(Times | null)[]}
 */
let loadedTimes = [];

/** @param {Profile} profile */
export async function loadTimes({ metrics }) {
  loadedTimes = await Promise.all(metrics.map(async ({ hasTimes }, id) => {
    if (!hasTimes) return null;
    const bytes = await loadBytes(`times-${id}.bin`), count = bytes.byteLength / EVENT_SIZE;
    const [from, length, weight, taken] =
      [0, 1, 2, 3].map((column) => new Float64Array(bytes, 8 * column * count, count));
    return { from, length, weight, taken, sample: new Int32Array(bytes, 32 * count, count) };
  }));
}

/** @param {number} metric */
export function timesOf(metric) {
  return loadedTimes[metric];
}

/**
 * The stretch that the URL asks for, or null for the whole run.
 * @param {Profile} profile
 * @param {number} metric
 * @returns {Stretch | null}
 */
export function chosenStretch({ span }, metric) {
  const [from, to] = ["from", "to"].map((key, end) =>
    param(key) ? Math.round(Number(param(key)) * 1e9) : span[end]);
  const isPart = from > span[0] || to < span[1];
  return timesOf(metric) && isPart && Math.max(from, span[0]) < Math.min(to, span[1])
    ? [Math.max(from, span[0]), Math.min(to, span[1])] : null;
}

/**
 * Each sample's weight, and then how many times it was taken.
 * @param {Profile} profile
 * @param {number} metric
 * @param {Stretch | null} stretch
 */
export function valuesIn(profile, metric, stretch) {
  const times = timesOf(metric);
  if (!times || !stretch) return profile.values[metric];
  const { from, length, weight, taken, sample } = times, [start, end] = stretch;
  const values = new Float64Array(2 * profile.counts.samples);
  for (let i = 0; i < from.length; i++) {
    const last = from[i] + length[i], at = 2 * sample[i];
    if (from[i] >= end || last < start) continue;
    if (from[i] >= start && last <= end) {
      values[at] += weight[i];
      values[at + 1] += taken[i];
      continue;
    }
    const early = Math.max(start - from[i], 0) / length[i];
    const late = Math.min((end - from[i]) / length[i], 1);
    values[at] += Math.round(late * weight[i]) - Math.round(early * weight[i]);
    values[at + 1] += Math.round(late * taken[i]) - Math.round(early * taken[i]);
  }
  return values;
}

/**
 * Spreads events over equal bins of the run, in `rows` rows. A sample of time covers the time
 * before it. However long an event is, it costs the same.
 * @param {Profile} profile
 * @param {number} metric one that has times
 * @param {Int32Array} rowOfSample -1 leaves a sample out
 * @param {number} rows
 * @param {number} bins
 */
export function binnedRows({ span, metrics }, metric, rowOfSample, rows, bins) {
  const { from, length, weight, sample } = /** @type {Times} */ (timesOf(metric));
  const perNs = bins / (span[1] - span[0]), isTime = metrics[metric].unit === "nanoseconds";
  const sums = new Float64Array(rows * bins), slopes = new Float64Array(rows * bins);
  for (let i = 0; i < from.length; i++) {
    if (rowOfSample[sample[i]] < 0) continue;
    const row = rowOfSample[sample[i]] * bins;
    const end = Math.min((from[i] + length[i] - span[0]) * perNs, bins - 1e-6);
    const start = Math.max(end - Math.max(length[i], isTime ? weight[i] : 0) * perNs, 0);
    const first = Math.floor(start), last = Math.floor(end);
    if (first >= last) {
      sums[row + first] += weight[i];
      continue;
    }
    const rate = weight[i] / (end - start);
    sums[row + first] += rate * (first + 1 - start);
    sums[row + last] += rate * (end - last);
    slopes[row + first + 1] += rate;
    slopes[row + last] -= rate;
  }
  return Array.from({ length: rows }, (_, row) => {
    let rate = 0;
    return sums.slice(row * bins, (row + 1) * bins)
      .map((sum, bin) => sum + (rate += slopes[row * bins + bin]));
  });
}
