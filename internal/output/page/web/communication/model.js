// The data of package traffic, and what the cards of this view share.
import { section, sides } from "waitall/data.js";
import { element } from "waitall/dom.js";
import { bytes, count } from "waitall/format.js";

export const traffic = section("communication");

/**
 * Lays out something of each side, under the side's name in a comparison.
 * @param {(Node | string)[][]} contents
 */
export function panels(contents) {
  const heading = (/** @type {number} */ i) => (sides.length > 1 ? [element("h3", {}, `${["Base", "New"][i]}: ${sides[i]}`)] : []);
  return element("div", { class: "columns" },
    ...contents.map((content, i) => element("div", { class: "comm-side", "data-side": `${i}` }, ...heading(i), ...content)));
}

/** @param {(Node | string)[]} text */
export const note = (...text) => element("p", { class: "note" }, ...text);

/** @param {string} reason */
export const notRecorded = (reason) => element("p", { class: "note comm-missing" }, `Not recorded: ${reason}.`);

/**
 * @param {number} first
 * @param {number} last
 */
export const rankRange = (first, last) => (first === last ? `${first}` : `${first}–${last}`);

/**
 * @param {number} value
 * @param {(Node | string)[]} text
 */
export const numberCell = (value, ...text) => element("td", { class: "number", "data-value": `${value}` }, ...text);

/**
 * @param {number} messages
 * @param {number} size
 */
export function exactly(messages, size) {
  return `${count(messages)} message${messages === 1 ? "" : "s"}, ${count(size)} B${size < 1024 ? "" : ` (${bytes(size)})`}`;
}

/**
 * @param {string} name
 * @param {string} label
 * @param {Record<string, string>} options Text by value.
 */
export function menu(name, label, options) {
  return element("select", { name, "aria-label": label }, ...Object.entries(options).map(([value, text]) => element("option", { value }, text)));
}

/**
 * @param {string[]} titles Those after the first `words` head numbers.
 * @param {number} words
 * @param {HTMLElement[]} rows
 */
export function table(titles, words, rows) {
  const head = element("tr", {}, ...titles.map((title, i) => element("th", { scope: "col", class: i < words ? "" : "number" }, title)));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows));
}
