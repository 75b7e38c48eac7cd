// What the colours of the flame graph mean, and the words for a box.
import { element } from "waitall/dom.js";
import { FOLDED, callsOf, mayBeFolded, root } from "waitall/flame/tree.js";
import { count, portion, readable } from "waitall/format.js";
import { changeText } from "waitall/profile/cells.js";
import { comparing, functions, profiles, valueOf, withinNoise } from "waitall/profile/model.js";

/**
 * @typedef {import("waitall/flame/tree.js").Call} Call
 * @typedef {import("waitall/flame/tree.js").Measure} Measure
 * @import {Metric} from "waitall/types/profile.js"
 */

const neutral = { hue: "--grey", strength: 0.3, suffix: "" };

/**
 * @param {Call} call
 * @param {Measure[]} measures
 * @param {Metric} metric
 */
export function tint(call, measures, metric) {
  if (!comparing) {
    if (call === root || call.name === FOLDED) return neutral;
    // Shades tell neighbours apart, and are the same wherever a function appears.
    const shade = ((call.name.length * 7 + call.name.charCodeAt(call.name.length >> 1)) % 5) * 0.035 || 0;
    return { hue: /^P?MPIX?_/.test(call.name) ? "--orange" : "--sky", strength: 0.36 + shade, suffix: "" };
  }
  const [from, to] = measures.map(({ inclusive }) => inclusive[call.id]);
  if (from === to || mayBeFolded(call)) return neutral;
  const suffix = !from ? " (new)" : !to ? " (gone)" : "";
  if (withinNoise(metric, from, to)) return { ...neutral, suffix };
  return { hue: to > from ? "--orange" : "--blue", strength: 0.14 + (0.36 * Math.abs(to - from)) / Math.max(from, to), suffix };
}

/**
 * @param {Call} call
 * @param {Measure[]} measures
 * @param {Metric} metric
 */
function describeBox(call, measures, metric) {
  const [from, to] = measures.map(({ inclusive }) => inclusive[call.id]);
  const say = (/** @type {number} */ value) => readable(value, metric.unit);
  if (!comparing) {
    const [{ exclusive, inclusive }] = measures;
    return `${say(from)}, ${portion(from / inclusive[root.id])} of the total; ${say(exclusive[call.id])} in itself`;
  }
  const change = mayBeFolded(call) ? "not known, since small stacks were folded" : changeText(from, to, metric);
  return `base ${say(from)}, new ${say(to)}, change ${change}`;
}

/**
 * Words a function's values over all its boxes.
 * @param {string} name
 * @param {Measure[]} measures
 * @param {Metric} metric
 */
export function describeFunction(name, measures, metric) {
  const func = functions.get(name);
  if (!func || name === root.name) return "";
  const boxes = callsOf(name).filter(({ id }) => measures.some(({ inclusive }) => inclusive[id])).length;
  const [inclusive, exclusive] = /** @type {const} */ (["i", "e"]).map((flavour) =>
    profiles.map((_, side) => valueOf(func, side, metric, flavour)).map((value) => (Number.isNaN(value) ? "?" : readable(value, metric.unit))));
  const values = comparing ? `base ${inclusive[0]}, new ${inclusive[1]}` : `${inclusive[0]}; ${exclusive[0]} in itself`;
  return `The function's total, over ${boxes === 1 ? "its one box" : `${count(boxes)} boxes`}: ${values}`;
}

/**
 * @param {Call} call
 * @param {Measure[]} measures
 * @param {Metric} metric
 */
export const describe = (call, measures, metric) =>
  [`This box: ${describeBox(call, measures, metric)}`, describeFunction(call.name, measures, metric)].filter(Boolean);

export function legend() {
  const entries = comparing
    ? [["--orange", "More in the new run"], ["--blue", "Less"], ["--grey", "The same, or within sampling noise"]]
    : [["--sky", "Program and libraries"], ["--orange", "MPI"]];
  const keys = [...entries, ["--purple", "Found by search"]].map(([hue, meaning]) => {
    const swatch = element("i");
    swatch.style.background = `var(${hue})`;
    return element("span", {}, swatch, meaning);
  });
  return element("span", { class: "flame-legend" }, ...keys);
}
