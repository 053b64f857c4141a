// A list of any length with a cursor. Only the rows in sight exist.
import { clamp, fill, h, hasModifier, onResize } from "./dom.js";

// Browsers cap an element's height. In a longer list, a pixel of scrolling moves more than one.
const MAX_LIST_HEIGHT = 8e6;
const SPARE_ROWS = 6;
let listsMade = 0;
/** @type {Map<string, {top: number, cursor: number}>} */
const scrollMemory = new Map();

/**
 * @typedef {object} ListOptions
 * @property {string} label
 * @property {number} rowHeight
 * @property {string} [memory] under which its scroll position outlives it
 * @property {(index: number) => HTMLElement} render
 * @property {(index: number) => void} onMove asks for the cursor to be moved
 * @property {(index: number) => void} [onOpen] on Enter
 * @property {(first: number, last: number) => void} [onScroll] with the rows in sight
 */

export class List {
  /** @param {ListOptions} options */
  constructor(options) {
    this.options = options;
    this.id = `list${listsMade++}`;
    this.count = 0;
    this.cursor = -1;
    /** The height in sight, which is 0 until the list is in the page. */
    this.height = 0;
    /** @type {Map<number, HTMLElement>} */
    this.rows = new Map();
    this.window = h("div", "list-window");
    this.track = h("div", "list-track", this.window);
    this.element = h("div",
      { class: "list", tabindex: "0", role: "rowgroup", "aria-label": options.label }, this.track);
    this.element.style.setProperty("--row", `${options.rowHeight}px`);
    this.element.addEventListener("scroll", () => this.draw());
    this.element.addEventListener("keydown", (event) => this.onKey(event));
    onResize(this.element, () => {
      const isFirst = !this.height;
      this.height = this.element.clientHeight;
      const before = isFirst && scrollMemory.get(options.memory || "");
      if (before && before.cursor === this.cursor) this.element.scrollTop = before.top;
      else if (isFirst && this.cursor >= 0) this.reveal(this.cursor);
      this.draw();
    });
  }

  /**
   * Starts over with new rows.
   * @param {number} count
   */
  reset(count) {
    if (this.height) this.element.scrollTop = 0;
    this.resize(count);
  }

  /**
   * The same, but what is in sight stays so.
   * @param {number} count
   */
  resize(count) {
    this.count = count;
    this.cursor = -1;
    this.track.style.height = `${Math.min(count * this.options.rowHeight, MAX_LIST_HEIGHT)}px`;
    this.refresh();
  }

  /** Renders the rows in sight again. */
  refresh() {
    this.rows.clear();
    fill(this.window);
    this.draw();
  }

  /** @param {number} index or -1 */
  setCursor(index) {
    if (index === this.cursor) return;
    this.cursor = index;
    if (index >= 0 && this.height) this.reveal(index);
    this.draw();
  }

  /** Pixels of rows for each pixel of scrolling. */
  gearing() {
    const full = this.count * this.options.rowHeight;
    return full > MAX_LIST_HEIGHT ? (full - this.height) / (MAX_LIST_HEIGHT - this.height) : 1;
  }

  /** The rows in sight, as fractional indexes. */
  sight() {
    const first = this.element.scrollTop * this.gearing() / this.options.rowHeight;
    return { first, last: first + this.height / this.options.rowHeight };
  }

  /** @param {number} index */
  center(index) {
    const top = (index + 0.5) * this.options.rowHeight - this.height / 2;
    this.element.scrollTop = top / this.gearing();
  }

  /**
   * Scrolls a little for a row that is just out of sight, and centers a far one.
   * @param {number} index
   */
  reveal(index) {
    const { first, last } = this.sight();
    const beyond = Math.min(index - first, 0) + Math.max(index + 1 - last, 0);
    if (Math.abs(beyond) > 2) this.center(index);
    else if (beyond) this.element.scrollTop += beyond * this.options.rowHeight / this.gearing();
  }

  draw() {
    if (!this.height || !this.element.isConnected) return;
    if (this.options.memory)
      scrollMemory.set(this.options.memory, { top: this.element.scrollTop, cursor: this.cursor });
    const { first, last } = this.sight();
    const start = Math.max(Math.floor(first) - SPARE_ROWS, 0);
    const end = Math.min(Math.ceil(last) + SPARE_ROWS, this.count);
    const top = this.element.scrollTop + (start - first) * this.options.rowHeight;
    for (const [index, row] of this.rows)
      if (index < start || index >= end) {
        row.remove();
        this.rows.delete(index);
      }
    /** @type {HTMLElement | null} */
    let next = null;
    for (let index = end - 1; index >= start; index--) {
      next = this.rows.get(index) || this.insert(index, next);
      next.setAttribute("aria-selected", String(index === this.cursor));
    }
    this.window.style.transform = `translateY(${Math.round(top)}px)`;
    this.element.setAttribute("aria-activedescendant",
      this.rows.has(this.cursor) ? `${this.id}-${this.cursor}` : "");
    if (this.options.onScroll) this.options.onScroll(first, last);
  }

  /** @param {number} index @param {HTMLElement | null} next @returns {HTMLElement} */
  insert(index, next) {
    const row = this.options.render(index);
    row.id = `${this.id}-${index}`;
    row.setAttribute("role", "row");
    row.addEventListener("click", ({ target }) => {
      const control = target instanceof Element && target.closest("a, button");
      if (!control || control === row) this.options.onMove(index);
    });
    this.rows.set(index, row);
    return this.window.insertBefore(row, next);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (hasModifier(event) || !this.count) return;
    const page = Math.max(Math.floor(this.height / this.options.rowHeight) - 1, 1);
    /** @type {Record<string, number | undefined>} */
    const steps = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: page, PageUp: -page,
      End: Infinity, Home: -Infinity };
    const step = steps[event.key];
    if (step) this.options.onMove(clamp(this.cursor + step, 0, this.count - 1));
    else if (event.key === "Enter" && this.options.onOpen)
      this.options.onOpen(Math.max(this.cursor, 0));
    else return;
    event.preventDefault();
  }
}
