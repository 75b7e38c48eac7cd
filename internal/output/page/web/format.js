// Words numbers as erprint's text reports do.

/** @import {Unit} from "waitall/types/profile.js" */

/**
 * Gives a value to at least three digits, in the largest unit that it fills.
 * @param {number} value
 * @param {number} step
 * @param {string[]} units
 */
function scaled(value, step, units) {
  if (value === 0) return "0";
  let size = Math.abs(value);
  let unit = 0;
  for (; Math.round(size) >= step && unit < units.length - 1; unit++) size /= step;
  const decimals = unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return `${value < 0 ? "-" : ""}${size.toFixed(decimals)} ${units[unit]}`;
}

/** @param {number} nanoseconds */
export const duration = (nanoseconds) => scaled(nanoseconds, 1000, ["ns", "us", "ms", "s"]);

/** @param {number} size */
export const bytes = (size) => scaled(size, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);

/** @param {number} number */
export const count = (number) => number.toLocaleString("en-US");

/** @param {number} fraction */
export const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;

/**
 * Words a part of a whole, which is never zero if there is some.
 * @param {number} fraction
 */
export const portion = (fraction) => (fraction > 0 && fraction < 0.0005 ? "<0.1%" : percent(fraction));

/**
 * @param {number} value
 * @param {Unit} unit
 */
export function readable(value, unit) {
  return unit === "seconds" ? duration(value) : unit === "bytes" ? bytes(value) : count(value);
}
