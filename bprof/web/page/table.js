// A table that sorts and filters. Its rows are ids, and its state is in the URL.
import { searchBox, searchFor } from "./controls.js";
import { fill, h } from "./dom.js";
import { formatCount } from "./format.js";
import { List } from "./list.js";
import { amend, indexParam, param, urlWith, visit } from "./route.js";

const TABLE_ROW_HEIGHT = 28;

/**
 * @typedef {object} Column
 * @property {string} key
 * @property {string} title
 * @property {string} width a grid track
 * @property {(id: number) => HTMLElement} cell
 * @property {(id: number) => number} [size] sorts the largest first
 * @property {(id: number) => string} [text] is filtered, and sorts where there is no size
 * @property {(pattern: RegExp) => (id: number) => boolean} [finder] filters in place of the text
 * @property {boolean} [isOptional] gives way in a narrow window
 * @property {string} [hint]
 *
 * @typedef {object} TableOptions
 * @property {string} name
 * @property {string} [prefix] of its keys in the URL, where a view has several tables
 * @property {Column[]} columns
 * @property {number[]} ids
 * @property {string} sort the key of the first order
 * @property {(id: number) => number} [tieBreak] orders rows of equal size, the largest first
 * @property {(id: number) => string} [link] where a click or Enter leads
 * @property {number} [limit] shows only so many rows, and takes only the room that they need
 * @property {boolean} [alwaysChooses] puts the cursor on the first row at the start
 * @property {string} [empty] shown in place of no rows
 */

const TEXT_ORDER = new Intl.Collator("en", { numeric: true });

/** @param {TableOptions} options @param {Column} column */
function sortedBy({ ids, tieBreak = () => 0 }, { size, text = String }) {
  const places = ids.map((_, place) => place);
  if (size) {
    const sizes = ids.map(size), ties = ids.map(tieBreak);
    places.sort((a, b) => sizes[b] - sizes[a] || ties[b] - ties[a]);
  } else {
    const texts = ids.map((id) => text(id));
    places.sort((a, b) => TEXT_ORDER.compare(texts[a], texts[b]));
  }
  return places.map((place) => ids[place]);
}

export class Table {
  /** @param {TableOptions} options */
  constructor(options) {
    const { name, columns, link, prefix = "" } = options;
    this.options = options;
    this.keys = { sort: `${prefix}sort`, filter: `${prefix}filter`, row: `${prefix}row` };
    /** @type {number[]} */
    this.sorted = [];
    /** @type {number[]} */
    this.shown = [];
    /** @type {{sort: string | null, filter: string | null}} */
    this.arranged = { sort: null, filter: null };
    this.list = new List({
      label: name,
      memory: `${param("view")} ${name} ${options.ids.length}`,
      rowHeight: TABLE_ROW_HEIGHT,
      render: (index) => this.row(this.shown[index]),
      onMove: (index) => amend({ [this.keys.row]: index }),
      onOpen: link && ((index) => visit(link(this.shown[index]))),
    });
    this.filter = searchBox(this.keys.filter, "Filter", [this.keys.row]);
    this.filter.element.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === "ArrowDown") this.list.element.focus();
    });
    this.count = h("span", "count");
    this.headers = columns.map((column) => this.header(column));
    this.message = h("p", "table-message");
    this.element = h("div",
      { class: options.limit ? "table short" : "table", role: "grid", "aria-label": name },
      h("div", { class: "table-head", role: "row" }, ...this.headers), this.message,
      this.list.element);
    this.element.style.setProperty("--wide", columns.map(({ width }) => width).join(" "));
    this.element.style.setProperty("--narrow",
      columns.map(({ width, isOptional }) => isOptional ? "" : width).join(" "));
  }

  /** A column's key, with "-" in front for the reverse order. */
  order() {
    const sort = param(this.keys.sort);
    const isKnown = this.options.columns.some(({ key }) => key === sort.replace(/^-/, ""));
    return isKnown ? sort : this.options.sort;
  }

  /** The id under the cursor, or of the first row; -1 if there are no rows. */
  current() {
    return this.shown.length ? this.shown[Math.max(this.list.cursor, 0)] : -1;
  }

  /** @param {Column} column */
  header({ key, title, hint, size, isOptional }) {
    const control = h("button", { type: "button", title: hint || `Sort by ${title}` }, title);
    control.addEventListener("click", () => visit(urlWith(
      { [this.keys.sort]: this.order() === key ? `-${key}` : key, [this.keys.row]: null })));
    return h("div", { role: "columnheader", "data-column": key,
      class: `${size ? "number" : ""} ${isOptional ? "optional" : ""}` }, control);
  }

  /** @param {number} id */
  row(id) {
    const { columns, link } = this.options;
    const cells = columns.map((column) => {
      const cell = column.cell(id);
      cell.setAttribute("role", "gridcell");
      cell.dataset.column = column.key;
      cell.classList.toggle("optional", Boolean(column.isOptional));
      return cell;
    });
    return link ? h("a", { class: "row", href: link(id), tabindex: "-1" }, ...cells)
      : h("div", "row", ...cells);
  }

  /** @param {string} sort */
  sortRows(sort) {
    const isReversed = sort.startsWith("-");
    this.options.columns.forEach((column, i) => {
      this.headers[i].removeAttribute("aria-sort");
      if (column.key !== sort.replace(/^-/, "")) return;
      this.sorted = sortedBy(this.options, column);
      if (isReversed) this.sorted.reverse();
      this.headers[i].setAttribute("aria-sort",
        isReversed === !column.size ? "descending" : "ascending");
    });
  }

  /** @param {string} filter */
  filterRows(filter) {
    const { columns, ids, limit, empty = "None" } = this.options;
    const kept = !filter ? this.sorted : searchFor(filter, (pattern) => {
      const tests = columns.map(({ text, finder }) => finder ? finder(pattern)
        : (/** @type {number} */ id) => text !== undefined && pattern.test(text(id)));
      return this.sorted.filter((id) => tests.some((test) => test(id)));
    }).found;
    this.shown = kept.slice(0, limit);
    fill(this.count, filter ? `${formatCount(kept.length)} of ` : null, formatCount(ids.length));
    fill(this.message, kept.length ? null : ids.length ? "Nothing matches the filter" : empty);
    this.element.setAttribute("aria-rowcount", String(this.shown.length));
    this.list.reset(this.shown.length);
  }

  update() {
    const sort = this.order(), filter = param(this.keys.filter);
    if (sort !== this.arranged.sort) this.sortRows(sort);
    if (sort !== this.arranged.sort || filter !== this.arranged.filter) this.filterRows(filter);
    this.arranged = { sort, filter };
    this.filter.update();
    const row = indexParam(this.keys.row, this.shown.length);
    this.list.setCursor(row < 0 && this.options.alwaysChooses && this.shown.length ? 0 : row);
  }
}
