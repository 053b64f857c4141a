// The totals of one metric in one thread or all, over the run or a stretch of it, as
// ../../analyze/totals.h has them. bprof has already given each frame its rows, so this only adds.
import { SAMPLE_IS_BASE, SAMPLE_IS_TRUNCATED } from "./profile.js";
import { idsWhere, Tallies } from "./tally.js";
import { valuesIn } from "./times.js";

/** @typedef {import("./profile.js").Profile} Profile */
/** @typedef {"self" | "own" | "inclusive"} Measure */
/** @typedef {Record<Measure, Tallies>} Costs */

/** @param {number} count @returns {Costs} */
function newCosts(count) {
  return { self: new Tallies(count), own: new Tallies(count), inclusive: new Tallies(count) };
}

/** @param {Profile} profile @param {Float64Array} values @param {number} sample */
function tallyOfSample(profile, values, sample) {
  const weight = values[2 * sample], samples = values[2 * sample + 1];
  const squares = samples > 0 ? weight * weight / samples : 0;
  return profile.sampleFlags[sample] & SAMPLE_IS_BASE ? [weight, 0, -weight, samples, squares]
    : [weight, samples, 0, 0, squares];
}

/**
 * For each group of sites, the answer of its heaviest site.
 * @param {Int32Array} groupOfSite
 * @param {number} groups
 * @param {Int32Array} answerOfSite
 * @param {(site: number) => number} sizeOf
 */
function heaviest(groupOfSite, groups, answerOfSite, sizeOf) {
  const answers = new Int32Array(groups).fill(-1), sizes = new Float64Array(groups).fill(-1);
  groupOfSite.forEach((group, site) => {
    if (sizeOf(site) <= sizes[group]) return;
    sizes[group] = sizeOf(site);
    answers[group] = answerOfSite[site];
  });
  return answers;
}

export class Analysis {
  /**
   * @param {Profile} profile
   * @param {number} metric
   * @param {number} thread or -1 for all
   * @param {import("./times.js").Stretch | null} stretch
   */
  constructor(profile, metric, thread, stretch) {
    this.profile = profile;
    this.metricId = metric;
    this.metric = profile.metrics[metric];
    this.thread = thread;
    this.stretch = stretch;
    this.values = valuesIn(profile, metric, stretch);
    const cpu = profile.metrics.findIndex(({ name }) => name === "cpu");
    /** Of wall time, the part that ran; else null. */
    this.running = this.metric.name === "wall" && cpu >= 0 ? valuesIn(profile, cpu, stretch) : null;
    /** @type {Map<string, unknown>} */
    this.derived = new Map();
    /** Calls are counted for the whole run, in all threads together. */
    this.hasCalls = thread < 0 && !stretch && profile.functions.some(({ calls }) => calls);
    this.counted = profile.counted && profile.counted[metric];
    this.stacks = new Tallies(profile.counts.stacks);
    /** Each stack's width in a flame graph: with a base, both profiles' weights together. */
    this.sizes = new Float64Array(profile.counts.stacks);
    this.functions = newCosts(profile.functions.length);
    this.lines = newCosts(profile.lines.length);
    this.files = newCosts(profile.files.length);
    /** By site, the size of the stacks that pass through it. */
    this.siteSize = new Float64Array(profile.counts.sites);
    this.lineFile = Int32Array.from(profile.lines, ({ file }) => file);

    const { total, truncated, threads, size } = this.addSamples();
    /** The sum of the stacks' sizes. */
    this.size = size;
    this.total = total;
    this.truncated = truncated;
    this.threadCount = threads;
    /** The stacks that have any part in this analysis. */
    this.live = this.stacks.liveIds();
    /** The weight that is 100%. */
    this.scale = Math.abs(total.baseWeight) || this.size;
    this.addInclusive();
    /** What has no frame in the user's sources. */
    this.outside = this.addInnermost();
    this.counted?.inclusive.forEach((values, id) => this.functions.inclusive.setValues(id, values));
    this.hasOwn = this.live.some((stack) => this.ownSite(stack) >= 0);
    /** By line, the function that it is listed under. */
    this.lineFunction = heaviest(profile.siteLine, profile.lines.length, profile.siteFunction,
      (site) => this.siteSize[site]);
    /** By function, the line that it opens at; or -1. */
    this.functionLine = heaviest(profile.siteFunction, profile.functions.length, profile.siteLine,
      (site) => Math.abs(this.lines.inclusive.weight(profile.siteLine[site])));
  }

  /**
   * Works something out once for this analysis.
   * @template T
   * @param {string} name
   * @param {() => T} make
   */
  once(name, make) {
    if (!this.derived.has(name)) this.derived.set(name, make());
    return /** @type {T} */ (this.derived.get(name));
  }

