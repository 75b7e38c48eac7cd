// Finds functions by name: for the search box, and for an address that was typed.
import { element } from "waitall/dom.js";
import { calls, root, valueThrough } from "waitall/flame/tree.js";
import { count, portion, readable } from "waitall/format.js";
import { functions, metricsOf, profiles, total, valueOf, whyNotFound } from "waitall/profile/model.js";
import { functionLink, splitName } from "waitall/profile/names.js";

/** @import {Metric} from "waitall/types/profile.js" */

const MOST_LISTED = 6;

/**
 * Returns the function of a name, which may lack its scopes or parameters. Of several, the largest comes first in the list.
 * @param {string} name
 */
export function resolve(name) {
  if (functions.has(name)) return name;
  const fits = (/** @type {string} */ bare) => bare === name || bare.endsWith(`::${name}`) || bare.endsWith(`.${name}`);
  return [...functions.keys()].find((whole) => fits(splitName(whole).slice(0, 2).join(""))) ?? name;
}

/**
 * Returns the calls that are sought, and all their callers.
 * @param {(name: string) => boolean} isSought
 */
export function pathsTo(isSought) {
  const wanted = new Set();
  for (const call of calls.toReversed()) if (wanted.has(call) || isSought(call.name)) wanted.add(call).add(call.parent);
  return wanted;
}

/**
 * Gives the value of all that is found, and links to the largest functions. One that is zero in the metric leads to a metric that it has.
 * @param {string} search
 * @param {(name: string) => boolean} isSought
 * @param {import("waitall/flame/tree.js").Measure[]} measures
 * @param {Metric} metric
 */
export function results(search, isSought, measures, metric) {
  const found = [...functions.values()]
    .filter((func) => func !== total && isSought(func.name))
    .map((func) => ({ func, size: Math.max(...profiles.map((_, side) => valueOf(func, side, metric, "i") || 0)) }))
    .sort((a, b) => b.size - a.size);
  if (found.length === 0) return [`Found none. ${whyNotFound}`];
  const shares = measures.map((measured) => {
    const value = valueThrough(isSought, measured);
    return `${readable(value, metric.unit)} (${portion(value / measured.inclusive[root.id] || 0)})`;
  });
  const links = found.slice(0, MOST_LISTED).map(({ func, size }) => {
    const other = size ? undefined : metricsOf(func)[0];
    return element("div", {}, functionLink(func.name, { metric: (other ?? metric).keyword, search }), other ? element("span", {}, `has ${other.title}`) : "");
  });
  const rest = found.length > MOST_LISTED ? `and ${count(found.length - MOST_LISTED)} more` : "";
  return [`Found ${profiles.some((p) => p.tree.folded > 0) ? "at least " : ""}${shares.join(" in the base, then ")}, under`, ...links, rest];
}
