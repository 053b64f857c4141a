// Annotated source: the files, one file's listing, and one line's callers and calls.
import { MEASURES, noLineWords, shareLabel, signClass } from "./cells.js";
import { switcher } from "./controls.js";
import { button, fill, h, heading, isFocusAboveViews, notice } from "./dom.js";
import { Finder } from "./finder.js";
import { briefName, formatCost } from "./format.js";
import { linePanel } from "./line_panel.js";
import { sourceUrl } from "./links.js";
import { Listing } from "./listing.js";
import { loadSource } from "./profile.js";
import { amend, indexParam, param, urlOf } from "./route.js";
import { Table } from "./table.js";
import { idsWhere } from "./tally.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */
/** @typedef {import("./analysis.js").Measure} Measure */

/** @param {Analysis} analysis @param {number} file @returns {"own" | "self"} */
function fileMeasure({ profile }, file) {
  return profile.files[file].state === "yours" ? "own" : "self";
}

/**
 * The user's files by own cost, and then the others by self cost.
 * @param {Analysis} analysis
 */
function filesTable(analysis) {
  const { files } = analysis.profile;
  /** @param {number} id */
  const cost = (id) => analysis.files[fileMeasure(analysis, id)].get(id);
  /** @param {number} id */
  const isYours = (id) => files[id].state === "yours";
  const headStart = 2 * analysis.size + 1;
  return new Table({
    name: "Files",
    prefix: "file",
    ids: idsWhere(files.length, (id) => isYours(id) || !analysis.files.inclusive.isEmpty(id)),
    sort: "cost",
    link: (file) => sourceUrl({ file }),
    columns: [
      { key: "file", title: "File", width: "minmax(0, 1fr)", text: (id) => files[id].name,
        cell: (id) => h("div", { class: isYours(id) ? "" : "quiet", title: files[id].path,
          "aria-current": String(param("file") === String(id)) }, files[id].name) },
      { key: "cost", title: "Cost", width: analysis.profile.hasBase ? "86px" : "70px",
        hint: "Own cost for your files, and self cost for the others",
        size: (id) => Math.abs(cost(id).weight) + (isYours(id) ? headStart : 0),
        cell: (id) => h("div", `number ${isYours(id) ? signClass(analysis, cost(id).weight)
          : "quiet"}`, cost(id).weight ? shareLabel(analysis, cost(id)) : null) },
    ],
  });
}

/**
 * @param {import("./profile.js").SourceFile} about
 * @returns {Promise<import("./profile.js").Source>}
 */
async function sourceOrReason({ state, path, resource }) {
  if (resource) return loadSource(resource).catch((error) => ({ error: error.message }));
  return { error: state === "foreign"
    ? `${path} is outside your sources, so its text is left out. Name its directory with -d.`
    : `${path} was not found. If it has moved, say where with -d DIR or --source-map=OLD=NEW.` };
}

/**
 * The cost that the debug data gives to a file and to no line of it.
 * @param {Analysis} analysis
 * @param {number} file
 */
function linelessRemark(analysis, file) {
  const { lines } = analysis.profile;
  const weight = idsWhere(lines.length, (id) => lines[id].file === file && !lines[id].line)
    .reduce((sum, id) => sum + analysis.lines[fileMeasure(analysis, file)].weight(id), 0);
  return weight ? h("p", "remark", `${formatCost(analysis, weight)} in this file has no line. `,
    h("a", { href: urlOf("lines", { filter: analysis.profile.files[file].name }) }, "Show")) : null;
}

/**
 * Says why a function was opened at no line of its own.
 * @param {Analysis} analysis
 * @param {number} id of a line with no number
 */
function linelessNote(analysis, id) {
  const weight = analysis.lines.inclusive.weight(id);
  return `${formatCost(analysis, weight)} of ${briefName(analysis.lineName(id))} is on ` +
    `${noLineWords(analysis.profile).slice(1, -1)}, so this is where the function begins.`;
}

const EDITED_WARNING = "Warning: this file was edited or touched after the program was built, so " +
  "times may stand on the wrong lines.";

export class SourceView {
  /** @param {Analysis} analysis */
  constructor(analysis) {
    this.analysis = analysis;
    this.files = filesTable(analysis);
    this.file = -1;
    /**
     * Null while the file loads.
     * @type {Listing | null}
     */
    this.listing = null;
    /** @type {{line: number, part: import("./controls.js").Part} | null} */
    this.panel = null;
    this.finder = new Finder(() =>
      this.listing && { listing: this.listing, line: this.lineIn(this.listing) });
    /** The lines that the listing has, or is loading, the instructions of. */
    this.opened = "";
    this.note = h("p", { class: "remark", role: "status" });
    this.heat = switcher("heat", Object.entries(MEASURES).map(([key, { title }]) => [key, title]),
      () => this.measure());
    this.heat.element.title = "What colours the lines";
    this.position = h("span", { class: "quiet position", role: "status" });
    this.card = h("section", "card file");
    this.panelHolder = h("div", "holder");
    this.element = h("div", "source", this.card, this.panelHolder, h("section", "card files",
      heading("Files", this.files.filter.element), this.files.element));
  }

