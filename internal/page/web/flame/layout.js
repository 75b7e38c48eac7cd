// Places the boxes of the flame graph: callers above, and the widest callee on the left.

/**
 * @typedef {import("waitall/flame/tree.js").Call} Call
 * @typedef {{call: Call, x: number, width: number, row: number, above: boolean}} Box
 *   A box is `above` if it calls the one that is zoomed to.
 */

export const ROW_HEIGHT = 22;
const MOST_ROWS = 250;
const MOST_ABOVE = 12;
const NARROWEST = 0.5;

/**
 * @param {Call} call
 * @param {Float64Array} sizes
 */
export const childrenOf = (call, sizes) =>
  call.children.filter(({ id }) => sizes[id] > 0).sort((a, b) => sizes[b.id] - sizes[a.id] || (a.name < b.name ? -1 : 1));

/**
 * Returns the boxes that can be seen, row by row from left to right.
 * @param {Call} zoomed
 * @param {Float64Array} sizes
 * @param {number} width
 */
export function layOut(zoomed, sizes, width) {
  const callers = [];
  for (let call = zoomed.parent; call && callers.length < MOST_ABOVE; call = call.parent) callers.unshift(call);
  /** @type {Box[]} */
  const boxes = [...callers, zoomed].map((call, row) => ({ call, x: 0, width, row, above: call !== zoomed }));
  const scale = width / sizes[zoomed.id];
  for (let i = callers.length; i < boxes.length && boxes[i].row < MOST_ROWS; i++) {
    let { x } = boxes[i];
    for (const call of childrenOf(boxes[i].call, sizes)) {
      const box = { call, x, width: sizes[call.id] * scale, row: boxes[i].row + 1, above: false };
      if (box.width < NARROWEST) break;
      boxes.push(box);
      x += box.width;
    }
  }
  return boxes;
}
