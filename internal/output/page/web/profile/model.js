// The data of package profile, with the sides of a comparison matched by name.
import { section, sides } from "waitall/data.js";

/**
 * @import {Metric, Values} from "waitall/types/profile.js"
 * @typedef {{name: string, places: (number | undefined)[]}} Func A function, and its place in each side's list.
 * @typedef {"e" | "i"} Flavour Exclusive or inclusive.
 */

export const profiles = section("profile");
export const comparing = profiles.length > 1;
export const sideTitles = ["Base", "New"];
/** What each side is called. */
export const sideLabels = sides.map((name, i) => (comparing ? `${sideTitles[i]}: ${name}` : name));

/** @param {import("waitall/types/profile.js").Profile} profile */
export const isSimulated = ({ facts }) => facts.some(([name, value]) => name === "Runtime" && value.startsWith("simulated"));

/**
 * Tells whether an MPI job ended early, and so may have calls that never returned.
 * @param {import("waitall/types/profile.js").Profile} profile
 */
export const isCutShort = ({ length }) => length.cut && !length.lifetime;

/** The metrics that every side has. */
export const metrics = profiles[0].metrics.filter(({ id }) => profiles.every((p) => p.metrics.some((m) => m.id === id)));

/** Says why there are no metrics. */
export const whyNoMetrics = profiles.find((p) => p.missing)?.missing ?? "The runs have no metric in common.";

/** @type {Map<string, Func>} */
export const functions = new Map();
profiles.forEach((profile, side) => {
  profile.functions.names.forEach((name, place) => {
    const func = functions.get(name) ?? { name, places: [] };
    func.places[side] = place;
    functions.set(name, func);
  });
});

/** The whole program. */
export const [total] = functions.values();

/**
 * @param {Values | undefined} values
 * @param {Metric} metric
 */
export function pick(values = [], metric) {
  for (let i = 0; i < values.length; i += 2) if (values[i] === metric.id) return values[i + 1];
  return 0;
}

/**
 * Returns a function's value, or NaN if it may be among those that the side had no room for.
 * @param {Func} func
 * @param {number} side
 * @param {Metric} metric
 * @param {Flavour} flavour
 */
export function valueOf(func, side, metric, flavour) {
  const list = profiles[side].functions;
  const place = func.places[side];
  if (place === undefined) return list.omitted > 0 ? NaN : 0;
  return pick((flavour === "i" && list.inclusive[place]) || list.exclusive[place], metric);
}

/**
 * Returns the metrics in which a function has a value on some side.
 * @param {Func} func
 */
export const metricsOf = (func) => metrics.filter((metric) => profiles.some((_, side) => valueOf(func, side, metric, "i")));

/** Says why a search may find no function. */
export const whyNotFound = profiles.some((p) => p.functions.omitted > 0)
  ? "The page had no room for the smallest functions; erprint -functions lists all."
  : "The page has the functions that a sample or an MPI call was recorded in, less any that a selection, a filter or -object_hide left out.";

export const noiseNote = "~ marks a change in sampled time that is within sampling noise (two standard errors).";

/**
 * Takes counts of samples as Poisson, as the text diff does.
 * @param {Metric} metric
 * @param {number} from
 * @param {number} to
 */
export function withinNoise(metric, from, to) {
  const variance = from * profiles[0].interval + to * profiles[1].interval;
  return metric.keyword === "totalcpu" && from !== to && Math.abs(to - from) <= 2 * Math.sqrt(variance);
}
