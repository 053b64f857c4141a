// The strip beside a listing, which shows where in the file the heat is.
import { h, penOf, themeValue } from "./dom.js";

const STRIP_WIDTH = 22;
const STRIP_REACH = 8;

/**
 * @typedef {object} Mark
 * @property {number} index of its row
 * @property {number} heat from 0 to 1
 * @property {boolean} isGain
 * @property {() => void} [open] for a line that is hot
 */

export class Strip {
  /** @param {import("./list.js").List} list @param {boolean} hasBase */
  constructor(list, hasBase) {
    this.list = list;
    this.hasBase = hasBase;
    /** @type {Mark[]} */
    this.marks = [];
    this.height = 0;
    this.canvas = h("canvas", { title: "Where in the file the cost is" });
    this.canvas.addEventListener("theme", () => this.paint());
    this.thumb = h("div", "thumb");
    this.element = h("div", "strip", this.canvas, this.thumb);
    this.listen();
  }

  /** @param {Mark[]} marks */
  show(marks) {
    this.marks = marks;
    this.height = 0;
  }

  /** Pixels of strip for a row. A short file's marks lie beside their lines. */
  scale() {
    return Math.min(this.list.height / this.list.count, this.list.options.rowHeight);
  }

  paint() {
    this.height = this.list.height;
    const pen = penOf(this.canvas, STRIP_WIDTH, this.height), scale = this.scale();
    /**
     * Each pixel's hottest mark.
     * @type {Map<number, Mark>}
     */
    const hottest = new Map();
    for (const mark of this.marks) {
      const y = Math.floor(mark.index * scale);
      if (mark.heat > (hottest.get(y) || { heat: 0 }).heat) hottest.set(y, mark);
    }
    const more = themeValue(this.hasBase ? "--more" : "--hot");
    const less = themeValue("--less"), thickness = Math.max(scale - 1, 3);
    for (const [y, { heat, isGain }] of hottest) {
      pen.fillStyle = `rgb(${isGain ? less : more} / ${0.35 + 0.65 * Math.sqrt(heat)})`;
      pen.fillRect(0, Math.min(y, this.height - thickness),
        5 + Math.sqrt(heat) * (STRIP_WIDTH - 5), thickness);
    }
  }

  /** @param {number} first @param {number} last */
  followScroll(first, last) {
    if (this.height !== this.list.height) this.paint();
    const scale = this.scale();
    this.thumb.hidden = scale === this.list.options.rowHeight;
    this.thumb.style.transform = `translateY(${first * scale}px)`;
    this.thumb.style.height = `${Math.max((last - first) * scale, 4)}px`;
  }

  /** A click goes to the hottest line nearby, as a pixel may stand for hundreds. A drag scrolls. */
  listen() {
    let pressedAt = NaN;
    this.element.addEventListener("pointerdown", ({ pointerId, offsetY }) => {
      this.element.setPointerCapture(pointerId);
      pressedAt = offsetY;
      const [near] = this.marks.filter(({ open }) => open)
        .filter(({ index }) => Math.abs(index * this.scale() - offsetY) <= STRIP_REACH)
        .sort((a, b) => b.heat - a.heat);
      if (near && near.open) near.open();
      else this.list.center(offsetY / this.scale());
    });
    this.element.addEventListener("pointermove", ({ buttons, offsetY }) => {
      if (!buttons || Math.abs(offsetY - pressedAt) <= STRIP_REACH) return;
      pressedAt = NaN;
      this.list.center(offsetY / this.scale());
    });
  }
}
