// Builds elements. Strings become text nodes, so names from an experiment are never markup.
import { addressOf } from "waitall/address.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * Returns a link to a view.
 * @param {string} view
 * @param {import("waitall/address.js").State} state
 * @param {string} text
 */
export function link(view, state, text) {
  return element("a", { href: addressOf(view, state) }, text);
}

/**
 * Frames a table. One that is too wide scrolls within the frame, so that its headings and first column stay in sight.
 * @param {HTMLTableElement} table
 */
export function framed(table) {
  const frame = element("div", { class: "frame" }, table);
  const watcher = new ResizeObserver(() => requestAnimationFrame(() => frame.classList.toggle("wide", table.offsetWidth > frame.offsetWidth)));
  for (const part of [frame, table]) watcher.observe(part);
  return frame;
}