  /**
   * By sample, the line that has its cost in that measure; -1 for none, or in another thread.
   * @param {"self" | "own"} measure
   */
  sampleLines(measure) {
    const { sampleStack, sampleThread, frames, stackStart, siteLine } = this.profile;
    return this.once(`${measure} lines`, () => sampleStack.map((stack, sample) => {
      if (this.thread >= 0 && sampleThread[sample] !== this.thread) return -1;
      const site = measure === "own" ? this.ownSite(stack) : frames[stackStart[stack + 1] - 1];
      return site < 0 ? -1 : siteLine[site];
    }));
  }

  addSamples() {
    const { profile } = this;
    const sums = new Tallies(2), threads = new Set();
    let size = 0;
    for (let sample = 0; sample < profile.counts.samples; sample++) {
      const thread = profile.sampleThread[sample], flags = profile.sampleFlags[sample];
      if (this.thread >= 0 && thread !== this.thread) continue;
      const tally = tallyOfSample(profile, this.values, sample);
      this.stacks.addValues(profile.sampleStack[sample], tally);
      this.sizes[profile.sampleStack[sample]] += Math.abs(tally[0]);
      size += Math.abs(tally[0]);
      sums.addValues(0, tally);
      if (flags & SAMPLE_IS_TRUNCATED) sums.addValues(1, tally);
      if (thread >= 0 && (tally[0] || tally[1])) threads.add(thread);
    }
    return { total: sums.get(0), truncated: sums.get(1), threads: threads.size, size };
  }

  addInclusive() {
    const { frames, stackStart, siteFunction, siteLine } = this.profile, { lineFile } = this;
    for (const stack of this.live)
      for (let at = stackStart[stack]; at < stackStart[stack + 1]; at++) {
        const site = frames[at], line = siteLine[site];
        this.siteSize[site] += this.sizes[stack];
        this.functions.inclusive.addOnce(siteFunction[site], this.stacks, stack);
        this.lines.inclusive.addOnce(line, this.stacks, stack);
        if (lineFile[line] >= 0) this.files.inclusive.addOnce(lineFile[line], this.stacks, stack);
      }
  }

  /**
   * The innermost site in the user's sources, or -1.
   * @param {number} stack
   */
  ownSite(stack) {
    const { frames, stackStart, siteLine, siteFunction, files, functions } = this.profile;
    for (let at = stackStart[stack + 1] - 1; at >= stackStart[stack]; at--) {
      const file = this.lineFile[siteLine[frames[at]]];
      if (file >= 0 && files[file].state === "yours" &&
        !functions[siteFunction[frames[at]]].isWrapper) return frames[at];
    }
    return -1;
  }

  addInnermost() {
    const { frames, stackStart } = this.profile;
    const outside = new Tallies(1);
    for (const stack of this.live) {
      const leaf = frames[stackStart[stack + 1] - 1], own = this.ownSite(stack);
      this.addAt(leaf, "self", stack);
      if (own >= 0) this.addAt(own, "own", stack);
      else outside.add(0, this.stacks, stack);
    }
    return outside.get(0);
  }

  /** @param {number} site @param {Measure} measure @param {number} stack */
  addAt(site, measure, stack) {
    const { siteFunction, siteLine } = this.profile, file = this.lineFile[siteLine[site]];
    this.functions[measure].add(siteFunction[site], this.stacks, stack);
    this.lines[measure].add(siteLine[site], this.stacks, stack);
    if (file >= 0) this.files[measure].add(file, this.stacks, stack);
  }

  /** Whether shares have a sampling interval: weights of both signs, for one, have none. */
  get hasIntervals() {
    return this.total.samples > 0 && !this.profile.hasBase && this.scale === this.total.weight;
  }

  /**
   * The measure that says best where to look.
   * @returns {"own" | "self"}
   */
  get lead() {
    return this.hasOwn ? "own" : "self";
  }

  /** These two leave out what stands for missing frames. */
  liveLines() {
    const { lines } = this.profile;
    return idsWhere(lines.length - 1,
      (id) => !this.lines.inclusive.isEmpty(id) || (this.hasCalls && lines[id].calls !== 0));
  }

  liveFunctions() {
    const { functions } = this.profile;
    return idsWhere(functions.length - 1, (id) =>
      !this.functions.inclusive.isEmpty(id) || (this.hasCalls && functions[id].calls !== 0));
  }

  /**
   * Of some stacks and the line that each has at one place, the line that weighs most. With a
   * base, that is the one that changed most. -1 if there are none.
   * @param {Iterable<[stack: number, line: number]>} uses
   */
  heaviestLine(uses) {
    /** @type {Map<number, number>} */
    const weights = new Map();
    for (const [stack, line] of uses)
      weights.set(line, (weights.get(line) || 0) + this.stacks.weight(stack));
    let best = -1, most = -1;
    for (const [line, weight] of weights)
      if (Math.abs(weight) > most) [best, most] = [line, Math.abs(weight)];
    return best;
  }

  /** @param {number} line */
  lineName(line) {
    return this.profile.lines[line].name || this.profile.functions[this.lineFunction[line]].name;
  }
}
