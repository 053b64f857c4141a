// The call tree by function. A node's children are found only when it is wide enough to show them.
import { Tallies } from "./tally.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */

/**
 * @typedef {object} FlameNode
 * @property {number} id a function, or -1 at the root
 * @property {number} depth
 * @property {FlameNode | null} parent
 * @property {number[]} stacks those that pass through it
 * @property {number} size
 * @property {FlameNode[] | null} children the widest first
 * @property {import("./tally.js").Tally | null} cost once it was asked for
 * @property {number | null} line likewise
 *
 * @typedef {object} FlameBox
 * @property {FlameNode} node
 * @property {number} x
 * @property {number} width
 * @property {{x: number, width: number}} [pruned] where its children that are too narrow would be
 */

const NARROWEST_BOX = 2;

export class FlameTree {
  /** @param {Analysis} analysis @param {boolean} isInverted */
  constructor(analysis, isInverted) {
    this.analysis = analysis;
    this.isInverted = isInverted;
    /** @type {FlameNode} */
    this.root = { id: -1, depth: 0, parent: null, stacks: analysis.live, children: null,
      size: analysis.size, cost: null, line: -1 };
    this.childPlace = new Int32Array(analysis.profile.functions.length).fill(-1);
  }

  /**
   * A stack's site at a depth from 1, or -1.
   * @param {number} stack
   * @param {number} depth
   */
  siteAt(stack, depth) {
    const { frames, stackStart } = this.analysis.profile;
    const start = stackStart[stack], end = stackStart[stack + 1];
    return depth > end - start ? -1 : frames[this.isInverted ? end - depth : start + depth - 1];
  }

  /** @param {FlameNode} parent */
  childrenOf(parent) {
    if (parent.children) return parent.children;
    const { profile, sizes } = this.analysis, depth = parent.depth + 1;
    /** @type {FlameNode[]} */
    const children = [];
    for (const stack of parent.stacks) {
      const site = this.siteAt(stack, depth);
      if (site < 0) continue;
      const id = profile.siteFunction[site];
      if (this.childPlace[id] < 0)
        this.childPlace[id] = children.push(
          { id, depth, parent, stacks: [], size: 0, children: null, cost: null, line: null }) - 1;
      const child = children[this.childPlace[id]];
      child.stacks.push(stack);
      child.size += sizes[stack];
    }
    for (const { id } of children) this.childPlace[id] = -1;
    parent.children = children.sort((a, b) => b.size - a.size);
    return children;
  }

  /** @param {FlameNode} node */
  nameOf(node) {
    return node.parent ? this.analysis.profile.functions[node.id].name : "all";
  }

  /** @param {number[]} stacks */
  costOfStacks(stacks) {
    const sum = new Tallies(1);
    for (const stack of stacks) sum.add(0, this.analysis.stacks, stack);
    return sum.get(0);
  }

  /** @param {FlameNode} node */
  costOf(node) {
    if (!node.cost) node.cost = this.costOfStacks(node.stacks);
    return node.cost;
  }

  /**
   * The cost of the stacks below a node that have any of the marked functions.
   * @param {FlameNode} node
   * @param {boolean[]} marked
   */
  costOfMarked(node, marked) {
    const { frames, stackStart, siteFunction } = this.analysis.profile;
    return this.costOfStacks(node.stacks.filter((stack) => {
      for (let at = stackStart[stack]; at < stackStart[stack + 1]; at++)
        if (marked[siteFunction[frames[at]]]) return true;
      return false;
    }));
  }

  /**
   * The heaviest of the lines that make up a node, or -1.
   * @param {FlameNode} node
   */
  lineOf(node) {
    const { siteLine } = this.analysis.profile;
    if (node.line === null)
      node.line = this.analysis.heaviestLine(
        node.stacks.map((stack) => [stack, siteLine[this.siteAt(stack, node.depth)]]));
    return node.line;
  }

  /**
   * A short name for URLs: a stack through the node, and the depth.
   * @param {FlameNode} node
   */
  addressOf(node) {
    return node.parent ? `${node.stacks[0]}.${node.depth}` : "";
  }

  /**
   * The node at an address or, in a thread that lacks it, the nearest ancestor.
   * @param {string} address
   */
  nodeAt(address) {
    const { counts, siteFunction } = this.analysis.profile;
    const [stack, depth] = /^\d+\.\d+$/.test(address) ? address.split(".").map(Number) : [0, 0];
    let node = this.root;
    while (stack < counts.stacks && node.depth < depth) {
      const wanted = siteFunction[this.siteAt(stack, node.depth + 1)];
      const child = this.childrenOf(node).find(({ id }) => id === wanted);
      if (!child) break;
      node = child;
    }
    return node;
  }

  /**
   * The boxes that can be seen, by depth and from the left, with `zoom` and its ancestors at full
   * width.
   * @param {FlameNode} zoom
   * @param {number} width
   */
  layOut(zoom, width) {
    /** @type {FlameBox[][]} */
    const rows = [];
    for (let node = zoom.parent; node; node = node.parent) rows.push([{ node, x: 0, width }]);
    rows.reverse();
    for (let row = [{ node: zoom, x: 0, width }]; row.length;) {
      rows.push(row);
      row = row.flatMap((box) => this.boxesBelow(box, width / zoom.size));
    }
    return rows;
  }

  /** @param {FlameBox} box @param {number} pixelsPerSize */
  boxesBelow(box, pixelsPerSize) {
    const boxes = [];
    let { x } = box, prunedWidth = 0;
    for (const node of this.childrenOf(box.node)) {
      const width = node.size * pixelsPerSize;
      if (width >= NARROWEST_BOX) {
        boxes.push({ node, x, width });
        x += width;
      } else prunedWidth += width;
    }
    if (prunedWidth > 0) box.pruned = { x, width: prunedWidth };
    return boxes;
  }
}
