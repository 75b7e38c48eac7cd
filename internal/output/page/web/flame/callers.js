// The callers and callees of the chosen function.
import { element, framed } from "waitall/dom.js";
import { FOLDED, neighbours } from "waitall/flame/tree.js";
import { count, readable } from "waitall/format.js";
import { card, note, sideCells, warning } from "waitall/profile/cells.js";
import { comparing, profiles, sideTitles, valueOf } from "waitall/profile/model.js";
import { functionLink } from "waitall/profile/names.js";

const MOST_ROWS = 50;

/**
 * @param {import("waitall/profile/model.js").Func} func
 * @param {import("waitall/flame/tree.js").Measure[]} measures
 * @param {import("waitall/types/profile.js").Metric} metric
 */
export function callersCard(func, measures, metric) {
  const sides = measures.map((measured) => neighbours(func.name, measured));
  const sum = (/** @type {number[]} */ values) => values.reduce((a, b) => a + b, 0);
  const inTree = sides.map(({ self, callees }) => sum([...self.values(), ...callees.values()]));
  const whole = Math.max(...inTree);
  const shortfalls = inTree.map((value, side) => {
    const exact = valueOf(func, side, metric, "i");
    if (profiles[side].tree.folded === 0 || !(exact > value)) return "";
    const run = comparing ? ` in the ${sideTitles[side].toLowerCase()} run` : "";
    return warning(`Of this function's ${readable(exact, metric.unit)}${run}, ${readable(exact - value, metric.unit)} lies in small stacks, and is missing below.`);
  });

  /**
   * @param {"callers" | "self" | "callees"} role
   * @param {string} title
   */
  function group(role, title) {
    const rows = [...new Set(sides.flatMap((side) => [...side[role].keys()]))]
      .map((other) => ({ other, values: sides.map((side) => side[role].get(other) ?? 0) }))
      .sort((a, b) => sum(b.values) - sum(a.values));
    if (rows.length === 0) return "";
    const row = (/** @type {Node | string} */ label, /** @type {number[]} */ values) =>
      element("tr", {}, element("td", { class: "profile-names" }, label), ...sideCells(values, whole, metric));
    const headings = (comparing ? [...sideTitles, "Change"] : [metric.title]).map((text) => element("th", { class: "number" }, text));
    const body = element("tbody", { "data-role": role }, element("tr", {}, element("th", {}, title), ...headings));
    for (const { other, values } of rows.slice(0, MOST_ROWS)) body.append(row(other === FOLDED ? other : functionLink(other, { metric: metric.keyword }), values));
    const rest = rows.slice(MOST_ROWS);
    if (rest.length > 0) body.append(row(`${count(rest.length)} others`, sides.map((_, side) => sum(rest.map(({ values }) => values[side])))));
    return body;
  }

  return card(
    "Callers and callees",
    ...shortfalls,
    framed(element("table", { id: "flame-callers" }, group("callers", "Called from"), group("self", "In itself"), group("callees", "Calls"))),
    profiles.some((p) => p.tree.folded > 0) ? note("These leave out calls within small stacks; erprint -callers-callees has them all.") : "",
  );
}
