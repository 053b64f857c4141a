// Starts the page, and shows the view that the URL asks for.
import { Analysis } from "./analysis.js";
import { partOf } from "./controls.js";
import { fill, h, hasModifier, isFocusAboveViews, notice } from "./dom.js";
import { formatShare } from "./format.js";
import { Header } from "./header.js";
import { loadProfile } from "./profile.js";
import { followRoute, indexParam, param, rememberedParams, urlOf, visit } from "./route.js";
import { followTheme, switchTheme } from "./theme.js";
import { Timeline } from "./timeline.js";
import { chosenStretch, loadTimes } from "./times.js";
import { FlameView } from "./view_flame.js";
import { factsCard, overviewView } from "./view_overview.js";
import { sequenceView } from "./view_sequence.js";
import { SourceView } from "./view_source.js";
import { stacksView } from "./view_stacks.js";
import { functionsView, linesView } from "./view_tables.js";

/** @typedef {import("./controls.js").Part & {onKey?: (key: string) => void}} View */

const APP = /** @type {HTMLElement} */ (document.getElementById("app"));

/** @type {{key: string, title: string, make: (analysis: Analysis) => View}[]} */
const VIEWS = [
  { key: "overview", title: "Overview", make: overviewView },
  { key: "source", title: "Source", make: (analysis) => new SourceView(analysis) },
  { key: "flame", title: "Flame graph", make: (analysis) => new FlameView(analysis) },
  { key: "lines", title: "Lines", make: linesView },
  { key: "functions", title: "Functions", make: functionsView },
  { key: "stacks", title: "Stacks", make: stacksView },
  { key: "sequence", title: "Sequence", make: sequenceView },
];

/** The keys of the URL that a view is made for. It follows the others by itself. */
const VIEW_KEYS = ["view", "metric", "thread", "from", "to", "inverted", "recursion"];

/**
 * Why a view has nothing to show, or null.
 * @param {string} key
 * @param {Analysis} analysis
 */
function obstacleTo(key, { profile, live, counted, metric, thread }) {
  if (!live.length && !(counted && counted.edges.length)) {
    if (thread >= 0 || profile.values.some((values) => values.some(Boolean)))
      return notice(`No ${metric.name} samples here`, "Choose another metric, thread or stretch.");
    return notice("This profile has no samples", "If you gave --focus, --ignore or --thread, " +
      `they left nothing. Otherwise ${!profile.isRecorded ? "the tool that wrote it saw none."
        : "the program ran too briefly, or only waited: record it again with a higher --hz, or " +
          "with --wall."}`);
  }
  const needsStacks = key === "flame" || key === "stacks" || (key === "sequence" && !counted);
  if (needsStacks && !profile.hasStacks)
    return notice("This profile has no stacks", "It says where the program was, but not how it " +
      "got there. For whole stacks, use bprof --record, link with -lbmon, or give perf record -g. ",
    h("a", { href: urlOf(counted ? "sequence" : "functions") },
      counted ? "See the counted calls" : "See the functions"));
  return null;
}

class Page {
  /** @param {import("./profile.js").Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.header = new Header(profile, VIEWS);
    this.main = h("main", profile.hasBase ? "has-base" : "");
    /** @type {Analysis | null} */
    this.analysis = null;
    /** @type {View} */
    this.view = partOf(this.main);
    this.madeFor = "";
    this.timeline = new Timeline(profile);
    this.truncation = h("p", { class: "truncation", role: "status" });
    fill(APP, this.header.element, this.timeline.element, this.truncation, this.main);
    document.addEventListener("keydown", (event) => this.onKey(event));
  }

  chosenAnalysis() {
    const { profile, analysis } = this;
    const asked = indexParam("metric", profile.metrics.length);
    const metric = asked < 0 ? profile.metric : asked;
    const thread = indexParam("thread", profile.threads.length);
    const stretch = chosenStretch(profile, metric);
    const isSame = analysis && analysis.metricId === metric && analysis.thread === thread &&
      String(analysis.stretch) === String(stretch);
    return isSame ? analysis : new Analysis(profile, metric, thread, stretch);
  }

  update() {
    const { key, title, make } = VIEWS.find((view) => view.key === param("view")) || VIEWS[0];
    const wanted = JSON.stringify(VIEW_KEYS.map(param));
    this.header.updateTabs(key);
    if (wanted === this.madeFor) return this.view.update();
    this.madeFor = wanted;
    this.analysis = this.chosenAnalysis();
    this.header.show(this.analysis);
    this.timeline.show(this.analysis);
    const { truncated, size } = this.analysis;
    fill(this.truncation, Math.abs(truncated.weight) + truncated.baseWeight > size / 100
      ? "Some stacks lack their outer frames, so the inclusive cost of those callers is too low " +
        `by up to ${formatShare(this.analysis, truncated.weight)}.` : null);
    document.title = `${title} · ${this.profile.title} · bprof`;
    const obstacle = obstacleTo(key, this.analysis);
    this.view = !obstacle ? make(this.analysis) : partOf(h("div", "overview",
      h("section", "card", obstacle), key === "overview" ? factsCard(this.profile) : null));
    this.main.dataset.view = key;
    fill(this.main, this.view.element);
    this.view.update();
    if (!isFocusAboveViews()) this.focusOn(".list, .flame");
  }

  /** @param {string} selector */
  focusOn(selector) {
    const element = this.main.querySelector(selector);
    if (element instanceof HTMLElement) element.focus({ preventScroll: true });
    if (element instanceof HTMLInputElement) element.select();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { key, target } = event;
    if (hasModifier(event) || this.header.help.open) return;
    if (target instanceof HTMLSelectElement && /^([1-7/?a-z]|Escape)$/.test(key)) {
      // These are the page's keys, and not the start of a thread's name.
      this.focusOn(".list, .flame");
      event.preventDefault();
    }
    if (target instanceof HTMLInputElement) {
      if (key !== "Escape") return;
      this.focusOn(".list, .flame");
    } else if (/^[1-7]$/.test(key)) {
      const view = VIEWS[Number(key) - 1].key;
      visit(urlOf(view, rememberedParams(view)));
      this.focusOn(".list, .flame");
    } else if (key === "w") {
      this.timeline.element.open = true;
      this.timeline.plot.focus();
    } else if (key === "/") this.focusOn(this.main.querySelector(".card:focus-within input")
      ? ".card:focus-within input" : "input");
    else if (key === "t") switchTheme();
    else if (key === "?") this.header.help.showModal();
    else return this.view.onKey && this.view.onKey(key);
    event.preventDefault();
  }
}

followTheme();
loadProfile().then((profile) => loadTimes(profile).then(() => profile)).then((profile) => {
  const page = new Page(profile);
  followRoute(() => page.update());
}, (error) => fill(APP, notice("The profile did not load", error.message)));
