// How far a share or a difference can be trusted, as in ../../analyze/uncertainty.h.

/** @typedef {import("./analysis.js").Analysis} Analysis */
/** @typedef {import("./tally.js").Tally} Tally */

/**
 * @typedef {object} Noise
 * @property {number} heapPeriod the mean bytes between samples of the heap; 1 if exact, else 0
 * @property {number} peakBias how many standard errors too high a sampled peak may read
 * @property {number} runError the 95% error of one run's total, as a part of it; 0 if unknown
 * @property {number} runs
 * @property {number} baseRuns
 * @property {number} baseFactor by which the base was scaled to as many runs
 */

const Z_95 = 1.959964;

/**
 * The 95% Wilson score interval.
 * @param {number} share from 0 to 1
 * @param {number} samples
 */
function shareInterval(share, samples) {
  const spread = Z_95 * Z_95 / samples;
  const centre = (share + spread / 2) / (1 + spread);
  const half = Math.sqrt(spread * share * (1 - share) + spread * spread / 4) / (1 + spread);
  return [Math.max(centre - half, 0), Math.min(centre + half, 1)];
}

/**
 * Had nothing changed, each sample would fall on a side by the two rates alone.
 * @param {Tally} tally
 * @param {Tally} total
 */
function pooledVariance(tally, total) {
  const now = tally.samples > 0 ? tally : total, base = tally.baseSamples > 0 ? tally : total;
  if (now.samples <= 0 || base.baseSamples <= 0) return 0;
  return (tally.samples + tally.baseSamples) * (now.weight + now.baseWeight) / now.samples *
    base.baseWeight / base.baseSamples;
}

/**
 * The 95% sampling error of a difference, as a weight; NaN without sample counts.
 * @param {Tally} tally
 * @param {Tally} total tells what a sample weighs on a side where `tally` has none
 */
function differenceError(tally, total) {
  const { weight, samples, baseWeight, baseSamples } = tally;
  /** @type {(sum: number, count: number) => number} */
  const variance = (sum, count) => !sum ? 0 : count > 0 ? sum * sum / count : NaN;
  const apart = variance(weight + baseWeight, samples) + variance(baseWeight, baseSamples);
  return Z_95 * Math.sqrt(Math.max(apart, pooledVariance(tally, total)));
}

/** @param {Analysis} analysis */
export function isExact({ metric }) {
  return metric.noise.heapPeriod === 1;
}

/** @param {Analysis} analysis @param {Tally} tally */
function heapVariance({ metric }, { samples, baseSamples, squares }) {
  const { heapPeriod, baseFactor } = metric.noise;
  if (metric.unit !== "bytes") return squares;
  return (samples + baseSamples * baseFactor ** 2) * heapPeriod ** 2;
}

/**
 * How far below and above its estimate a sampled weight of the heap may lie.
 * @param {Analysis} analysis
 * @param {Tally} tally
 */
export function heapMargins(analysis, tally) {
  const { metric } = analysis, { weight } = tally, variance = heapVariance(analysis, tally);
  const unit = metric.unit === "bytes" ? metric.noise.heapPeriod : variance / Math.max(weight, 1);
  const centre = unit * Z_95 * Z_95 / 2, half = Z_95 * Math.sqrt(variance + unit * centre / 2);
  const bias = metric.noise.peakBias * Math.sqrt(variance);
  return [Math.min(half + bias - centre, weight), centre + half];
}

/** @param {Analysis} analysis @param {Tally} cost */
export function intervalOfShare(analysis, cost) {
  const { scale, total } = analysis, share = Math.min(cost.weight / scale, 1);
  if (!analysis.metric.noise.heapPeriod) return shareInterval(share, total.samples);
  const own = heapMargins(analysis, cost);
  const rest = heapMargins(analysis, { ...total, weight: total.weight - cost.weight,
    samples: Math.max(total.samples - cost.samples, 0),
    squares: Math.max(total.squares - cost.squares, 0) });
  return [Math.max(share - Math.hypot(own[0], share * rest[1]) / scale, 0),
    Math.min(share + Math.hypot(own[1], share * rest[0]) / scale, 1)];
}

/**
 * The 95% error of a difference, as a weight; NaN where nothing tells it.
 * @param {Analysis} analysis
 * @param {Tally} cost
 */
export function changeError(analysis, cost) {
  const { heapPeriod, runError, runs, baseRuns } = analysis.metric.noise;
  const sampling = isExact(analysis) ? 0
    : heapPeriod && analysis.total.squares > 0 ? Z_95 * Math.sqrt(heapVariance(analysis, cost))
      : differenceError(cost, analysis.total);
  if (!runError) return sampling;
  return Math.hypot(sampling || 0, runError * (cost.weight + cost.baseWeight) / Math.sqrt(runs),
    runError * cost.baseWeight / Math.sqrt(baseRuns));
}

/**
 * Null where the profile cannot tell.
 * @param {Analysis} analysis
 * @param {Tally} cost
 */
export function isSignificant(analysis, cost) {
  const error = changeError(analysis, cost);
  return Number.isNaN(error) ? null : Math.abs(cost.weight) > error;
}
