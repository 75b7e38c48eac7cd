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
