// Chooses and orders the rows of the function list, by the rules of the text reports.
import { comparing, functions, metrics, profiles, sideTitles, total, valueOf } from "waitall/profile/model.js";

/**
 * @typedef {import("waitall/overview/columns.js").Column} Column
 * @typedef {import("waitall/profile/model.js").Func} Func
 * @typedef {{column?: Column, part: number, reverse: boolean}} Order By name if there is no column.
 *   The part is a side, or CHANGE.
 */

export const CHANGE = 2;

/**
 * @param {Func} func
 * @param {Column} column
 */
export const valuesOf = (func, { metric, flavour }) => profiles.map((_, side) => valueOf(func, side, metric, flavour));

/**
 * Returns, for each side, whether it lists a function. With any MPI metric, all that made a call are listed.
 * @param {Column[]} columns
 * @returns {(func: Func) => boolean[]}
 */
export function presence(columns) {
  const traced = columns.some(({ metric }) => metric.keyword !== "totalcpu");
  const wanted = metrics.filter((m) => columns.length === 0 || columns.some((c) => c.metric === m) || (traced && m.keyword === "mpicalls"));
  return (func) => profiles.map((_, side) => wanted.some((metric) => valueOf(func, side, metric, "i") !== 0));
}

/**
 * Returns the functions, without the total, even those that the columns hide. Ties go by the other columns, and then by name.
 * @param {Column[]} columns
 * @param {Order} order
 */
export function arrange(columns, order) {
  const deciding = order.column ? [order.column, ...columns] : [];
  const rows = [...functions.values()]
    .filter((func) => func !== total)
    .map((func) => ({
      func,
      weights: deciding.map((column) => {
        const values = valuesOf(func, column);
        return (comparing && order.part === CHANGE ? Math.abs(values[1] - values[0]) : values[order.part]) || 0;
      }),
    }));
  rows.sort((a, b) => {
    for (let i = 0; i < deciding.length; i++) if (a.weights[i] !== b.weights[i]) return b.weights[i] - a.weights[i];
    return a.func.name < b.func.name ? -1 : 1;
  });
  if (order.reverse) rows.reverse();
  return rows.map((row) => row.func);
}

/**
 * Spells an order as -sort does, with the side of a comparison: "name", "-e.totalcpu" or "i.mpitime.base".
 * @param {Order} order
 */
export const orderKey = ({ column, part, reverse }) =>
  `${reverse ? "-" : ""}${column?.key ?? "name"}${column && comparing && part !== CHANGE ? `.${sideTitles[part].toLowerCase()}` : ""}`;

/**
 * Undoes orderKey. By default it gives the order that was chosen with -sort, or else that of the first column.
 * @param {string | null} key
 * @param {Column[]} columns
 * @returns {Order}
 */
export function orderOf(key, columns) {
  const { sort, reverse } = profiles[0].opening;
  const parts = comparing ? [CHANGE, 0, 1] : [0];
  const orders = [...columns, undefined].flatMap((column) => parts.flatMap((part) => [false, true].map((reverse) => ({ column, part, reverse }))));
  const named = [key, `${reverse ? "-" : ""}${sort}`].flatMap((wanted) => orders.filter((order) => orderKey(order) === wanted));
  return named[0] ?? orders[0];
}
