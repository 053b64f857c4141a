// Sums of samples, as in ../../analyze/tally.h.

/**
 * @typedef {object} Tally
 * @property {number} weight with a base, the signed difference from it
 * @property {number} samples the base's left out
 * @property {number} baseWeight
 * @property {number} baseSamples
 * @property {number} squares of each sample's weight, on both sides
 */

const WIDTH = 5;

/** A Tally for each id, as its numbers side by side. */
export class Tallies {
  /** @param {number} count */
  constructor(count) {
    this.values = new Float64Array(WIDTH * count);
    this.lastAdded = new Int32Array(count).fill(-1);
  }

  /** @param {number} id @param {number[]} values */
  addValues(id, values) {
    for (let i = 0; i < values.length; i++) this.values[WIDTH * id + i] += values[i];
  }

  /** @param {number} id @param {number[]} values */
  setValues(id, values) {
    this.values.set(values, WIDTH * id);
  }

  /** @param {number} id @param {Tallies} from @param {number} part */
  add(id, from, part) {
    // Spelled out, since the first page waits for three of these for each frame of each stack.
    const sums = this.values, parts = from.values, to = WIDTH * id, at = WIDTH * part;
    sums[to] += parts[at];
    sums[to + 1] += parts[at + 1];
    sums[to + 2] += parts[at + 2];
    sums[to + 3] += parts[at + 3];
    sums[to + 4] += parts[at + 4];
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
    return this.values[WIDTH * id];
  }

  /** @param {number} id @returns {Tally} */
  get(id) {
    const { values } = this, at = WIDTH * id;
    return { weight: values[at], samples: values[at + 1], baseWeight: values[at + 2],
      baseSamples: values[at + 3], squares: values[at + 4] };
  }

  /** @param {number} id */
  isEmpty(id) {
    const { values } = this, at = WIDTH * id;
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
