// Places the boxes of the flame graph: callers above, and the widest callee on the left.

/**
 * @typedef {import("waitall/flame/tree.js").Call} Call
 * @typedef {{call: Call, x: number, width: number, row: number, above: boolean, crowd?: number}} Box
 *   A box is `above` if it calls the one that is zoomed to. One with a `crowd` stands for so many
 *   callees of its call, each too narrow to draw.
 */

export const ROW_HEIGHT = 22;
const MOST_ROWS = 250;
const MOST_ABOVE = 12;
const NARROWEST = 1;

/**
 * @param {Call} call
 * @param {Float64Array} sizes
 */
export const childrenOf = (call, sizes) =>
  call.children.filter(({ id }) => sizes[id] > 0).sort((a, b) => sizes[b.id] - sizes[a.id] || (a.name < b.name ? -1 : 1));

/** @param {Box} box */
export const nameOf = ({ call, crowd }) => (crowd ? `${crowd} narrow callees` : call.name);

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
    if (boxes[i].crowd) continue;
    const rest = { ...boxes[i], width: 0, row: boxes[i].row + 1, crowd: 0 };
    for (const call of childrenOf(rest.call, sizes)) {
      const box = { call, x: rest.x, width: sizes[call.id] * scale, row: rest.row, above: false };
      if (box.width < NARROWEST) {
        rest.width += box.width;
        rest.crowd++;
      } else {
        boxes.push(box);
        rest.x += box.width;
      }
    }
    if (rest.width >= NARROWEST) boxes.push(rest);
  }
  return boxes;
}
