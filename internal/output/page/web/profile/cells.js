// The cells and small parts that the views of functions share.
import { element } from "waitall/dom.js";
import { percent, portion, readable } from "waitall/format.js";
import { withinNoise } from "waitall/profile/model.js";

/** @import {Metric} from "waitall/types/profile.js" */

/**
 * Returns a value, over a bar for its share of the whole.
 * @param {number} value
 * @param {number} whole
 * @param {Metric} metric
 */
export function valueCell(value, whole, metric) {
  if (Number.isNaN(value)) return element("td", { class: "number profile-zero", title: "Too small to be in this page" }, "?");
  const cell = element("td", { class: `number ${value ? "profile-bar" : "profile-zero"}`, "data-value": `${value}` }, readable(value, metric.unit));
  if (value && whole) {
    cell.title = `${portion(value / whole)} of ${readable(whole, metric.unit)}`;
    cell.style.setProperty("--share", `${Math.min(Math.abs(value / whole), 1)}`);
  }
  return cell;
}

/**
 * Words a change, with ~ before one that sampling alone may explain.
 * @param {number} from
 * @param {number} to
 * @param {Metric} metric
 */
export function changeText(from, to, metric) {
  return `${withinNoise(metric, from, to) ? "~ " : ""}${to > from ? "+" : ""}${readable(to - from, metric.unit)}`;
}

/**
 * Returns one side's cell, or those of the base, the new side and the change.
 * @param {number[]} values
 * @param {number} whole
 * @param {Metric} metric
 */
export function sideCells(values, whole, metric) {
  if (values.length === 1) return [valueCell(values[0], whole, metric)];
  const [from, to] = values;
  const change = valueCell(to - from, whole, metric);
  if (to - from) {
    change.textContent = changeText(from, to, metric);
    change.title = from ? `${to > from ? "+" : ""}${percent((to - from) / from)}` : "";
    change.classList.add(withinNoise(metric, from, to) ? "profile-noise" : to > from ? "profile-more" : "profile-less");
  }
  return [valueCell(from, 0, metric), valueCell(to, 0, metric), change];
}

/** @param {(Node | string)[]} children */
export const note = (...children) => element("p", { class: "note" }, ...children);

/** @param {string} text */
export const warning = (text) => element("p", { class: "profile-warning", role: "note" }, text);

/** @param {string[]} texts */
export const warningList = (texts) => element("ul", { class: "profile-warning", "aria-label": "Warnings" }, ...texts.map((text) => element("li", {}, text)));

/**
 * @param {string} title
 * @param {(Node | string)[]} children
 */
export const card = (title, ...children) => element("section", { class: "card" }, element("h2", {}, title), ...children);

/**
 * Returns a search box, to which / leads while its view is shown.
 * @param {string} label
 */
export function searchBox(label) {
  const box = element("input", { type: "search", class: "profile-search", placeholder: `${label} ( / )`, "aria-label": label });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box || !box.offsetParent) return;
    event.preventDefault();
    box.focus();
  });
  return box;
}
