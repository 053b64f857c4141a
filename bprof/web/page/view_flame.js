// The flame graph, with its tools and the details of one frame.
import { linePlace, shareLabel, signClass } from "./cells.js";
import { searchBox, searchFor, switcher } from "./controls.js";
import { button, fill, h, hasModifier, heading } from "./dom.js";
import { FlameCanvas } from "./flame_canvas.js";
import { FlameTree } from "./flame_tree.js";
import { briefName, formatCost, formatShare, formatWeight } from "./format.js";
import { lineUrl, runUrl } from "./links.js";
import { amend, param, urlWith, visit } from "./route.js";
import { idsWhere } from "./tally.js";

/** @typedef {import("./analysis.js").Analysis} Analysis */
/** @typedef {import("./flame_tree.js").FlameNode} FlameNode */

/** @param {Analysis} analysis */
function flameLegend({ profile, hasOwn }) {
  const keys = profile.hasBase ? [["more", "More"], ["less", "Less"]]
    : hasOwn ? [["yours", "Your sources"], ["foreign", "Other code"]] : [];
  return h("span", "legend", ...keys.map(([kind, label]) => h("span", `key-${kind}`, label)));
}

export class FlameView {
  /** @param {Analysis} analysis */
  constructor(analysis) {
    this.analysis = analysis;
    this.tree = new FlameTree(analysis, param("inverted") !== "");
    this.graph = new FlameCanvas(this.tree);
    this.query = "";
    this.search = searchBox("search", "Search");
    this.direction =
      switcher("inverted", [["", "Top down"], ["1", "Inverted"]], undefined, ["zoom", "at"]);
    this.reset = button("Reset zoom", "Escape", () => {
      this.zoomTo(this.tree.root);
      this.graph.element.focus();
    });
    /** @type {FlameNode | null} */
    this.clicked = null;
    this.found = h("span", { class: "found", role: "status" });
    this.details = h("div", { class: "flame-details", role: "status" });
    this.tip = h("div", { class: "tip", hidden: "" });
    this.element = h("section", "card",
      heading("Flame graph", flameLegend(analysis), this.found, this.reset, this.direction.element,
        this.search.element),
      this.graph.element, this.details, this.tip);
    this.listen();
  }

  listen() {
    const { canvas, element } = this.graph;
    canvas.addEventListener("mousemove", (event) => this.showTip(event));
    canvas.addEventListener("mouseleave", () => this.tip.toggleAttribute("hidden", true));
    canvas.addEventListener("click", (event) => {
      // The first click of two has zoomed, and so moved another box under the pointer.
      if (event.detail <= 1) this.clicked = this.graph.nodeUnder(event);
      const node = this.clicked;
      if (!node) return;
      if (event.detail > 1 || event.ctrlKey || event.metaKey) this.openSource(node);
      else this.zoomTo(node);
    });
    element.addEventListener("keydown", (event) => {
      if (hasModifier(event)) return;
      const { cursor } = this.graph;
      if (event.key.startsWith("Arrow"))
        amend({ at: this.tree.addressOf(this.graph.nodeToward(event.key)) || "root" });
      else if (event.key === "Enter") this.zoomTo(cursor);
      else if (event.key === "Escape") this.zoomTo(this.tree.root);
      else if (event.key === "s") this.openSource(cursor);
      else return;
      event.preventDefault();
    });
  }

  /** @param {FlameNode} node */
  zoomTo(node) {
    this.tip.hidden = true;
    visit(urlWith({ zoom: this.tree.addressOf(node), at: null }));
  }

  /** @param {FlameNode} node */
  openSource(node) {
    if (node.parent) visit(lineUrl(this.analysis, this.tree.lineOf(node)));
  }

  /** @param {FlameNode} node */
  costLabel(node) {
    const cost = this.tree.costOf(node);
    return h("span", { class: `amount ${signClass(this.analysis, cost.weight)}`,
      "data-weight": String(cost.weight) },
    shareLabel(this.analysis, cost), formatCost(this.analysis, cost.weight));
  }

  /** @param {MouseEvent} event */
  showTip(event) {
    const node = this.graph.nodeUnder(event);
    this.tip.hidden = !node;
    this.graph.canvas.style.cursor = node ? "pointer" : "";
    if (!node) return;
    fill(this.tip, h("div", "name", briefName(this.tree.nameOf(node))), this.costLabel(node),
      h("div", "quiet", "Click to zoom, double-click for the source"));
    const { offsetWidth, offsetHeight } = this.tip;
    const below = event.clientY + 18, fits = below + offsetHeight < window.innerHeight;
    this.tip.style.left = `${Math.min(event.clientX + 12, window.innerWidth - offsetWidth - 12)}px`;
    this.tip.style.top = `${fits ? below : event.clientY - offsetHeight - 8}px`;
  }

  /** @param {FlameNode} node */
  showDetails(node) {
    const { analysis } = this, line = this.tree.lineOf(node), name = this.tree.nameOf(node);
    const hasFile = line >= 0 && analysis.profile.lines[line].file >= 0;
    fill(this.details, this.costLabel(node), h("span", { class: "name", title: name }, name),
      hasFile ? h("a", { href: lineUrl(analysis, line) }, linePlace(analysis, line)) : null,
      node.parent ? h("a", { href: runUrl([node.id]) }, "Callers and callees")
        : h("span", "quiet", "Click a frame to zoom, double-click it for its source"));
  }

  searchAgain() {
    const { analysis, graph } = this, { functions, hasBase } = analysis.profile;
    graph.marked = null;
    if (!this.query) return fill(this.found);
    const { pattern, found } = searchFor(this.query,
      (tried) => idsWhere(functions.length, (id) => tried.test(functions[id].name)));
    graph.marked = functions.map(({ name }) => pattern.test(name));
    const { weight, baseWeight } = this.tree.costOfMarked(this.tree.root, graph.marked);
    const [before, after] =
      [baseWeight, baseWeight + weight].map((sum) => formatWeight(analysis.metric, sum));
    fill(this.found, !found.length ? "No function matches"
      : hasBase ? `Found: ${before} → ${after} (${formatShare(analysis, weight)})`
        : `Found in ${formatShare(analysis, weight)}`);
  }

  update() {
    const { graph, tree } = this;
    graph.zoom = tree.nodeAt(param("zoom"));
    graph.cursor = param("at") ? tree.nodeAt(param("at")) : graph.zoom;
    if (param("search") !== this.query) {
      this.query = param("search");
      this.searchAgain();
    }
    this.search.update();
    this.direction.update();
    this.reset.disabled = graph.zoom === tree.root;
    this.showDetails(graph.cursor);
    graph.show();
  }
}
