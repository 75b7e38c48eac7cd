// The call tree of all sides together, and its values in one metric.
import { pick, profiles, total } from "waitall/profile/model.js";

/**
 * @import {Metric} from "waitall/types/profile.js"
 * @typedef {{id: number, name: string, parent?: Call, children: Call[], exclusive: (number[] | undefined)[]}} Call
 *   A node of the tree. A side that lacks it has no exclusive values.
 * @typedef {{exclusive: Float64Array, inclusive: Float64Array}} Measure One side's values, by the id of a call.
 */

/** Stands for the callees that the page had no room for. */
export const FOLDED = "<Small stacks>";

/** @type {Call} */
export const root = { id: 0, name: total.name, children: [], exclusive: profiles.map((p) => p.tree.exclusive[0]) };

/** Every call, with parents before their children. */
export const calls = [root];

/** @type {Map<string, Map<Call, Call>>} */
const byNameAndParent = new Map();
profiles.forEach(({ tree, functions }, side) => {
  const placed = [root];
  for (let i = 1; i < tree.parent.length; i++) {
    const [name, parent] = [functions.names[tree.function[i]] ?? FOLDED, placed[tree.parent[i]]];
    const namesakes = byNameAndParent.get(name) ?? new Map();
    let call = namesakes.get(parent);
    if (!call) {
      call = { id: calls.length, name, parent, children: [], exclusive: [] };
      byNameAndParent.set(name, namesakes.set(parent, call));
      parent.children.push(call);
      calls.push(call);
    }
    call.exclusive[side] = tree.exclusive[i];
    placed.push(call);
  }
});

/**
 * Returns the places of a function in the tree.
 * @param {string} name
 */
export const callsOf = (name) => (name === root.name ? [root] : [...(byNameAndParent.get(name)?.values() ?? [])]);

/**
 * Reports whether some side may have folded a call, so that its change is not known.
 * @param {Call} call
 */
export function mayBeFolded(call) {
  return call.name === FOLDED || profiles.some((_, side) => {
    let held = call;
    while (!held.exclusive[side] && held.parent) held = held.parent;
    return held !== call && byNameAndParent.get(FOLDED)?.get(held)?.exclusive[side] !== undefined;
  });
}

/**
 * @param {Metric} metric
 * @returns {Measure[]}
 */
export function measure(metric) {
  return profiles.map((_, side) => {
    const exclusive = Float64Array.from(calls, (call) => pick(call.exclusive[side], metric));
    const inclusive = exclusive.slice();
    for (const { id, parent } of calls.toReversed()) if (parent) inclusive[parent.id] += inclusive[id];
    return { exclusive, inclusive };
  });
}

/**
 * Divides a function's inclusive value among its callers, and among itself and its callees.
 * Under recursion a stack is charged to the function's deepest place in it, as -callers-callees does.
 * @param {string} name
 * @param {Measure} measured
 */
export function neighbours(name, { exclusive, inclusive }) {
  // What lies under each call without passing through the function again.
  const below = exclusive.slice();
  for (const call of calls.toReversed()) if (call.parent && call.name !== name) below[call.parent.id] += below[call.id];

  /** @type {Map<string, number>[]} */
  const [callers, callees] = [new Map(), new Map()];
  let self = 0;
  for (const { id, parent, children } of callsOf(name).filter((call) => inclusive[call.id] !== 0)) {
    self += exclusive[id];
    if (parent) callers.set(parent.name, (callers.get(parent.name) ?? 0) + below[id]);
    for (const child of children.filter((call) => inclusive[call.id] !== 0)) {
      callees.set(child.name, (callees.get(child.name) ?? 0) + (child.name === name ? 0 : below[child.id]));
    }
  }
  return { callers, self: new Map([[name, self]]), callees };
}

/**
 * Returns the value of the stacks that pass through any function that is sought, each counted once.
 * @param {(name: string) => boolean} sought
 * @param {Measure} measured
 */
export function valueThrough(sought, { exclusive }) {
  const through = new Uint8Array(calls.length);
  let sum = 0;
  for (const { id, name, parent } of calls) {
    if (!parent || !(through[parent.id] || sought(name))) continue;
    through[id] = 1;
    sum += exclusive[id];
  }
  return sum;
}
