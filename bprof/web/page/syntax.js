// Colours for source text. Good enough for C, C++, Rust, Go and Fortran; never changes the text.
import { h } from "./dom.js";

const MAX_LINE_SHOWN = 10000;
const KEYWORDS = new Set(`alignas alignof asm auto bool break call case catch char class const
  constexpr continue decltype default defer delete do double else end enum explicit extern false
  float fn for friend func function goto if impl inline int integer let long loop match mod module
  mut namespace new noexcept nullptr operator private protected pub public range real register
  return short signed sizeof static struct subroutine switch template then this throw trait true
  try typedef typename union unsafe unsigned use using var virtual void volatile while`
  .split(/\s+/));

const QUOTED = /"(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.[^'\n]{0,8})'/.source;
const PLAIN_TOKENS = `(${QUOTED})|(\\b\\d[\\w.]*)|(^\\s*#\\s*\\w+)|(\\w+)`;
const C_TOKENS = new RegExp(`(//.*|/\\*.*?(?:\\*/|$))|${PLAIN_TOKENS}`, "gs");
const FORTRAN_TOKENS = new RegExp(`(!.*)|${PLAIN_TOKENS}`, "gs");
const TOKEN_CLASSES = ["comment", "string", "literal", "keyword"];

/**
 * Spells out controls, as the text views do; some would reorder the code around them.
 * @param {string} text
 */
function visibleText(text) {
  return text.replace(/[^\P{Cc}\t]|[\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => {
    const code = Number(character.codePointAt(0));
    return code <= 0xff ? `\\x${code.toString(16).padStart(2, "0")}`
      : `\\u${code.toString(16).padStart(4, "0")}`;
  });
}

/** @param {string} path */
function isFortran(path) {
  return /\.f(or|\d\d)?$/i.test(path);
}

/**
 * Marks the lines that start inside a block comment.
 * @param {string[]} lines
 * @param {string} path
 */
export function commentedLines(lines, path) {
  const marks = new Uint8Array(lines.length);
  const openers = new RegExp(`${QUOTED}|//.*|(/\\*)`, "g");
  let isInside = false;
  for (let i = 0; i < lines.length && !isFortran(path); i++) {
    marks[i] = Number(isInside);
    if (!lines[i].includes(isInside ? "*/" : "/*")) continue;
    for (openers.lastIndex = 0; ;) {
      if (isInside) {
        const end = lines[i].indexOf("*/", openers.lastIndex);
        if (end < 0) break;
        openers.lastIndex = end + 2;
      }
      const found = openers.exec(lines[i]);
      isInside = found !== null && found[1] !== undefined;
      if (!found) break;
    }
  }
  return marks;
}

/** @param {string} line @param {string} path @param {boolean} startsInComment */
export function highlighted(line, path, startsInComment = false) {
  const code = h("code", "");
  let text = visibleText(line.slice(0, MAX_LINE_SHOWN));
  if (startsInComment) {
    const end = text.includes("*/") ? text.indexOf("*/") + 2 : text.length;
    code.append(h("span", "comment", text.slice(0, end)));
    text = text.slice(end);
  }
  let done = 0;
  for (const token of text.matchAll(isFortran(path) ? FORTRAN_TOKENS : C_TOKENS)) {
    const kind = KEYWORDS.has(token[0]) ? "keyword" : TOKEN_CLASSES.find((_, i) => token[i + 1]);
    if (!kind) continue;
    code.append(text.slice(done, token.index), h("span", kind, token[0]));
    done = Number(token.index) + token[0].length;
  }
  code.append(text.slice(done));
  if (line.length > MAX_LINE_SHOWN)
    code.append(h("span", "comment", ` … ${line.length - MAX_LINE_SHOWN} more characters`));
  return code;
}

/**
 * Wraps what a pattern finds in <mark> elements, one for each colour that it crosses.
 * @param {HTMLElement} code
 * @param {RegExp} pattern
 */
export function markMatches(code, pattern) {
  const matches = [...String(code.textContent).matchAll(new RegExp(pattern, "gi"))].reverse();
  const pieces = [...code.childNodes].map((node) => /** @type {Text} */ (node.firstChild || node));
  let start = String(code.textContent).length;
  for (const piece of pieces.reverse()) {
    start -= piece.length;
    for (const { 0: { length }, index = 0 } of matches) {
      const range = new Range();
      const from = Math.max(index - start, 0), to = Math.min(index + length - start, piece.length);
      if (from >= to) continue;
      range.setStart(piece, from);
      range.setEnd(piece, to);
      range.surroundContents(h("mark", ""));
    }
  }
}
