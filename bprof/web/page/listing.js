// One file's lines with their costs, and the instructions of those that are unfolded.
import { MEASURES, shareLabel, signClass } from "./cells.js";
import { codeOfLine, routinesAround } from "./code.js";
import { codeRow, followJump } from "./code_row.js";
import { button, fill, h } from "./dom.js";
import { formatCost } from "./format.js";
import { List } from "./list.js";
import { amend, param } from "./route.js";
import { Strip } from "./strip.js";
import { commentedLines, highlighted, markMatches } from "./syntax.js";
import { idsWhere } from "./tally.js";
import { hasWhys, waitingOf, whyWords } from "./why.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */
/** @typedef {import("./analysis.js").Measure} Measure */

const LISTING_ROW = 20;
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
    this.file = file;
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

    /** @type {"self" | "own"} */
    this.exclusive = "own";
    this.showsWhy = false;
    this.showsWaiting = Boolean(analysis.running) && !analysis.profile.hasBase;
    /**
     * The unfolded lines, in order.
     * @type {{number: number, rows: import("./code.js").CodeRow[]}[]}
     */
    this.unfolded = [];
    /** @type {RegExp | null} */
    this.marked = null;

    this.head = h("div", { class: "listing-head", role: "row" });
    this.list = new List({ label: "Source", rowHeight: LISTING_ROW, memory: `file ${file}`,
      render: (index) => this.rowAt(index),
      onMove: (index) => this.moveTo(index),
      onOpen: (index) => this.openAt(index),
      onScroll: (first, last) => this.strip.followScroll(first, last) });
    this.strip = new Strip(this.list, analysis.profile.hasBase);
    this.element = h("div", { class: "listing", role: "grid" }, this.head, this.list.element,
      this.strip.element);
    const count = source.lines.length + this.strays.length;
    this.element.style.setProperty("--digits",
      String(String(this.entryAt(count - 1).number || 1).length));
    this.list.reset(count);
  }

  /**
   * Chooses a line, and brings it into sight even if it was chosen already.
   * @param {number} number
   */
  goTo(number) {
    amend({ line: number, at: null, lineless: null });
    if (this.list.cursor >= 0) this.list.reveal(this.list.cursor);
  }

  /** @param {number} index */
  moveTo(index) {
    const { number, code } = this.entryAt(index);
    amend({ line: number, at: code ? code.key : null, lineless: null });
  }

  /** @param {number} index */
  openAt(index) {
    const { number, code } = this.entryAt(index);
    if (code) followJump(this.analysis, code);
    else this.toggle(number);
  }

  /**
   * Unfolds a line into its instructions, or folds it again.
   * @param {number} number
   */
  toggle(number) {
    const open = param("open").split(".").filter(Boolean).map(Number);
    const wanted = open.includes(number) ? open.filter((its) => its !== number) : [...open, number];
    amend({ line: number, at: null, open: wanted.join(".") });
  }

  /** @param {number[]} numbers */
  async unfold(numbers) {
    const listed = [...new Set(numbers)].filter((number) => this.placeOf(number) >= 0);
    return Promise.all(listed.sort((a, b) => a - b).map(async (number) =>
      ({ number, rows: await codeOfLine(this.analysis.profile, this.file, number) })));
  }

  /** @param {Listing["unfolded"]} unfolded */
  showUnfolded(unfolded) {
    this.unfolded = unfolded;
    this.markStrip();
    this.list.resize(unfolded.reduce((count, { rows }) => count + rows.length,
      this.source.lines.length + this.strays.length));
  }

  /**
   * The line of a row, and its instruction if it is one.
   * @param {number} index
   */
  entryAt(index) {
    let place = index;
    for (const { number, rows } of this.unfolded) {
      const past = place - this.placeOf(number);
      if (past <= 0) break;
      if (past <= rows.length) return { number, code: rows[past - 1] };
      place -= rows.length;
    }
    const { length } = this.source.lines;
    return { number: place < length ? place + 1 : this.strays[place - length], code: null };
  }

  /**
   * Its row if nothing were unfolded; -1 for a line that is not listed.
   * @param {number} number
   */
  placeOf(number) {
    if (number <= this.source.lines.length) return number - 1;
    const stray = this.strays.indexOf(number);
    return stray < 0 ? -1 : this.source.lines.length + stray;
  }

  /**
   * The row of a line, or of the instruction under it that has this key; -1 for none.
   * @param {number} number
   */
  indexOf(number, key = "") {
    const place = this.placeOf(number);
    return place < 0 ? -1 : this.unfolded.reduce((index, { number: open, rows }) => index +
      (open < number ? rows.length
        : open === number ? rows.findIndex((row) => row.key === key) + 1 : 0), place);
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
   * @param {"self" | "own"} exclusive the column beside the inclusive one
   */
  setMeasure(measure, exclusive) {
    if (this.columns[0] === exclusive && measure === this.measure) return;
    this.measure = measure;
    this.columns = [exclusive, "inclusive"];
    this.hot = [...this.ids.keys()].filter((number) => this.heatOf(number) >= HOT_FROM)
      .sort((a, b) => a - b);
    this.exclusive = exclusive;
    this.showsWhy = hasWhys(this.analysis, exclusive);
    const [first, second] = this.columns.map((column) =>
      h("span", { role: "columnheader", title: MEASURES[column].hint }, MEASURES[column].title));
    fill(this.head, first, this.showsWaiting ? h("span", { class: "wait", role: "columnheader",
      title: "The part that passed off the CPU" }, "Waiting") : null, second);
    this.markStrip();
    this.list.refresh();
  }

  markStrip() {
    this.strip.show([...this.ids.keys()].map((number) => ({
      index: this.indexOf(number), heat: this.heatOf(number), isGain: this.weightOf(number) < 0,
      open: this.heatOf(number) >= HOT_FROM ? () => this.goTo(number) : undefined })));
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
  unfolder(number) {
    const hasCode = this.source.code[number - 1] === "1" || this.ids.has(number);
    if (!hasCode || !routinesAround(this.analysis.profile, this.file, number).length) return null;
    const control = button("", "Its instructions (Enter)", () => this.toggle(number));
    control.className = "unfolder";
    control.tabIndex = -1;
    control.setAttribute("aria-expanded",
      String(this.unfolded.some((open) => open.number === number)));
    return control;
  }

  /** @param {number} index */
  rowAt(index) {
    const { number, code } = this.entryAt(index);
    return code ? codeRow(this.analysis, code, [this.file, number], this.showsWaiting)
      : this.row(number);
  }

  /** @param {number} number */
  row(number) {
    const { analysis, exclusive } = this, { lines } = this.source;
    const id = Number(this.ids.get(number));
    const code = number <= lines.length
      ? highlighted(lines[number - 1], this.path, this.commented[number - 1] === 1)
      : h("code", "comment",
        `in ${analysis.lineName(id)}${lines.length ? ", past the end of the file" : ""}`);
    code.setAttribute("role", "gridcell");
    if (this.marked) markMatches(code, this.marked);
    const waited = this.showsWaiting ? waitingOf(analysis, exclusive, id) : 0;
    const why = this.showsWhy && this.hot.includes(number) ? whyWords(analysis, exclusive, id) : "";
    const kind = waited > this.weightOf(number, exclusive) / 2 ? "waits"
      : signClass(analysis, this.weightOf(number));
    const row = h("div", { class: `line ${kind}`, "data-line": String(number) },
      h("span", "gutter", this.costCell(number, exclusive),
        this.showsWaiting ? h("span", { class: "wait", role: "gridcell", "data-column": "waiting",
          "data-weight": String(waited) }, waited ? formatCost(analysis, waited) : "") : null,
        this.costCell(number, "inclusive"),
        h("span", { class: "line-number", role: "rowheader" }, String(number),
          this.unfolder(number))), code, why ? h("span", "why", why) : null);
    row.style.setProperty("--heat", String(Math.sqrt(this.heatOf(number))));
    return row;
  }
}
