// The run over time, above every view. Dragging over it, or the keyboard, chooses a stretch.
import { button, clamp, fill, h, hasModifier, onResize, penOf, themeValue } from "./dom.js";
import { formatWeight } from "./format.js";
import { lanesOf, PHASES } from "./lanes.js";
import { amend, urlWith, visit } from "./route.js";
import { timesOf } from "./times.js";

/** @typedef {import("./times.js").Stretch} Stretch */

const LANE_HEIGHTS = { least: 14, most: 30, together: 90 };
const LANE_GAP = 2;
const PIXELS_PER_BIN = 2;
/** A finer bin would show the scheduler's turns and the sampling, and not the program. */
const FINEST_BIN_NS = 10e6;
const FEWEST_BINS = 60;
const PIXELS_PER_TICK = 110;
const EDGE_REACH = 6;
const TIME = { unit: "nanoseconds" };

/**
 * The least of 1, 2 or 5 times a power of ten that is no less than `least`.
 * @param {number} least
 */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * Number([1, 2, 5, 10].find((factor) => factor * power >= least));
}

export class Timeline {
  /** @param {import("./profile.js").Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.length = profile.span[1] - profile.span[0];
    this.metric = -1;
    this.thread = -1;
    /** @type {Stretch | null} */
    this.stretch = null;
    /** @type {import("./lanes.js").Lane[]} */
    this.lanes = [];
    this.width = 0;
    this.canvas = h("canvas", {});
    this.canvas.addEventListener("theme", () => this.paint());
    this.labels = h("div", "lane-labels");
    this.selection = h("div", "selection");
    this.plot = h("div", { class: "plot", tabindex: "0", role: "application", "aria-label":
      "Timeline. Drag to choose a stretch. Arrows move it, with Shift its end; + and - size it." },
    this.canvas, this.selection);
    this.axis = h("div", "axis");
    this.status = h("span", { class: "stretch", role: "status" });
    this.legend = h("span", "legend");
    this.reset = button("Whole run", "Escape", () => this.choose(null, false));
    this.element = h("details", { class: "card timeline", open: "" },
      h("summary", "", h("h2", "", "Timeline"), this.status, this.reset, this.legend),
      h("div", "lanes", this.labels, this.plot), this.axis);
    this.reset.addEventListener("click", () => this.plot.focus());
    onResize(this.plot, () => this.plot.clientWidth !== this.width && this.layOut());
    this.plot.addEventListener("keydown", (event) => this.onKey(event));
    this.listenToPointer();
  }

  /**
   * CPU time is drawn within wall time, where there is that, so that waiting shows.
   * @param {import("./analysis.js").Analysis} analysis
   */
  show({ metricId, metric, thread, stretch }) {
    const wall =
      this.profile.metrics.findIndex(({ name, hasTimes }) => name === "wall" && hasTimes);
    const drawn = metric.name === "cpu" && wall >= 0 ? wall : metricId;
    this.element.hidden = !timesOf(metricId) || this.length <= 0;
    const hasChanged = drawn !== this.metric || thread !== this.thread;
    [this.metric, this.thread] = [drawn, thread];
    if (hasChanged) this.layOut();
    this.outline(stretch);
  }

  laneHeight() {
    const { least, most, together } = LANE_HEIGHTS;
    return Math.round(clamp(together / this.lanes.length, least, most));
  }

  layOut() {
    this.width = this.element.hidden ? 0 : this.plot.clientWidth;
    if (!this.width) return;
    this.lanes = lanesOf(this.profile, this.metric,
      Math.ceil(clamp(this.length / FINEST_BIN_NS, FEWEST_BINS, this.width / PIXELS_PER_BIN)));
    this.element.style.setProperty("--lane", `${this.laneHeight()}px`);
    fill(this.labels, ...this.lanes.map(({ label, threads }) => {
      if (threads.length !== 1) return h("span", { title: label }, label);
      const isChosen = threads[0] === this.thread;
      const control = button(label, `${label}: show ${isChosen ? "all threads" : "it alone"}`,
        () => visit(urlWith({ thread: isChosen ? null : threads[0], row: null })));
      control.setAttribute("aria-pressed", String(isChosen));
      return control;
    }));
    const seen = PHASES.filter((_, i) => this.lanes.some(({ phases }) => phases[i].some(Boolean)));
    fill(this.legend, ...seen.length > 1 ? seen.map((key) => h("span", `key-${key}`, key)) : []);
    this.drawAxis();
    this.paint();
  }

  drawAxis() {
    const [start, end] = this.profile.span;
    const step = roundStep(this.length * PIXELS_PER_TICK / this.width);
    fill(this.axis);
    for (let tick = Math.ceil(start / step) * step; tick < end - step / 2; tick += step) {
      const label = h("span", "", step >= 1e8 || !tick ? `${tick / 1e9} s` : `${tick / 1e6} ms`);
      label.style.left = `${this.width * (tick - start) / this.length}px`;
      this.axis.append(label);
    }
  }

  paint() {
    const height = this.laneHeight(), room = height - LANE_GAP;
    const pen = penOf(this.canvas, this.width, height * this.lanes.length);
    const colours = PHASES.map((phase) => themeValue(`--${phase}`));
    this.lanes.forEach(({ phases, threads }, lane) => {
      pen.globalAlpha = this.thread < 0 || threads.includes(this.thread) ? 1 : 0.35;
      pen.fillStyle = themeValue("--hover");
      pen.fillRect(0, lane * height, this.width, room);
      phases[0].forEach((_, bin) => {
        const [left, right] =
          [bin, bin + 1].map((edge) => Math.round(edge * this.width / phases[0].length));
        let used = 0;
        phases.forEach((shares, phase) => {
          const part = clamp(shares[bin], 0, 1 - used);
          used += part;
          pen.fillStyle = colours[phase];
          if (part > 1e-3)
            pen.fillRect(left, lane * height + room * (1 - used), right - left, room * part);
        });
      });
    });
  }

  /** @param {Stretch | null} stretch */
  outline(stretch) {
    const [from, to] = stretch || this.profile.span, start = this.profile.span[0];
    const [first, last, whole] = [from, to, this.length].map((ns) => formatWeight(TIME, ns));
    this.stretch = stretch;
    this.selection.hidden = this.reset.hidden = !stretch;
    this.selection.style.left = `${100 * (from - start) / this.length}%`;
    this.selection.style.width = `${100 * (to - from) / this.length}%`;
    fill(this.status, stretch ? `${first} to ${last}, of ${whole}` : whole, h("span", "quiet",
      stretch ? `--from=${from / 1e9} --to=${to / 1e9}` : "Drag to choose a stretch"));
  }

  /**
   * A moment that is round enough to type.
   * @param {number} ns
   */
  snapped(ns) {
    const step = Math.max(10 ** Math.floor(Math.log10(this.length / 2000)), 1000);
    return clamp(Math.round(ns / step) * step, ...this.profile.span);
  }

  /** @param {Stretch | null} stretch @param {boolean} isSmallStep which Back skips */
  choose(stretch, isSmallStep) {
    const [from, to] = (stretch || this.profile.span).map((ns) => this.snapped(ns));
    const isPart = stretch !== null && from < to;
    const changes = { from: isPart ? from / 1e9 : null, to: isPart ? to / 1e9 : null, row: null };
    if (isSmallStep) amend(changes);
    else visit(urlWith(changes));
  }

  /** A drag from an edge of the stretch moves that edge. A click chooses the whole run. */
  listenToPointer() {
    let anchor = NaN, pressedAt = NaN;
    /** @param {PointerEvent} event */
    const momentAt = ({ clientX }) => this.snapped(this.profile.span[0] +
      this.length * (clientX - this.plot.getBoundingClientRect().left) / this.width);
    /** @param {PointerEvent} event */
    const edgeAt = (event) => (this.stretch || []).findIndex((edge) =>
      Math.abs(edge - momentAt(event)) * this.width / this.length <= EDGE_REACH);
    /** @type {(event: PointerEvent) => Stretch} */
    const dragged = (event) =>
      [Math.min(anchor, momentAt(event)), Math.max(anchor, momentAt(event))];
    this.plot.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      this.plot.setPointerCapture(event.pointerId);
      pressedAt = event.clientX;
      const edge = edgeAt(event);
      anchor = this.stretch && edge >= 0 ? this.stretch[1 - edge] : momentAt(event);
    });
    this.plot.addEventListener("pointermove", (event) => {
      if (!Number.isNaN(anchor)) this.outline(dragged(event));
      else this.plot.style.cursor = edgeAt(event) < 0 ? "" : "ew-resize";
    });
    this.plot.addEventListener("pointerup", (event) => {
      if (Number.isNaN(anchor)) return;
      const stretch = Math.abs(event.clientX - pressedAt) > 2 ? dragged(event) : null;
      anchor = NaN;
      this.outline(stretch);
      this.choose(stretch, false);
    });
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { key, shiftKey } = event, [start, end] = this.profile.span;
    const [from, to] = this.stretch || this.profile.span, size = to - from;
    const direction = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
    const shift = clamp(direction * size / 2, start - from, end - to);
    if (hasModifier(event)) return;
    if (key === "Escape") this.choose(null, false);
    else if (direction && shiftKey) this.choose([from, to + direction * size / 5], true);
    else if (direction && !this.stretch) this.choose([start, start + size / 10], false);
    else if (direction) this.choose([from + shift, to + shift], true);
    else if (key === "+" || key === "=") this.choose([from + size / 4, to - size / 4], true);
    else if (key === "-") this.choose([from - size / 2, to + size / 2], true);
    else return;
    event.preventDefault();
  }
}
