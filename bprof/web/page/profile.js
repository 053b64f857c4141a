// The profile as bprof hands it over: see ../catalog.h, ../describe.c and ../columns.c.
import { briefPaths } from "./format.js";
import { loadBytes, loadJson } from "./resources.js";

/**
 * Ids are indexes into the profile's tables, and -1 is none.
 *
 * @typedef {{name: string, unit: string, unsampled: number, hasTimes: boolean,
 *   noise: import("./uncertainty.js").Noise}} Metric
 * @typedef {"yours" | "foreign" | "missing"} FileState
 * @typedef {{path: string, name: string, state: FileState, isEdited: boolean,
 *   resource: string | null}} SourceFile
 * @typedef {{name: string, module: string, file: number, line: number, isWrapper: boolean,
 *   calls: number}} SourceFunction
 * @typedef {{file: number, line: number, text: string, vectorBits: number, calls: number,
 *   name?: string}} Line Only nameless code has a `name`: its module and offset.
 *
 * @typedef {object} Counted What bprof worked out from counted calls, in place of stacks.
 * @property {number[][]} inclusive by function, the numbers of a Tally
 * @property {{caller: number, callee: number, calls: number, cost: number[]}[]} edges
 *
 * @typedef {object} Description
 * @property {string} title
 * @property {[label: string, value: string][]} facts
 * @property {string[]} losses
 * @property {string[]} remarks
 * @property {string[]} warnings that bprof printed
 * @property {boolean} isRecorded by us, and not by another tool
 * @property {boolean} isFolded
 * @property {boolean} hasStacks
 * @property {boolean} hasBase
 * @property {number} metric the one to show first
 * @property {Metric[]} metrics
 * @property {string[]} threads
 * @property {SourceFile[]} files
 * @property {SourceFunction[]} functions
 * @property {Line[]} lines
 * @property {string[]} names of frames in whole stacks
 * @property {{key: string, words: string}[]} reasons what time can consist of
 * @property {[from: number, to: number]} span of the run, in nanoseconds from its start
 * @property {string[]} routineResources by routine: the machine code of a function, or of a part
 * @property {[file: number, first: number, last: number][][]} routineSpans its lines
 * @property {Counted[] | null} counted by metric
 * @property {{samples: number, stacks: number, sites: number}} counts
 *
 * @typedef {Description & ReturnType<typeof readColumns>} Profile
 */

export const SAMPLE_IS_TRUNCATED = 1;
export const SAMPLE_IS_BASE = 2;
/** Where a sample's flags hold its reason. */
export const REASON_SHIFTS = { self: 8, own: 16 };
export const MISSING_FRAMES = "[outer frames missing]";

/** @param {Description} description @param {ArrayBuffer} bytes */
function readColumns({ metrics, counts }, bytes) {
  const valuesSize = 2 * counts.samples * Float64Array.BYTES_PER_ELEMENT;
  const integers = new Int32Array(bytes, metrics.length * valuesSize);
  let taken = 0;
  /** @param {number} count */
  const take = (count) => integers.subarray(taken, taken += count);
  return {
    /** By metric, each sample's weight and then how many times it was taken. */
    values: metrics.map((_, i) => new Float64Array(bytes, i * valuesSize, 2 * counts.samples)),
    sampleStack: take(counts.samples),
    sampleThread: take(counts.samples),
    sampleFlags: take(counts.samples),
    /** The name of the library function that its line called, or of its system call. */
    sampleCallee: take(counts.samples),
    siteFunction: take(counts.sites),
    siteLine: take(counts.sites),
    siteName: take(counts.sites),
    siteRoutine: take(counts.sites),
    siteInstruction: take(counts.sites),
    /** Stack s is frames[stackStart[s]] up to frames[stackStart[s + 1]]. */
    stackStart: take(counts.stacks + 1),
    /** Sites, the outermost first. */
    frames: integers.subarray(taken),
  };
}

/**
 * A difference names its threads without their ids, so that those of two runs meet here.
 * @param {Profile} profile
 */
function joinEqualThreads(profile) {
  const labels = profile.threads;
  profile.threads = [...new Set(labels)];
  const ids = new Map(profile.threads.map((label, id) => [label, id]));
  profile.sampleThread =
    profile.sampleThread.map((thread) => thread < 0 ? -1 : Number(ids.get(labels[thread])));
}

/** @returns {Promise<Profile>} */
export async function loadProfile() {
  const [json, bytes] = await Promise.all([loadJson("profile.json"), loadBytes("stacks.bin")]);
  const description = /** @type {Description} */ (json);
  const names = briefPaths(description.files.map(({ path }) => path));
  description.files.forEach((file, id) => Object.assign(file, { name: names[id] }));
  // A truncated stack begins with these, which are the last of their tables.
  description.functions.push(
    { name: MISSING_FRAMES, module: "", file: -1, line: 0, isWrapper: false, calls: 0 });
  description.lines.push({ file: -1, line: 0, text: "", vectorBits: 0, calls: 0 });
  description.names.push(MISSING_FRAMES);
  const profile = { ...description, ...readColumns(description, bytes) };
  joinEqualThreads(profile);
  return profile;
}

/**
 * @typedef {{lines: string[], code: string}} SourceText `code` has a "1" for each line with code.
 * @typedef {SourceText | {error: string}} Source
 */

/** @type {Map<string, Source>} */
const loadedSources = new Map();

/** @param {string} resource of a SourceFile @returns {Promise<Source>} */
export async function loadSource(resource) {
  const known = loadedSources.get(resource);
  if (known) return known;
  const json =
    /** @type {{text: string, code: string} | {error: string}} */ (await loadJson(resource));
  const source = "error" in json ? json
    : { lines: json.text.split("\n").slice(0, -1), code: json.code };
  loadedSources.set(resource, source);
  return source;
}
