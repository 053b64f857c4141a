// One file's lines with their costs, and the strip that shows where the heat is.
import { MEASURES, shareLabel, signClass } from "./cells.js";
import { fill, h, penOf, themeValue } from "./dom.js";
import { formatCost } from "./format.js";
import { List } from "./list.js";
import { amend } from "./route.js";
import { commentedLines, highlighted } from "./syntax.js";
import { idsWhere } from "./tally.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */
/** @typedef {import("./analysis.js").Measure} Measure */

const LISTING_ROW = 20;
const STRIP_WIDTH = 22;
const STRIP_REACH = 8;
/** A line is hot from this part of the file's hottest line. */
const HOT_FROM = 1 / 20;

export class Listing {
  /**
   * @param {Analysis} analysis
   * @param {number} file
   * @param {import("./profile.js").SourceText} source with no lines if it is not at hand
   */
  constructor(analysis, file, source) {
    const { lines, files } = analysis.profile;
    this.analysis = analysis;
    this.source = source;
    this.path = files[file].path;
    this.commented = commentedLines(source.lines, this.path);
    /** The profile's lines by number. */
    this.ids = new Map(idsWhere(lines.length, (id) => lines[id].file === file && lines[id].line > 0)
      .map((id) => [lines[id].line, id]));
    /** Sampled lines that the text does not have. They follow it, so that no cost is hidden. */
    this.strays = [...this.ids.keys()].filter((number) => number > source.lines.length)
      .sort((a, b) => a - b);
    /** @type {Measure} */
    this.measure = "own";
    this.peaks = { self: 0, own: 0, inclusive: 0 };
    for (const measure of /** @type {Measure[]} */ (Object.keys(this.peaks)))
      for (const id of this.ids.values())
        this.peaks[measure] =
          Math.max(this.peaks[measure], Math.abs(analysis.lines[measure].weight(id)));
    /** @type {Measure[]} */
    this.columns = [];
    /**
     * The numbers of the hot lines, in order.
     * @type {number[]}
     */
    this.hot = [];

    this.head = h("div", { class: "listing-head", role: "row" });
    this.strip = h("canvas", { title: "Where in the file the cost is" });
    this.thumb = h("div", "thumb");
    this.stripHeight = 0;
    this.list = new List({ label: "Source", rowHeight: LISTING_ROW,
      render: (index) => this.row(this.numberAt(index)),
      onMove: (index) => amend({ line: this.numberAt(index) }),
      onScroll: (first, last) => this.followScroll(first, last) });
    const side = h("div", "strip", this.strip, this.thumb);
    this.element = h("div", { class: "listing", role: "grid" }, this.head, this.list.element, side);
    const count = source.lines.length + this.strays.length;
    this.element.style.setProperty("--digits",
      String(String(this.numberAt(count - 1) || 1).length));
    this.list.reset(count);
    this.listenToStrip(side);
  }

  /**
   * Chooses a line, and brings it into sight even if it was chosen already.
   * @param {number} number
   */
  goTo(number) {
    amend({ line: number });
    if (this.list.cursor >= 0) this.list.reveal(this.list.cursor);
  }

  /** @param {number} index */
  numberAt(index) {
    return index < this.source.lines.length ? index + 1
      : this.strays[index - this.source.lines.length];
  }

  /**
   * -1 for a line that is not listed.
   * @param {number} number
   */
  indexOf(number) {
    if (number <= this.source.lines.length) return number - 1;
    const stray = this.strays.indexOf(number);
    return stray < 0 ? -1 : this.source.lines.length + stray;
  }

  /** @param {number} number @param {Measure} measure */
  weightOf(number, measure = this.measure) {
    const id = this.ids.get(number);
    return id === undefined ? 0 : this.analysis.lines[measure].weight(id);
  }

  /**
   * From 0 to 1, against the file's hottest line.
   * @param {number} number
   * @param {Measure} measure
   */
  heatOf(number, measure = this.measure) {
    return Math.abs(this.weightOf(number, measure)) / this.peaks[measure] || 0;
  }

  /**
   * Chooses what colours the lines.
   * @param {Measure} measure
   * @param {Measure} exclusive the column beside the inclusive one
   */
  setMeasure(measure, exclusive) {
    if (this.columns[0] === exclusive && measure === this.measure) return;
    this.measure = measure;
    this.columns = [exclusive, "inclusive"];
    this.hot = [...this.ids.keys()].filter((number) => this.heatOf(number) >= HOT_FROM)
      .sort((a, b) => a - b);
    fill(this.head, ...this.columns.map((column) =>
      h("span", { role: "columnheader", title: MEASURES[column].hint }, MEASURES[column].title)));
    this.stripHeight = 0;
    this.list.refresh();
  }

