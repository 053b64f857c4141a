// Controls that show and change one key of the URL.
import { h } from "./dom.js";
import { amend, param, urlWith, visit } from "./route.js";

/** @typedef {{element: HTMLElement, update: () => void}} Part Follows the URL on each update. */

/** @param {string} key @param {string} label @param {string[]} stale keys that typing clears */
export function searchBox(key, label, stale = []) {
  const element = h("input", { type: "search", placeholder: label, "aria-label": label,
    title: "Text or a regular expression", spellcheck: "false", name: key });
  element.addEventListener("input", () =>
    amend({ [key]: element.value, ...Object.fromEntries(stale.map((name) => [name, null])) }));
  const update = () => {
    if (element.value !== param(key)) element.value = param(key);
  };
  return { element, update };
}

/**
 * One button for each value of a key.
 * @param {string} key
 * @param {[value: string, label: string][]} options
 * @param {() => string} current
 * @param {string[]} stale keys that a choice clears
 * @returns {Part}
 */
export function switcher(key, options, current = () => param(key), stale = []) {
  const cleared = Object.fromEntries(stale.map((name) => [name, null]));
  const buttons = options.map(([value, label]) => {
    const choice = h("button", { type: "button" }, label);
    choice.addEventListener("click", () => visit(urlWith({ [key]: value, ...cleared })));
    return choice;
  });
  const update = () => buttons.forEach((choice, i) =>
    choice.setAttribute("aria-pressed", String(options[i][0] === current())));
  return { element: h("div", { class: "switcher", role: "group" }, ...buttons), update };
}

/** @param {HTMLElement} element @param {Part[]} parts @returns {Part} */
export function partOf(element, ...parts) {
  return { element, update: () => parts.forEach((part) => part.update()) };
}

/**
 * Searches for a query as plain text and, if that finds nothing, as a regular expression. Code such
 * as `a || b` or `f(int)` is an expression too, but not for itself. Case plays no part.
 * @template T
 * @param {string} query
 * @param {(pattern: RegExp) => T[]} search
 */
export function searchFor(query, search) {
  const plain = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const found = search(plain);
  try {
    const pattern = new RegExp(query, "i");
    // One that matches the empty text would match all text.
    if (!found.length && !pattern.test("")) return { pattern, found: search(pattern) };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  return { pattern: plain, found };
}
