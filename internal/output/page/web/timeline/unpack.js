// Unpacks the tables of internal/output/page/timeline/pack.go.

/** @import {Table as Packed} from "waitall/types/timeline.js" */
/** @typedef {Record<string, Float64Array>} Table */

/**
 * @param {string} text deflated signed varints, in base64
 * @param {boolean} differences whether each is the difference from the value before
 */
async function column(text, differences) {
  const binary = atob(text);
  const deflated = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) deflated[i] = binary.charCodeAt(i);
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const values = new Float64Array(bytes.length);
  let count = 0;
  for (let at = 0, last = 0; at < bytes.length; count++) {
    const negative = bytes[at] & 1;
    let size = (bytes[at] & 127) >> 1;
    for (let scale = 64; bytes[at++] & 128; scale *= 128) size += (bytes[at] & 127) * scale;
    values[count] = last + (negative ? -size - 1 : size);
    if (differences) last = values[count];
  }
  return values.slice(0, count);
}

/**
 * @param {Packed} packed
 * @returns {Promise<Table>}
 */
export async function unpack(packed) {
  const columns = Object.entries(packed).map(async ([name, text]) => [name.replace("+", ""), await column(text, name.startsWith("+"))]);
  return Object.fromEntries(await Promise.all(columns));
}

/**
 * Returns the first index from low up to high of an ascending column whose value exceeds the one given.
 * @param {ArrayLike<number>} values
 * @param {number} value
 */
export function after(values, value, low = 0, high = values.length) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] > value) high = middle;
    else low = middle + 1;
  }
  return low;
}
