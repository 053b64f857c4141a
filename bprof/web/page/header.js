// The bar above every view: tabs, the choice of metric and thread, the theme and the keys.
import { button, fill, h, heading } from "./dom.js";
import { formatCost } from "./format.js";
import { rememberedParams, urlOf, urlWith, visit } from "./route.js";
import { switchTheme } from "./theme.js";

/** @typedef {import("./profile.js").Profile} Profile */

const KEY_HELP = [
  ["1 … 7", "Go to a view"],
  ["/", "Filter, search or find; Escape leaves the box"],
  ["↑ ↓  j k", "Move in a table or a file, as do Page Up, Page Down, Home and End"],
  ["Enter", "Open the row, or zoom to the frame"],
  ["Tab", "Go to the next table or control"],
  ["n  p", "Source: the next and the previous hot line"],
  ["h", "Source: the hottest line"],
  ["Enter", "Source: unfold a line into its instructions, or follow a jump"],
  ["← ↑ ↓ →", "Flame graph: move among the frames"],
  ["s", "Flame graph: open the frame's source"],
  ["Escape", "Flame graph: reset the zoom"],
  ["w", "Timeline: go there. ← → move the stretch, with Shift its end; + and - size it"],
  ["t", "Switch between light and dark"],
  ["?", "Show these keys"],
];

function helpDialog() {
  const dialog = h("dialog", { "aria-label": "Keys" });
  fill(dialog, heading("Keys", button("Close", "Escape", () => dialog.close())), h("dl", "facts",
    ...KEY_HELP.flatMap(([keys, what]) => [h("dt", "", h("kbd", "", keys)), h("dd", "", what)])));
  return dialog;
}

/** @param {string} key @param {string} label */
function chooser(key, label) {
  const select = h("select", { name: key, "aria-label": label, title: label });
  select.addEventListener("change", () => visit(urlWith({ [key]: select.value, row: null })));
  return select;
}

/**
 * Each thread with its total, the heaviest first.
 * @param {import("./analysis.js").Analysis} analysis
 */
function threadOptions(analysis) {
  const { profile, values } = analysis;
  const weights = new Float64Array(profile.threads.length);
  profile.sampleThread.forEach((thread, sample) => {
    if (thread >= 0) weights[thread] += values[2 * sample];
  });
  return profile.threads.map((_, id) => id)
    .sort((a, b) => Math.abs(weights[b]) - Math.abs(weights[a]))
    .map((id) => h("option", { value: String(id), title: profile.threads[id] },
      `${profile.threads[id].slice(0, 80)}: ${formatCost(analysis, weights[id])}`));
}

export class Header {
  /**
   * @param {Profile} profile
   * @param {{key: string, title: string}[]} views
   */
  constructor(profile, views) {
    this.profile = profile;
    this.views = views;
    this.tabs = views.map(({ title }, i) => h("a", { title: `Key ${i + 1}` }, title));
    this.metrics = chooser("metric", "Metric");
    this.metrics.hidden = profile.metrics.length < 2;
    fill(this.metrics, ...profile.metrics.map(({ name, unit }, id) =>
      h("option", { value: String(id), title: unit }, name)));
    this.threads = chooser("thread", "Thread");
    this.threads.hidden = profile.threads.length < 2;
    this.threadsFor = "";
    this.help = helpDialog();
    this.element = h("header", "", h("span", "brand", "bprof"),
      h("h1", { title: profile.title }, profile.title),
      h("nav", { "aria-label": "Views" }, ...this.tabs), this.metrics, this.threads,
      button("◐", "Light or dark (t)", switchTheme),
      button("?", "Keys (?)", () => this.help.showModal()), this.help);
  }

  /**
   * A tab leads back to its view as that was left.
   * @param {string} view
   */
  updateTabs(view) {
    this.views.forEach(({ key }, i) => {
      this.tabs[i].href = urlOf(key, rememberedParams(key));
      this.tabs[i].setAttribute("aria-current", key === view ? "page" : "false");
    });
  }

  /** @param {import("./analysis.js").Analysis} analysis */
  show(analysis) {
    const { metricId, thread, stretch } = analysis;
    if (this.threadsFor !== `${metricId} ${stretch}`) {
      this.threadsFor = `${metricId} ${stretch}`;
      fill(this.threads, h("option", { value: "" }, "All threads"));
      for (const option of threadOptions(analysis)) this.threads.append(option);
    }
    this.metrics.value = String(metricId);
    this.threads.value = thread < 0 ? "" : String(thread);
  }
}
