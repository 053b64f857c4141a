// A small picture of when in the run a hot line had its cost.
import { h, penOf, themeValue } from "./dom.js";
import { binnedRows, timesOf } from "./times.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */

const SPARK_BINS = 40;
const SPARK_HEIGHT = 16;
const SPARKED_LINES = 100;

/**
 * By line, its cost in each bin of the whole run.
 * @param {Analysis} analysis
 */
function sparksOf(analysis) {
  const costs = analysis.lines[analysis.lead];
  const hottest = costs.liveIds().sort((a, b) => costs.weight(b) - costs.weight(a))
    .slice(0, SPARKED_LINES);
  const rowOfLine = new Int32Array(analysis.profile.lines.length).fill(-1);
  hottest.forEach((line, row) => rowOfLine.fill(row, line, line + 1));
  const rows = binnedRows(analysis.profile, analysis.metricId,
    analysis.sampleLines(analysis.lead).map((line) => line < 0 ? -1 : rowOfLine[line]),
    hottest.length, SPARK_BINS);
  return new Map(hottest.map((line, row) => [line, rows[row]]));
}

/** @param {Analysis} analysis @param {Float64Array} weights */
function sparkline({ profile: { span }, stretch }, weights) {
  const canvas = h("canvas", {}), peak = Math.max(...weights), [from, to] = stretch || span;
  const paint = () => {
    const pen = penOf(canvas, 2 * SPARK_BINS, SPARK_HEIGHT);
    const colours = [themeValue("--quiet"), `rgb(${themeValue("--hot")})`];
    pen.fillStyle = themeValue("--rule");
    pen.fillRect(0, SPARK_HEIGHT - 1, 2 * SPARK_BINS, 1);
    weights.forEach((weight, bin) => {
      const [start, end] =
        [bin, bin + 1].map((edge) => span[0] + edge * (span[1] - span[0]) / SPARK_BINS);
      const height = weight > peak / 1000 ? Math.max(SPARK_HEIGHT * weight / peak, 1) : 0;
      pen.fillStyle = colours[Number(end > from && start < to)];
      pen.fillRect(2 * bin, SPARK_HEIGHT - height, 2, height);
    });
  };
  canvas.addEventListener("theme", paint);
  paint();
  return canvas;
}

/**
 * None where the metric has no times.
 * @param {Analysis} analysis
 * @returns {import("./table.js").Column[]}
 */
export function sparkColumns(analysis) {
  if (!timesOf(analysis.metricId)) return [];
  return [{ key: "time", title: "Over time", width: `${2 * SPARK_BINS + 20}px`, isOptional: true,
    hint: "The line's cost from the start of the run to its end",
    size: (id) => analysis.lines[analysis.lead].weight(id),
    cell(id) {
      const weights = analysis.once("sparks", () => sparksOf(analysis)).get(id);
      return h("div", "spark", weights ? sparkline(analysis, weights) : null);
    } }];
}
