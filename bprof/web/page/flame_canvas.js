// Draws the rows of a flame graph that are in sight.
import { h, onResize, penOf, themeValue } from "./dom.js";
import { briefName, splitName } from "./format.js";
import { isSignificant } from "./uncertainty.js";
import { isDarkTheme } from "./theme.js";

/** @typedef {import("./flame_tree.js").FlameNode} FlameNode */
/** @typedef {import("./flame_tree.js").FlameBox} FlameBox */

const FLAME_ROW = 20;
const NARROWEST_LABEL = 26;

/**
 * From 0 to 1, and the same for a name each time.
 * @param {string} name
 */
function shadeOf(name) {
  let hash = 0;
  for (let i = 0; i < Math.min(name.length, 200); i++)
    hash = Math.imul(hash ^ name.charCodeAt(i), 0x9e3779b1);
  return (hash >>> 16) / 0xffff;
}

export class FlameCanvas {
  /** @param {import("./flame_tree.js").FlameTree} tree */
  constructor(tree) {
    this.tree = tree;
    this.zoom = tree.root;
    this.cursor = tree.root;
    /** The cursor and the zoom that were last brought into sight. */
    this.revealed = [tree.root, tree.root];
    /**
     * By function, whether the search finds it.
     * @type {boolean[] | null}
     */
    this.marked = null;
    /** @type {FlameBox[][]} */
    this.rows = [];
    this.canvas = h("canvas", {});
    this.track = h("div", "flame-track", this.canvas);
    this.element = h("div", { class: "flame", tabindex: "0", role: "application",
      "aria-label": "Flame graph. Arrow keys move, Enter zooms, S opens the source." }, this.track);
    this.element.addEventListener("scroll", () => this.paint());
    this.canvas.addEventListener("theme", () => this.paint());
    onResize(this.element, () => this.show());
  }

  /** Lays the graph out, and brings a cursor that has moved into sight. */
  show() {
    const { clientWidth, clientHeight, scrollTop } = this.element;
    if (!clientWidth) return;
    this.rows = this.tree.layOut(this.zoom, clientWidth);
    this.track.style.height = `${(this.rows.length + 1) * FLAME_ROW}px`;
    const top = this.cursor.depth * FLAME_ROW;
    const hasMoved = this.revealed[0] !== this.cursor || this.revealed[1] !== this.zoom;
    if (hasMoved && (top < scrollTop || top + FLAME_ROW > scrollTop + clientHeight))
      this.element.scrollTop = top - clientHeight / 3;
    this.revealed = [this.cursor, this.zoom];
    this.paint();
  }

  /** @param {MouseEvent} event */
  nodeUnder({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.element.scrollTop) / FLAME_ROW)] || [];
    const box = row.find(({ x, width }) => offsetX >= x && offsetX < x + width);
    return box ? box.node : null;
  }

  /**
   * The cursor's neighbour among the boxes that are drawn.
   * @param {string} key an arrow's
   */
  nodeToward(key) {
    const { cursor } = this, row = this.rows[cursor.depth] || [];
    if (key === "ArrowUp") return cursor.parent || cursor;
    const box = key === "ArrowDown"
      ? (this.rows[cursor.depth + 1] || []).find(({ node }) => node.parent === cursor)
      : row[row.findIndex(({ node }) => node === cursor) + (key === "ArrowLeft" ? -1 : 1)];
    return box ? box.node : cursor;
  }

  /** @param {FlameNode} node @param {boolean} isDark */
  colourOf(node, isDark) {
    const { profile } = this.tree.analysis;
    /** @type {(hue: number, saturation: number, strength: number) => string} */
    const colour = (hue, saturation, strength) => isDark
      ? `hsl(${hue} ${saturation * 0.68}% ${20 + 28 * strength}%)`
      : `hsl(${hue} ${saturation}% ${93 - 32 * strength}%)`;
    if (!node.parent) return colour(220, 12, 0.15);
    if (node.id === profile.functions.length - 1) return colour(50, 90, 0.45);
    if (this.marked) return this.marked[node.id] ? colour(285, 80, 0.65) : colour(220, 10, 0.1);
    if (profile.hasBase) {
      const cost = this.tree.costOf(node);
      if (!cost.weight) return colour(220, 10, 0.1);
      const change = Math.sqrt(Math.abs(cost.weight) / node.size);
      const isNoise = isSignificant(this.tree.analysis, cost) === false;
      return colour(cost.weight > 0 ? 4 : 214, isNoise ? 40 : 92, isNoise ? 0.12 : change);
    }
    const { name, file } = profile.functions[node.id], shade = shadeOf(name);
    const isYours = file >= 0 && profile.files[file].state === "yours";
    return isYours || !this.tree.analysis.hasOwn ? colour(16 + 26 * shade, 95, 0.62)
      : colour(200 + 20 * shade, 32, 0.3 + 0.2 * shade);
  }

  /** @param {CanvasRenderingContext2D} pen @param {FlameBox} box @param {number} y */
  label(pen, { node, x, width }, y) {
    const whole = briefName(this.tree.nameOf(node)), room = width - 9;
    const name = pen.measureText(whole).width <= room ? whole : splitName(whole)[1];
    let text = name;
    for (let need = pen.measureText(text).width; need > room && text.length > 2;) {
      text = `${name.slice(0, Math.max(Math.floor(text.length * room / need) - 1, 1))}…`;
      need = pen.measureText(text).width;
    }
    pen.fillStyle = pen.strokeStyle;
    pen.fillText(text, x + 4, y + FLAME_ROW / 2);
  }

  paint() {
    const { clientWidth, clientHeight, scrollTop } = this.element;
    const height = Math.min(clientHeight, (this.rows.length + 1) * FLAME_ROW);
    const pen = penOf(this.canvas, clientWidth, height);
    const isDark = isDarkTheme();
    pen.font = `12px ${themeValue("--sans")}`;
    pen.textBaseline = "middle";
    pen.strokeStyle = themeValue("--ink");
    pen.lineWidth = 1.5;
    const first = Math.max(Math.floor(scrollTop / FLAME_ROW) - 1, 0), faint = themeValue("--rule");
    /**
     * By function; with a base, each node has its own.
     * @type {string[]}
     */
    const colours = [];
    for (const box of this.rows.slice(first, first + height / FLAME_ROW + 3).flat()) {
      const { node, x, width } = box, y = node.depth * FLAME_ROW - scrollTop;
      pen.globalAlpha = node.depth < this.zoom.depth ? 0.55 : 1;
      if (box.pruned) {
        pen.fillStyle = faint;
        pen.fillRect(box.pruned.x, y + FLAME_ROW, box.pruned.width, FLAME_ROW / 3);
      }
      if (this.tree.analysis.profile.hasBase || !colours[node.id + 1])
        colours[node.id + 1] = this.colourOf(node, isDark);
      pen.fillStyle = colours[node.id + 1];
      pen.fillRect(x, y, width - (width > 4 ? 1 : 0.5), FLAME_ROW - 1);
      if (width >= NARROWEST_LABEL) this.label(pen, box, y);
      if (node === this.cursor && node.parent)
        pen.strokeRect(x + 0.75, y + 0.75, Math.max(width - 2.5, 1), FLAME_ROW - 2.5);
    }
  }
}