  /** @returns {Measure} */
  measure() {
    const chosen = param("heat"), usual = fileMeasure(this.analysis, this.file);
    if (chosen === "own" || chosen === "self" || chosen === "inclusive") return chosen;
    return this.listing && !this.listing.peaks[usual] ? "inclusive" : usual;
  }

  /**
   * The chosen line, or else the hottest.
   * @param {Listing} listing
   */
  lineIn(listing) {
    return Math.max(indexParam("line", Infinity), 0) || (param("lineless") ? 0 : listing.hottest());
  }

  /** @param {1 | -1} direction */
  stepToHot(direction) {
    if (!this.listing || !this.listing.hot.length) return;
    const line = this.lineIn(this.listing);
    const hot = direction > 0 ? this.listing.hot : [...this.listing.hot].reverse();
    this.listing.goTo(hot.find((number) => (number - line) * direction > 0) || hot[0]);
  }

  /** @param {string} key */
  onKey(key) {
    if (key === "n" || key === "p") this.stepToHot(key === "n" ? 1 : -1);
    if (key === "h" && this.listing) this.listing.goTo(this.listing.hottest());
  }

  /** @param {number} file */
  async open(file) {
    const about = this.analysis.profile.files[file];
    this.file = file;
    this.listing = null;
    this.panel = null;
    this.opened = "";
    const source = await sourceOrReason(about);
    if (file !== this.file || !this.element.isConnected) return;
    this.listing =
      new Listing(this.analysis, file, "error" in source ? { lines: [], code: "" } : source);
    fill(this.card,
      h("div", "heading", h("h2", { class: "place", title: about.path }, h("bdi", "", about.name)),
        this.position, button("↑", "Previous hot line (p)", () => this.stepToHot(-1)),
        button("↓", "Next hot line (n)", () => this.stepToHot(1)), this.heat.element,
        this.finder.status, this.finder.box.element),
      "error" in source ? h("p", { class: "remark", role: "status" }, source.error)
        : about.isEdited ? h("p", "remark", EDITED_WARNING) : null,
      linelessRemark(this.analysis, file), this.note, this.listing.element);
    this.files.list.refresh();
    this.update();
    if (!isFocusAboveViews()) this.listing.list.element.focus();
  }

  /** @param {Listing} listing */
  async unfold(listing) {
    const opened = this.opened = param("open");
    const unfolded = await listing.unfold(opened.split(".").map(Number))
      .catch((/** @type {Error} */ error) => error);
    if (listing !== this.listing || opened !== this.opened) return;
    if (unfolded instanceof Error) return fill(this.note, unfolded.message);
    listing.showUnfolded(unfolded);
    this.updateListing(listing);
    if (unfolded.some(({ number, rows }) => !rows.length && number === this.lineIn(listing)))
      fill(this.note, "This line has no instructions in the functions that this page holds.");
  }

  /** @param {Listing} listing */
  updateListing(listing) {
    if (param("open") !== this.opened) this.unfold(listing);
    const lineless = indexParam("lineless", this.analysis.profile.lines.length);
    fill(this.note, lineless < 0 ? null : linelessNote(this.analysis, lineless));
    const measure = this.measure();
    listing.setMeasure(measure,
      measure === "inclusive" ? fileMeasure(this.analysis, this.file) : measure);
    const line = this.lineIn(listing), place = listing.hot.indexOf(line);
    listing.list.setCursor(listing.indexOf(line, param("at")));
    fill(this.position, place < 0 ? `${listing.hot.length} hot`
      : `${place + 1} of ${listing.hot.length} hot`);
    if (!this.panel || this.panel.line !== line) {
      if (this.panelHolder.contains(document.activeElement)) listing.list.element.focus();
      this.panel = { line, part: linePanel(this.analysis, line, listing.ids.get(line)) };
      fill(this.panelHolder, this.panel.part.element);
    }
    for (const part of [this.panel.part, this.heat, this.finder]) part.update();
  }

  update() {
    this.files.update();
    const file = indexParam("file", this.analysis.profile.files.length);
    if (file < 0 && this.files.sorted.length) amend({ file: this.files.sorted[0] });
    else if (file < 0)
      fill(this.element, h("section", "card whole", notice("This profile names no source file",
        this.analysis.profile.isFolded ? "Folded stacks hold names alone. "
          : "Build with -g, and give bprof the executable. ",
        h("a", { href: urlOf("functions") }, "See the functions"))));
    else if (file !== this.file) this.open(file);
    else if (this.listing) this.updateListing(this.listing);
  }
}
