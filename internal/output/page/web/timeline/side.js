// One side's timeline, unpacked. internal/output/page/timeline/timeline.go describes its fields.
import { Calls } from "waitall/timeline/calls.js";
import { Stretches } from "waitall/timeline/stretches.js";
import { unpack } from "waitall/timeline/unpack.js";

/** @import {Row, Timeline} from "waitall/types/timeline.js" */

/**
 * @param {Timeline} data
 * @param {string} name
 */
export async function loadSide(data, name) {
  const calls = data.detail && (await Calls.load(data.detail, data.count));
  return {
    ...data,
    name,
    /** The rows that are drawn, and then those of partners that are not selected. */
    allRows: [...data.rows, ...(data.detail?.others ?? [])],
    calls,
    stretches: await Stretches.load(data, calls),
    heat: data.heat && { ...data.heat, shares: await unpack(data.heat.shares) },
    path: await unpack(data.path ?? {}),
  };
}

/** @typedef {Awaited<ReturnType<typeof loadSide>>} Side */

/** @param {Row} row */
export function rowName({ group, first, last, thread }) {
  const ranks = first === last ? `rank ${first}` : `ranks ${first}–${last}`;
  return [group, ranks, thread && `thread ${thread}`].filter(Boolean).join(", ");
}

/**
 * Words a moment exactly.
 * @param {number} nanoseconds
 */
export const seconds = (nanoseconds) => (nanoseconds / 1e9).toFixed(9).replace(/\.?0+$/, "");
