// The first page: the totals, what was lost, and where to start.
import { signClass } from "./cells.js";
import { partOf } from "./controls.js";
import { h, heading } from "./dom.js";
import { formatCost, formatCount, formatShare, formatWeight } from "./format.js";
import { urlOf } from "./route.js";
import { heapMargins, isExact, isSignificant } from "./uncertainty.js";
import { functionsTable, linesTable } from "./view_tables.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */

const OVERVIEW_ROWS = 8;

/** @param {string} label @param {string} value @param {string} remark */
function figure(label, value, remark, kind = "") {
  return h("div", { class: `card figure ${kind}`, "data-figure": label },
    h("span", "quiet", label), h("strong", "", value), h("span", "quiet", remark));
}

/** @param {Analysis} analysis */
function totalRemark(analysis) {
  const { metric, profile, total, thread, running: values } = analysis;
  if (isExact(analysis)) return `${metric.name}, exactly`;
  if (metric.noise.heapPeriod) {
    const [below, above] = heapMargins(analysis, total);
    return `${metric.name}: ${formatWeight(metric, Math.floor(total.weight - below))} to ` +
      formatWeight(metric, Math.ceil(total.weight + above));
  }
  if (metric.unit !== "nanoseconds") return `${metric.name} (${metric.unit})`;
  if (!values) return metric.name === "cpu" ? "CPU time" : metric.name;
  const running = profile.sampleThread.reduce((sum, its, sample) =>
    thread < 0 || its === thread ? sum + values[2 * sample] : sum, 0);
  return `wall: ${formatShare(analysis, running)} running, ` +
    `${formatShare(analysis, total.weight - running)} waiting`;
}

/** @param {Analysis} analysis */
function lossFigure({ metric, profile, truncated, thread, stretch }) {
  const cut = `${formatCount(truncated.samples)} truncated`;
  if (metric.unsampled > 0)
    return figure("Losses", formatWeight(metric, metric.unsampled),
      thread < 0 && !stretch ? `not sampled${truncated.samples ? `; ${cut}` : ""}`
        : `not sampled, in ${stretch ? "the whole run" : "all threads"}`);
  if (truncated.samples) return figure("Losses", cut, "stacks lack outer frames");
  return profile.losses.length ? figure("Losses", "Some", "see below")
    : figure("Losses", "None", "reported");
}

/** @param {Analysis} analysis */
function totalFigure(analysis) {
  const { total, metric, profile } = analysis;
  if (!profile.hasBase)
    return figure("Total", formatWeight(metric, total.weight), totalRemark(analysis));
  const before = total.baseWeight, after = before + total.weight;
  const isNoise = isSignificant(analysis, total) === false;
  const verdict = isNoise ? ", within sampling error" : "";
  return figure("Change", formatCost(analysis, total.weight),
    `${formatWeight(metric, before)} → ${formatWeight(metric, after)}${verdict}`,
    isNoise ? "" : signClass(analysis, total.weight));
}

/** @param {Analysis} analysis */
function figures(analysis) {
  const { total, profile, thread } = analysis;
  return h("div", "figures", totalFigure(analysis),
    total.samples ? figure("Samples", formatCount(total.samples),
      profile.hasBase ? `${formatCount(total.baseSamples)} in the base` : "taken")
      : figure("Samples", "–", "not counted"),
    figure("Distinct stacks", formatCount(analysis.live.length),
      profile.hasStacks ? "as recorded" : "innermost frames only"),
    analysis.threadCount ? figure("Threads", formatCount(analysis.threadCount),
      thread < 0 ? "with samples" : profile.threads[thread])
      : figure("Threads", "–", "not recorded"),
    lossFigure(analysis));
}

/**
 * What a reader must know to trust the figures.
 * @param {Analysis} analysis
 */
function cautions(analysis) {
  const { profile, outside, counted } = analysis;
  const texts = [...profile.losses, ...profile.warnings.map((text) => `Warning: ${text}.`),
    ...profile.remarks];
  if (profile.hasBase)
    texts.push("Figures are differences from the base, as shares of its total: red is more, and " +
      "blue is less. Bold ones with a * are beyond sampling error.");
  if (profile.isFolded)
    texts.push("Folded stacks hold names alone, so there are no lines, files or own cost.");
  else if (!analysis.hasOwn)
    texts.push("No sample has a frame in your sources, so lines are ranked by self cost. Build " +
      "with -g, and run bprof in the source directory or name it with -d.");
  else if (!profile.hasBase && outside.weight >= analysis.scale / 100)
    texts.push(`${formatShare(analysis, outside.weight)} has no frame in your sources, and so is ` +
      "no line's own.");
  if (counted)
    texts.push("This profile has counted calls and no stacks. A function's inclusive cost is an " +
      "estimate that takes all calls to cost the same, and a line's leaves out its calls.");
  else if (!profile.hasStacks)
    texts.push("This profile has no stacks, so inclusive cost leaves out calls.");
  return texts.length ? h("ul", "cautions", ...texts.map((text) => h("li", "", text))) : null;
}

/** @param {import("./profile.js").Profile} profile */
export function factsCard({ facts }) {
  return h("section", "card", heading("About this profile"), h("dl", "facts",
    ...facts.flatMap(([label, value]) => [h("dt", "", label), h("dd", "", value)])));
}

/** @param {Analysis} analysis */
export function overviewView(analysis) {
  const brevity = { limit: OVERVIEW_ROWS, sort: analysis.lead };
  const lines = linesTable(analysis, { ...brevity, prefix: "line" });
  const functions = functionsTable(analysis, { ...brevity, prefix: "function" });
  const rank = analysis.profile.hasBase ? "Most changed" : "Hottest";
  return partOf(h("div", "overview", figures(analysis), cautions(analysis),
    h("section", "card",
      heading(`${rank} lines`, h("a", { href: urlOf("lines") }, "All lines")), lines.element),
    h("section", "card",
      heading(`${rank} functions`, h("a", { href: urlOf("functions") }, "All functions")),
      functions.element),
    factsCard(analysis.profile)), lines, functions);
}
