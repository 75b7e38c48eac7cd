// The data of package traffic, and what the cards of this view share.
import { section, sides } from "waitall/data.js";
import { element } from "waitall/dom.js";
import { bytes, count } from "waitall/format.js";
import { profiles, sideLabels } from "waitall/profile/model.js";

export const traffic = section("communication");

/**
 * A card with a state in the address.
 * @typedef {{cards: HTMLElement[], state: () => import("waitall/address.js").State, restore: (parameters: URLSearchParams) => void}} Part
 */

/**
 * Lays out something of each side, under the side's label in a comparison.
 * @param {(Node | string)[][]} contents
 */
export function panels(contents) {
  const ranks = traffic.map((side) => (traffic.every((other) => other.ranks === side.ranks) ? "" : `, ${counted(side.ranks, "rank")}`));
  const heading = (/** @type {number} */ i) => (sides.length > 1 ? [element("h3", {}, sideLabels[i], ranks[i])] : []);
  return element("div", { class: "columns" },
    ...contents.map((content, i) => element("div", { class: "comm-side", "data-side": `${i}` }, ...heading(i), ...content)));
}

/**
 * @param {number} number
 * @param {string} noun
 */
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {(Node | string)[]} text */
export const note = (...text) => element("p", { class: "note" }, ...text);

/**
 * Words what a side covers. What is absent from that may still have happened.
 * @param {number} side
 */
export const covered = (side) => (profiles[side].narrowing ? "selected" : "recorded");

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
  return `${counted(messages, "message")}, ${count(size)} B${size < 1024 ? "" : ` (${bytes(size)})`}`;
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
 * @param {string} text
 * @param {() => void} action
 */
export function textButton(text, action) {
  const button = element("button", { class: "comm-plain" }, text);
  button.addEventListener("click", action);
  return button;
}

/**
 * @param {(Node | string)[]} titles Those after the first `words` head numbers.
 * @param {number} words
 * @param {HTMLElement[]} rows
 */
export function table(titles, words, rows) {
  const head = element("tr", {}, ...titles.map((title, i) => element("th", { scope: "col", class: i < words ? "" : "number" }, title)));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows));
}
