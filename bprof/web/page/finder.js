// The box that finds text, or a line by its number, in a listing.
import { searchBox, searchFor } from "./controls.js";
import { fill, h } from "./dom.js";
import { formatCount } from "./format.js";
import { param } from "./route.js";
import { idsWhere } from "./tally.js";

/** @typedef {import("./listing.js").Listing} Listing */

export class Finder {
  /** @param {() => {listing: Listing, line: number} | null} current */
  constructor(current) {
    this.current = current;
    this.box = searchBox("find", "Find, or :line");
    this.status = h("span", { class: "quiet matches", role: "status" });
    /** @type {{listing: Listing | null, query: string, numbers: number[]}} */
    this.found = { listing: null, query: "", numbers: [] };
    this.box.element.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.step(event.shiftKey ? -1 : 1);
    });
    this.box.element.addEventListener("input", () => this.step(0));
  }

  /** @param {Listing} listing @param {string} query */
  search(listing, query) {
    const { lines } = listing.source, number = Number(query.slice(1));
    const result = /^(:\d*)?$/.test(query) ? null
      : searchFor(query, (pattern) => idsWhere(lines.length, (i) => pattern.test(lines[i])));
    const numbers = result ? result.found.map((index) => index + 1)
      : listing.placeOf(number) >= 0 ? [number] : [];
    this.found = { listing, query, numbers };
    if (!result && !listing.marked) return;
    listing.marked = result && result.pattern;
    listing.list.refresh();
  }

  /** @param {1 | 0 | -1} direction 0 stays on a line that matches */
  step(direction) {
    const now = this.current(), { numbers } = this.found;
    if (!now || !numbers.length) return;
    const ordered = direction < 0 ? [...numbers].reverse() : numbers;
    const { list } = now.listing;
    now.listing.goTo(ordered.find((number) =>
      direction ? (number - now.line) * direction > 0 : number >= now.line) || ordered[0]);
    list.draw();
    list.element.scrollLeft = 0;
    const mark = list.element.querySelector("[aria-selected=true] mark");
    if (!mark) return;
    const beyond = mark.getBoundingClientRect().right - list.element.getBoundingClientRect().right;
    if (beyond > 0) list.element.scrollLeft = beyond + list.element.clientWidth / 3;
  }

  update() {
    const now = this.current(), query = param("find");
    this.box.update();
    if (!now) return;
    if (now.listing !== this.found.listing || query !== this.found.query)
      this.search(now.listing, query);
    const { numbers } = this.found, place = numbers.indexOf(now.line);
    const hasFailed = !numbers.length && query !== "" && query !== ":";
    this.box.element.toggleAttribute("aria-invalid", hasFailed);
    if (/^(:\d*)?$/.test(query))
      fill(this.status, hasFailed
        ? `No such line: the last is ${formatCount(now.listing.source.lines.length)}` : null);
    else
      fill(this.status, hasFailed ? "No match"
        : `${place < 0 ? "" : `${place + 1} of `}${formatCount(numbers.length)} found`);
  }
}
