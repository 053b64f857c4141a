// One instruction in a listing.
import { placeName } from "./cells.js";
import { instructionCosts, instructionUrl, targetUrl } from "./code.js";
import { button, h } from "./dom.js";
import { briefName, formatWeight } from "./format.js";
import { visit } from "./route.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */
/** @typedef {import("./code.js").CodeRow} CodeRow */

/** @param {Analysis} analysis @param {CodeRow} row */
export async function followJump({ profile }, { instruction: { target } }) {
  const url = target && await targetUrl(profile, target);
  if (url) visit(url);
}

/** @param {Analysis} analysis @param {string} column @param {number} weight */
function instructionCost({ metric, total }, column, weight) {
  const share = weight / (total.weight + total.baseWeight);
  const cell = h("span",
    { class: "cost", role: "gridcell", "data-column": column, "data-weight": String(weight) });
  if (weight)
    cell.append(h("span", "weight", formatWeight(metric, weight)),
      h("span", "share", `${(100 * share).toFixed(1)}%`));
  return cell;
}

/** @param {Analysis} analysis @param {CodeRow} row */
function jumpButton(analysis, row) {
  const { target, callee } = row.instruction;
  const label = callee ? `→ ${briefName(callee)}` : "→ follow";
  if (!target) return callee ? h("span", "quiet", label) : null;
  const control = button(label, "Go to where it lands (Enter)", () => followJump(analysis, row));
  control.tabIndex = -1;
  return control;
}

/**
 * @param {Analysis} analysis
 * @param {CodeRow} row
 * @param {[file: number, line: number]} under the line that it is listed under
 * @param {boolean} hasWaiting whether the listing has a column for that
 */
export function codeRow(analysis, row, under, hasWaiting) {
  const { address, text, reason, places: [origin] } = row.instruction;
  const { self, inclusive } = instructionCosts(analysis).get(row.key) || { self: 0, inclusive: 0 };
  const isInlined = origin[0] !== under[0] || origin[1] !== under[1];
  return h("div", { class: `line instruction ${row.follows ? "" : "apart"} ${self ? "costly" : ""}`,
    "data-address": address, title: `in ${row.symbol}` },
  h("span", "gutter", instructionCost(analysis, "self", self),
    hasWaiting ? h("span", "wait") : null,
    instructionCost(analysis, "inclusive", inclusive === self ? 0 : inclusive),
    h("span", "line-number")),
  h("code", { role: "gridcell" }, h("span", "address", address), text, jumpButton(analysis, row),
    isInlined ? h("a", { href: instructionUrl(row.key, origin), tabindex: "-1" },
      placeName(analysis, { file: origin[0], line: origin[1] })) : null),
  self ? h("span", "why", analysis.profile.reasons[reason].words) : null);
}
