// Building the page. Strings only ever become text nodes, so a profile cannot bring in markup.

/** @typedef {Node | string | null} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes or just the class
 * @param {Child[]} children
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  if (typeof attributes !== "string")
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  else if (attributes) element.className = attributes;
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.textContent = "";
  for (const child of children) if (child !== null) element.append(child);
}

/** @param {string} label @param {string} hint @param {() => void} action */
export function button(label, hint, action) {
  const element = h("button", { type: "button", title: hint }, label);
  element.addEventListener("click", action);
  return element;
}

/**
 * Says why there is nothing to see.
 * @param {string} title
 * @param {Child[]} explanation
 */
export function notice(title, ...explanation) {
  return h("div", { class: "notice", role: "status" }, h("h2", "", title),
    h("p", "", ...explanation));
}

/** @param {string} title @param {Child[]} tools */
export function heading(title, ...tools) {
  return h("div", "heading", h("h2", "", title), ...tools);
}

/**
 * A custom property of the current theme.
 * @param {string} name
 */
export function themeValue(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

/**
 * Sizes and clears a canvas, for drawing in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function penOf(canvas, width, height) {
  const ratio = window.devicePixelRatio;
  const across = Math.round(width * ratio), down = Math.round(height * ratio);
  if (canvas.width !== across || canvas.height !== down) {
    canvas.width = across;
    canvas.height = down;
    canvas.style.width = `${width}px`;
    canvas.style.height = `${height}px`;
  }
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return pen;
}

/**
 * Calls `action` once the element has a size, and when it changes.
 * @param {Element} element
 * @param {() => void} action
 */
export function onResize(element, action) {
  new ResizeObserver(() => element.isConnected && action()).observe(element);
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/** @param {KeyboardEvent} event */
export function hasModifier(event) {
  return event.ctrlKey || event.altKey || event.metaKey;
}

/** Whether the user is choosing a metric, a thread or a stretch, and must be left to go on. */
export function isFocusAboveViews() {
  const { activeElement } = document;
  return activeElement !== null && activeElement.closest("select, .timeline") !== null;
}
