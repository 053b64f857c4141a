// The instructions of a source line, with their costs: see ../code.c.
import { sourceUrl } from "./links.js";
import { loadJson } from "./resources.js";
import { param } from "./route.js";
import { idsWhere } from "./tally.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */
/** @typedef {import("./profile.js").Profile} Profile */

/**
 * @typedef {object} Instruction
 * @property {string} address in hex
 * @property {string} text
 * @property {number} reason
 * @property {[file: number, line: number][]} places its own line, then those that inlined it
 * @property {[routine: number, index: number]} [target] of a jump or call
 * @property {string} [callee]
 *
 * @typedef {{symbol: string, instructions: Instruction[]}} Routine
 * @typedef {{key: string, symbol: string, instruction: Instruction, follows: boolean}} CodeRow
 *   `follows` says that the row before it is the instruction before it.
 */

/** @type {Map<number, Routine>} */
const loadedRoutines = new Map();

/** @param {Profile} profile @param {number} id */
async function loadRoutine({ routineResources }, id) {
  if (!loadedRoutines.has(id))
    loadedRoutines.set(id, /** @type {Routine} */ (await loadJson(routineResources[id])));
  return /** @type {Routine} */ (loadedRoutines.get(id));
}

/**
 * The routines that may have code of a line.
 * @param {Profile} profile
 * @param {number} file
 * @param {number} line
 */
export function routinesAround({ routineSpans }, file, line) {
  return idsWhere(routineSpans.length, (id) => routineSpans[id].some(([its, first, last]) =>
    its === file && first <= line && line <= last));
}

/**
 * A line's instructions, with those of all that it inlined.
 * @param {Profile} profile
 * @param {number} file
 * @param {number} line
 * @returns {Promise<CodeRow[]>}
 */
export async function codeOfLine(profile, file, line) {
  const rows = await Promise.all(routinesAround(profile, file, line).map(async (id) => {
    const { symbol, instructions } = await loadRoutine(profile, id);
    const own = idsWhere(instructions.length,
      (i) => instructions[i].places.some((place) => place[0] === file && place[1] === line));
    return own.map((index, i) => ({ key: `${id}.${index}`, symbol, instruction: instructions[index],
      follows: own[i - 1] === index - 1 }));
  }));
  return rows.flat();
}

/**
 * By a row's key. A base is left out, as its instructions are others.
 * @param {Analysis} analysis
 */
export function instructionCosts(analysis) {
  return analysis.once("instructions", () => {
    const { frames, stackStart, siteRoutine, siteInstruction } = analysis.profile;
    /** @type {Map<string, {self: number, inclusive: number, stack: number}>} */
    const costs = new Map();
    for (const stack of analysis.live) {
      const { weight, baseWeight } = analysis.stacks.get(stack), leaf = stackStart[stack + 1] - 1;
      for (let at = stackStart[stack]; at <= leaf; at++) {
        if (siteRoutine[frames[at]] < 0) continue;
        const key = `${siteRoutine[frames[at]]}.${siteInstruction[frames[at]]}`;
        const cost = costs.get(key) || { self: 0, inclusive: 0, stack: -1 };
        costs.set(key, { self: cost.self + (at === leaf ? weight + baseWeight : 0), stack,
          inclusive: cost.inclusive + (cost.stack === stack ? 0 : weight + baseWeight) });
      }
    }
    return costs;
  });
}

/**
 * Opens an instruction under one of its lines. What is unfolded in that file stays so.
 * @param {string} key
 * @param {[file: number, line: number]} place
 */
export function instructionUrl(key, [file, line]) {
  const open = param("file") === String(file) && param("open") ? param("open").split(".") : [];
  return sourceUrl({ file, line, at: key, open: [...new Set([...open, String(line)])].join(".") });
}

/**
 * Where a jump or call lands: at the first instruction there that has a line, and in the file that
 * is open if that is one of its places. Null if there is none.
 * @param {Profile} profile
 * @param {[routine: number, index: number]} target
 */
export async function targetUrl(profile, [routine, index]) {
  const { instructions } = await loadRoutine(profile, routine);
  const found = instructions.findIndex(({ places }, i) => i >= index && places.length > 0);
  if (found < 0) return null;
  const { places } = instructions[found];
  return instructionUrl(`${routine}.${found}`,
    places.find(([file]) => String(file) === param("file")) ||
    places.find(([file]) => profile.files[file].state === "yours") || places[0]);
}