  /** The number of the hottest line, or 0. */
  hottest() {
    return this.hot.find((number) => this.heatOf(number) === 1) || 0;
  }

  /** @param {number} number @param {Measure} measure */
  costCell(number, measure) {
    const { analysis } = this, id = this.ids.get(number), weight = this.weightOf(number, measure);
    const cell = h("span", { class: `cost ${signClass(analysis, weight)}`, role: "gridcell",
      "data-column": measure, "data-weight": String(weight) });
    if (id !== undefined && weight) {
      cell.style.setProperty("--heat", String(Math.sqrt(this.heatOf(number, measure))));
      cell.append(h("span", "weight", formatCost(analysis, weight)),
        shareLabel(analysis, analysis.lines[measure].get(id)));
    } else if (measure !== "inclusive" && this.source.code[number - 1] === "1")
      cell.append(h("span", { class: "idle", title: "Has code, and no cost of its own" }, "–"));
    return cell;
  }

  /** @param {number} number */
  row(number) {
    const { lines } = this.source, id = Number(this.ids.get(number));
    const code = number <= lines.length
      ? highlighted(lines[number - 1], this.path, this.commented[number - 1] === 1)
      : h("code", "comment",
        `in ${this.analysis.lineName(id)}${lines.length ? ", past the end of the file" : ""}`);
    code.setAttribute("role", "gridcell");
    const sign = signClass(this.analysis, this.weightOf(number));
    const row = h("div", { class: `line ${sign}`, "data-line": String(number) },
      h("span", "gutter", ...this.columns.map((measure) => this.costCell(number, measure)),
        h("span", { class: "line-number", role: "rowheader" }, String(number))), code);
    row.style.setProperty("--heat", String(Math.sqrt(this.heatOf(number))));
    return row;
  }

  /** Pixels of strip for a line. A short file's marks lie beside their lines. */
  stripScale() {
    return Math.min(this.list.height / this.list.count, LISTING_ROW);
  }

  paintStrip() {
    this.stripHeight = this.list.height;
    const pen = penOf(this.strip, STRIP_WIDTH, this.stripHeight), scale = this.stripScale();
    const strays = new Map(this.strays.map((number, i) => [number, this.source.lines.length + i]));
    /** Each pixel's heaviest line. */
    const weights = new Float64Array(this.stripHeight);
    for (const number of this.ids.keys()) {
      const y = Math.floor(Number(strays.has(number) ? strays.get(number) : number - 1) * scale);
      const weight = this.weightOf(number);
      if (Math.abs(weight) > Math.abs(weights[y])) weights[y] = weight;
    }
    const more = themeValue(this.analysis.profile.hasBase ? "--more" : "--hot");
    const less = themeValue("--less"), thickness = Math.max(scale - 1, 3);
    weights.forEach((weight, y) => {
      if (!weight) return;
      const heat = Math.sqrt(Math.abs(weight) / this.peaks[this.measure]);
      pen.fillStyle = `rgb(${weight > 0 ? more : less} / ${0.35 + 0.65 * heat})`;
      pen.fillRect(0, Math.min(y, this.stripHeight - thickness), 5 + heat * (STRIP_WIDTH - 5),
        thickness);
    });
  }

  /** @param {number} first @param {number} last */
  followScroll(first, last) {
    if (this.stripHeight !== this.list.height) this.paintStrip();
    const scale = this.stripScale();
    this.thumb.hidden = scale === LISTING_ROW;
    this.thumb.style.transform = `translateY(${first * scale}px)`;
    this.thumb.style.height = `${Math.max((last - first) * scale, 4)}px`;
  }

  /**
   * A click goes to the hottest line nearby, as a pixel may stand for hundreds. A drag scrolls.
   * @param {HTMLElement} side
   */
  listenToStrip(side) {
    let pressedAt = NaN;
    side.addEventListener("pointerdown", ({ pointerId, offsetY }) => {
      side.setPointerCapture(pointerId);
      pressedAt = offsetY;
      const [near] = this.hot
        .filter((n) => Math.abs(this.indexOf(n) * this.stripScale() - offsetY) <= STRIP_REACH)
        .sort((a, b) => this.heatOf(b) - this.heatOf(a));
      if (near) this.goTo(near);
      else this.list.center(offsetY / this.stripScale());
    });
    side.addEventListener("pointermove", ({ buttons, offsetY }) => {
      if (!buttons || Math.abs(offsetY - pressedAt) <= STRIP_REACH) return;
      pressedAt = NaN;
      this.list.center(offsetY / this.stripScale());
    });
  }
}
