// The page's state, which lives in the URL's fragment.

/** @typedef {Record<string, string | number | null>} Changes A null or "" removes its key. */

// Browsers refuse a flood of history changes, such as a held arrow key would make.
const HISTORY_PAUSE_MS = 350;

let routeState = new URLSearchParams(location.hash.slice(1));
let routeListener = () => {};
let historyPause = 0;
/** What holds in every view. */
const SHARED_KEYS = ["metric", "thread", "from", "to"];
/** @type {Map<string, Record<string, string>>} */
const lastParams = new Map();

/** @param {string} key */
export function param(key) {
  return routeState.get(key) || "";
}

/**
 * A whole number below `limit`, or else -1.
 * @param {string} key
 * @param {number} limit
 */
export function indexParam(key, limit) {
  return /^\d+$/.test(param(key)) && Number(param(key)) < limit ? Number(param(key)) : -1;
}

/**
 * The current URL with some changes.
 * @param {Changes} changes
 */
export function urlWith(changes, from = routeState) {
  const state = new URLSearchParams(from);
  for (const [key, value] of Object.entries(changes))
    if (value === null || value === "") state.delete(key);
    else state.set(key, String(value));
  return `#${state}`;
}

/**
 * The URL of a view, for the same metric, thread and stretch.
 * @param {string} view
 * @param {Changes} params
 */
export function urlOf(view, params = {}) {
  const shared = Object.fromEntries(SHARED_KEYS.map((key) => [key, param(key)]));
  return urlWith({ view, ...shared, ...params }, new URLSearchParams());
}

/**
 * The keys of its own that a view had when it was last shown.
 * @param {string} view
 */
export function rememberedParams(view) {
  return lastParams.get(view) || {};
}

function isSaved() {
  return String(routeState) === String(new URLSearchParams(location.hash.slice(1)));
}

function saveSoon() {
  if (historyPause || isSaved()) return;
  history.replaceState(null, "", `#${routeState}`);
  historyPause = window.setTimeout(() => {
    historyPause = 0;
    saveSoon();
  }, HISTORY_PAUSE_MS);
}

/**
 * Takes a step that Back undoes.
 * @param {string} url
 */
export function visit(url) {
  if (url === `#${routeState}`) return;
  if (!isSaved()) history.replaceState(null, "", `#${routeState}`);
  history.pushState(null, "", url);
  routeState = new URLSearchParams(url.slice(1));
  routeListener();
}

/**
 * Makes a small change, such as of the cursor, that Back skips.
 * @param {Changes} changes
 */
export function amend(changes) {
  routeState = new URLSearchParams(urlWith(changes).slice(1));
  saveSoon();
  routeListener();
}

/**
 * Calls `listener` now, and after each change.
 * @param {() => void} listener
 */
export function followRoute(listener) {
  routeListener = () => {
    lastParams.set(param("view"),
      Object.fromEntries([...routeState].filter(([key]) => !SHARED_KEYS.includes(key))));
    listener();
  };
  const read = () => {
    routeState = new URLSearchParams(location.hash.slice(1));
    routeListener();
  };
  window.addEventListener("popstate", read);
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(link.getAttribute("href") || "#");
  });
  read();
}
