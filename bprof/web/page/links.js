// Where a click on a line or a function leads.
import { param, rememberedParams, urlOf } from "./route.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */

/**
 * Only the views that offer canonical stacks pass them on. From any other, the figures must be the
 * ones that the user has just seen.
 * @param {number[]} run
 */
export function runUrl(run) {
  const offersChoice = param("view") === "stacks" || param("view") === "sequence";
  return urlOf("sequence",
    { run: run.join("."), recursion: offersChoice ? param("recursion") : "kept" });
}

/**
 * A place in the source view, as the user last arranged that.
 * @param {import("./route.js").Changes} place
 */
export function sourceUrl(place) {
  const { heat = "", filesort = "", filefilter = "" } = rememberedParams("source");
  return urlOf("source", { heat, filesort, filefilter, ...place });
}

/**
 * A line in its file. Cost with no line opens its function, and code with no file opens that
 * function's callers and callees.
 * @param {Analysis} analysis
 * @param {number} id
 */
export function lineUrl({ profile, lineFunction }, id) {
  const { file, line } = profile.lines[id], owner = profile.functions[lineFunction[id]];
  if (file >= 0 && line) return sourceUrl({ file, line });
  if (file < 0) return runUrl([lineFunction[id]]);
  return sourceUrl({ file: owner.file < 0 ? file : owner.file, line: owner.line, lineless: id });
}

/**
 * A function's heaviest line.
 * @param {Analysis} analysis
 * @param {number} id
 */
export function functionUrl(analysis, id) {
  const heaviest = analysis.functionLine[id], { file, line } = analysis.profile.functions[id];
  if (heaviest >= 0 && analysis.profile.lines[heaviest].file >= 0)
    return lineUrl(analysis, heaviest);
  return file < 0 ? runUrl([id]) : sourceUrl({ file, line });
}
