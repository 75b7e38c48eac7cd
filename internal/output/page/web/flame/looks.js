// What the colours of the flame graph mean, and the words for a box.
import { element } from "waitall/dom.js";
import { FOLDED, mayBeFolded, root } from "waitall/flame/tree.js";
import { percent, readable } from "waitall/format.js";
import { changeText } from "waitall/profile/cells.js";
import { comparing, withinNoise } from "waitall/profile/model.js";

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
  return { hue: to > from ? "--orange" : "--blue", strength: 0.14 + (0.44 * Math.abs(to - from)) / Math.max(from, to), suffix };
}

/**
 * @param {Call} call
 * @param {Measure[]} measures
 * @param {Metric} metric
 */
export function describe(call, measures, metric) {
  const [from, to] = measures.map(({ inclusive }) => inclusive[call.id]);
  const say = (/** @type {number} */ value) => readable(value, metric.unit);
  if (!comparing) {
    const [{ exclusive, inclusive }] = measures;
    return `${say(from)}, ${percent(from / inclusive[root.id])} of the total; ${say(exclusive[call.id])} in itself`;
  }
  const change = mayBeFolded(call) ? "not known, since small stacks were folded" : changeText(from, to, metric);
  return `base ${say(from)}, new ${say(to)}, change ${change}`;
}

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
