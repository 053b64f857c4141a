// Sums of samples, and how far they can be trusted, as in ../../analyze/tally.h.

/**
 * @typedef {object} Tally
 * @property {number} weight with a base, the signed difference from it
 * @property {number} samples the base's left out
 * @property {number} baseWeight
 * @property {number} baseSamples
 */

const Z_95 = 1.959964;

/** A Tally for each id, as its four numbers side by side. */
export class Tallies {
  /** @param {number} count */
  constructor(count) {
    this.values = new Float64Array(4 * count);
    this.lastAdded = new Int32Array(count).fill(-1);
  }

  /** @param {number} id @param {number[]} values */
  addValues(id, values) {
    for (let i = 0; i < 4; i++) this.values[4 * id + i] += values[i];
  }

  /** @param {number} id @param {Tallies} from @param {number} part */
  add(id, from, part) {
    // Spelled out, since the first page waits for three of these for each frame of each stack.
    const sums = this.values, parts = from.values, to = 4 * id, at = 4 * part;
    sums[to] += parts[at];
    sums[to + 1] += parts[at + 1];
    sums[to + 2] += parts[at + 2];
    sums[to + 3] += parts[at + 3];
  }

  /**
   * Counts a stack once, however deep its recursion.
   * @param {number} id
   * @param {Tallies} stacks
   * @param {number} stack
   */
  addOnce(id, stacks, stack) {
    if (this.lastAdded[id] === stack) return;
    this.lastAdded[id] = stack;
    this.add(id, stacks, stack);
  }

  /** @param {number} id */
  weight(id) {
    return this.values[4 * id];
  }

  /** @param {number} id @returns {Tally} */
  get(id) {
    const { values } = this, at = 4 * id;
    return { weight: values[at], samples: values[at + 1], baseWeight: values[at + 2],
      baseSamples: values[at + 3] };
  }

  /** @param {number} id */
  isEmpty(id) {
    const { values } = this, at = 4 * id;
    return !(values[at] || values[at + 1] || values[at + 2] || values[at + 3]);
  }

  liveIds() {
    return idsWhere(this.lastAdded.length, (id) => !this.isEmpty(id));
  }
}

/**
 * The numbers from 0 to count - 1 that pass a test.
 * @param {number} count
 * @param {(id: number) => boolean} test
 */
export function idsWhere(count, test) {
  const ids = [];
  for (let id = 0; id < count; id++) if (test(id)) ids.push(id);
  return ids;
}

/**
 * The 95% Wilson score interval.
 * @param {number} share from 0 to 1
 * @param {number} samples
 */
export function shareInterval(share, samples) {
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
export function differenceError(tally, total) {
  const { weight, samples, baseWeight, baseSamples } = tally;
  /** @type {(sum: number, count: number) => number} */
  const variance = (sum, count) => !sum ? 0 : count > 0 ? sum * sum / count : NaN;
  const apart = variance(weight + baseWeight, samples) + variance(baseWeight, baseSamples);
  return Z_95 * Math.sqrt(Math.max(apart, pooledVariance(tally, total)));
}

/**
 * Null where the profile cannot tell.
 * @param {Tally} tally
 * @param {Tally} total
 */
export function isSignificant(tally, total) {
  const error = differenceError(tally, total);
  return Number.isNaN(error) ? null : Math.abs(tally.weight) > error;
}
