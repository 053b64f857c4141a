// What whole stacks say: canonical stacks, runs of frames, and the calls around a line.
import { idsWhere, Tallies } from "./tally.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */

/**
 * After each frame, makes one of two equal runs of functions that the stack now ends with.
 * @param {Int32Array} stack of sites, which is overwritten
 * @param {Int32Array} siteFunction
 * @param {Int32Array} latest -1 for each function, and left so
 */
function foldRecursion(stack, siteFunction, latest) {
  // The first run must end at an earlier place of the same function, so those places are chained.
  /** @type {number[]} */
  const earlier = [];
  let depth = 0;
  /** @param {number} place */
  const functionAt = (place) => siteFunction[stack[place]];
  /** @param {number} wanted */
  const cutTo = (wanted) => {
    for (; depth > wanted; depth--) latest[functionAt(depth - 1)] = earlier[depth - 1];
  };
  for (let next = 0; next < stack.length; next++) {
    const top = depth++;
    stack[top] = stack[next];
    earlier[top] = latest[functionAt(top)];
    latest[functionAt(top)] = top;
    for (let end = earlier[top]; end >= 0 && 2 * (top - end) <= depth; end = earlier[end]) {
      let same = 1;
      while (same < top - end && functionAt(top - same) === functionAt(end - same)) same++;
      if (same < top - end) continue;
      cutTo(end + 1);
      stack.copyWithin(depth - same, depth, top + 1);
      break;
    }
  }
  const folded = stack.subarray(0, depth);
  cutTo(0);
  return folded;
}

/**
 * The sites of each live stack, the outermost first.
 * @param {Analysis} analysis
 * @param {boolean} isCanonical
 */
export function siteStacks({ profile, live }, isCanonical) {
  const frames = isCanonical ? profile.frames.slice() : profile.frames;
  const latest = new Int32Array(profile.functions.length).fill(-1);
  return live.map((stack) => {
    const path = frames.subarray(profile.stackStart[stack], profile.stackStart[stack + 1]);
    return isCanonical ? foldRecursion(path, profile.siteFunction, latest) : path;
  });
}

/**
 * Stacks of sites, where those with the same functions and names are one. `linesOf` gives such a
 * stack's heaviest line at each depth.
 * @param {Analysis} analysis
 * @param {boolean} isCanonical
 */
export function wholeStacks(analysis, isCanonical) {
  const { siteName, siteFunction, siteLine } = analysis.profile, { live } = analysis;
  /**
   * By the hash of their names; after a collision, under the next free number.
   * @type {Map<number, number>}
   */
  const ids = new Map();
  /** @type {Int32Array[]} */
  const paths = [];
  /** @type {(a: Int32Array, b: Int32Array) => boolean} */
  const areAlike = (a, b) => a.length === b.length && a.every((site, i) =>
    siteName[site] === siteName[b[i]] && siteFunction[site] === siteFunction[b[i]]);
  const costs = new Tallies(live.length), all = siteStacks(analysis, isCanonical);
  const idOfLive = Int32Array.from(all, (path, i) => {
    let hash = 0;
    for (const site of path)
      hash = Math.imul(hash ^ hash >>> 15, 0x9e3779b1) + siteName[site] + 31 * siteFunction[site];
    while (ids.has(hash) && !areAlike(paths[Number(ids.get(hash))], path)) hash++;
    if (!ids.has(hash)) ids.set(hash, paths.push(path) - 1);
    costs.add(Number(ids.get(hash)), analysis.stacks, live[i]);
    return Number(ids.get(hash));
  });
  /** @param {number} id */
  const linesOf = (id) => {
    const members = idsWhere(live.length, (i) => idOfLive[i] === id);
    return Array.from(paths[id], (_, depth) =>
      analysis.heaviestLine(members.map((i) => [live[i], siteLine[all[i][depth]]])));
  };
  return { paths, costs, linesOf };
}

/**
 * The cost of each prefix of a run of functions, and of those just before and after the whole run;
 * and the heaviest line of each frame within the run.
 * @param {Analysis} analysis
 * @param {Int32Array[]} paths from siteStacks
 * @param {number[]} run
 */
export function aroundRun(analysis, paths, run) {
  const { profile, live, stacks } = analysis;
  /** @type {[number, number][][]} */
  const uses = run.map(() => []);
  const prefixes = new Tallies(run.length);
  const incoming = new Tallies(profile.functions.length);
  const outgoing = new Tallies(profile.functions.length);
  const { siteFunction } = profile;
  paths.forEach((path, i) => {
    for (let start = 0; start < path.length; start++) {
      let end = start;
      for (; end < path.length && siteFunction[path[end]] === run[end - start]; end++)
        prefixes.addOnce(end - start, stacks, live[i]);
      if (end - start < run.length) continue;
      uses.forEach((use, place) => use.push([live[i], profile.siteLine[path[start + place]]]));
      if (start > 0) incoming.addOnce(siteFunction[path[start - 1]], stacks, live[i]);
      if (end < path.length) outgoing.addOnce(siteFunction[path[end]], stacks, live[i]);
    }
  });
  const lines = uses.map((use) => analysis.heaviestLine(use));
  return { prefixes, incoming, outgoing, lines };
}

/**
 * The calls into a line's function on the way to it, and the functions that the line calls, each
 * with its heaviest line under this call. Instances of a template share their lines, so a caller is
 * a line in one function, and goes by the first site that is.
 * @param {Analysis} analysis
 * @param {number} line
 */
export function aroundLine(analysis, line) {
  const { profile, live, stacks } = analysis;
  const { frames, stackStart, siteLine, siteFunction } = profile;
  const callers = new Tallies(profile.counts.sites);
  const callees = new Tallies(profile.functions.length);
  /** @type {Map<number, number>} */
  const firstSites = new Map();
  /** @type {Map<number, [number, number][]>} */
  const uses = new Map();
  /** @type {Set<number>} */
  const owners = new Set();
  for (const stack of live)
    for (let start = stackStart[stack], at = start; at < stackStart[stack + 1]; at++) {
      if (siteLine[frames[at]] !== line) continue;
      owners.add(siteFunction[frames[at]]);
      if (at > start) {
        const site = frames[at - 1];
        const key = siteLine[site] * profile.functions.length + siteFunction[site];
        if (!firstSites.has(key)) firstSites.set(key, site);
        callers.addOnce(Number(firstSites.get(key)), stacks, stack);
      }
      if (at + 1 === stackStart[stack + 1]) continue;
      const callee = siteFunction[frames[at + 1]], lines = uses.get(callee) || [];
      callees.addOnce(callee, stacks, stack);
      lines.push([stack, siteLine[frames[at + 1]]]);
      uses.set(callee, lines);
    }
  /** @param {number} callee */
  const lineInCallee = (callee) => analysis.heaviestLine(uses.get(callee) || []);
  return { callers, callees, lineInCallee, owners };
}

/**
 * A function's callers and callees in a profile that has counted calls and no stacks.
 * @param {Analysis} analysis
 * @param {number} id
 */
export function aroundCounted({ profile, counted }, id) {
  const side = () => ({
    costs: new Tallies(profile.functions.length),
    calls: /** @type {Map<number, number>} */ (new Map()),
  });
  const callers = side(), callees = side();
  for (const { caller, callee, calls, cost } of counted ? counted.edges : []) {
    if (callee === id) {
      callers.costs.addValues(caller, cost);
      callers.calls.set(caller, calls);
    }
    if (caller === id) {
      callees.costs.addValues(callee, cost);
      callees.calls.set(callee, calls);
    }
  }
  return { callers, callees };
}
