// One side's timeline, unpacked. internal/output/page/timeline/timeline.go describes its fields.
import { sideLabels } from "waitall/profile/model.js";
import { callForms, Calls } from "waitall/timeline/calls.js";
import { Samples } from "waitall/timeline/samples.js";
import { Stretches } from "waitall/timeline/stretches.js";
import { unpack } from "waitall/timeline/unpack.js";

/** @import {Row, Timeline} from "waitall/types/timeline.js" */

/**
 * @param {Timeline} data
 * @param {number} number 1, or 2 for the new side of a comparison
 * @param {string[]} coloured the functions that have a colour
 */
export async function loadSide(data, number, coloured) {
  const calls = data.detail && (await Calls.load(data.detail, data.count));
  return {
    ...data,
    number,
    name: sideLabels[number - 1],
    /** The rows that are drawn, and then those of partners that are not selected. */
    allRows: [...data.rows, ...(data.detail?.others ?? [])],
    calls,
    hung: Boolean(calls?.table.form.subarray(0, calls.drawn).includes(callForms.neverReturned)),
    samples: await Samples.load(data, coloured, calls),
    stretches: await Stretches.load(data, calls),
    heat: data.heat && { ...data.heat, shares: await unpack(data.heat.shares), load: (await unpack(data.heat.load)).load },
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
