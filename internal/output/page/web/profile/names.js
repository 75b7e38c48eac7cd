// Makes long C++ names legible.
import { element, link } from "waitall/dom.js";

/**
 * Parts a name into its scopes, the function's own name, and its template arguments and parameters.
 * @param {string} name
 * @returns {[string, string, string]}
 */
export function splitName(name) {
  let depth = 0;
  let start = 0;
  let end = -1;
  for (const { 0: token, index } of name.matchAll(/\(anonymous namespace\)|\boperator(?:\(\)|<=>|<<?=?|[-+*/%^&|~!=>,[\]]+)|::|\.\(\*\w+\)\.|[<>(){}]/g)) {
    if (token === "::" || token.startsWith(".")) {
      if (depth === 0) [start, end] = [index + token.length, -1];
    } else if (token.length === 1 && "<({".includes(token)) {
      if (depth++ === 0 && end < 0 && index > start) end = index;
    } else if (token.length === 1) {
      depth = Math.max(depth - 1, 0);
    }
  }
  if (end < 0) end = name.length;
  return [name.slice(0, start), name.slice(start, end), name.slice(end)];
}

/**
 * Returns a link to a function in the flame view. Where room is short, its own name is cut last.
 * @param {string} name
 * @param {import("waitall/address.js").State} state The rest of that view.
 */
export function functionLink(name, state) {
  const [scope, own, rest] = splitName(name);
  const made = link("flame", { function: name, ...state }, "");
  made.className = "profile-name";
  made.title = name;
  made.append(element("span", { class: "scope" }, scope), element("span", { class: "own" }, own), element("span", { class: "rest" }, rest));
  return made;
}
