// Light or dark: as the system has it, unless the user chose the other.

const SYSTEM_IS_DARK = window.matchMedia("(prefers-color-scheme: dark)");
const THEME_KEY = "bprof-theme";

export function isDarkTheme() {
  return document.documentElement.dataset.theme === "dark";
}

/** Null where the browser denies storage, as it may to an attachment. */
function themeStore() {
  try {
    return window.localStorage;
  } catch (error) {
    return null;
  }
}

/** @param {string | null} chosen */
function applyTheme(chosen) {
  document.documentElement.dataset.theme = chosen || (SYSTEM_IS_DARK.matches ? "dark" : "light");
  // A canvas keeps its old colours.
  for (const canvas of document.querySelectorAll("canvas"))
    canvas.dispatchEvent(new Event("theme"));
}

export function switchTheme() {
  const store = themeStore(), wantsDark = !isDarkTheme();
  const chosen = wantsDark === SYSTEM_IS_DARK.matches ? "" : wantsDark ? "dark" : "light";
  if (store) store.setItem(THEME_KEY, chosen);
  applyTheme(chosen);
}

export function followTheme() {
  const store = themeStore();
  const restore = () => applyTheme(store && store.getItem(THEME_KEY));
  SYSTEM_IS_DARK.addEventListener("change", restore);
  restore();
}
