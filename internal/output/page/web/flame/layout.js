// Places the boxes of the flame graph: callers above, and the widest callee on the left.

/**
 * @typedef {import("waitall/flame/tree.js").Call} Call
 * @typedef {{call: Call, x: number, width: number, row: number, above: boolean, crowd?: number, widened?: boolean}} Box
 *   A box is `above` if it calls the one that is zoomed to. One with a `crowd` stands for so many
 *   callees of its call, each too narrow to draw. One that is `widened` lies over its neighbours.
 */

export const ROW_HEIGHT = 22;
const MOST_ROWS = 250;
const MOST_ABOVE = 12;
const NARROWEST = 1;
const NARROWEST_WANTED = 6;

/**
 * @param {Call} call
 * @param {Float64Array} sizes
 */
export const childrenOf = (call, sizes) =>
  call.children.filter(({ id }) => sizes[id] > 0).sort((a, b) => sizes[b.id] - sizes[a.id] || (a.name < b.name ? -1 : 1));

/** @param {Box} box */
export const nameOf = ({ call, crowd }) => (crowd ? `${crowd} narrow callees` : call.name);

/**
 * Returns the boxes that can be seen, row by row, with those that are widened last.
 * @param {Call} zoomed
 * @param {Float64Array} sizes
 * @param {number} width
 * @param {Set<Call>} wanted These are drawn however narrow they are, unless another such box has the spot.
 */
export function layOut(zoomed, sizes, width, wanted) {
  const callers = [];
  for (let call = zoomed.parent; call && callers.length < MOST_ABOVE; call = call.parent) callers.unshift(call);
  /** @type {Box[]} */
  const boxes = [...callers, zoomed].map((call, row) => ({ call, x: 0, width, row, above: call !== zoomed }));
  const scale = width / sizes[zoomed.id];
  let lastWidened = boxes[0];
  for (let i = callers.length; i < boxes.length && boxes[i].row < MOST_ROWS; i++) {
    if (boxes[i].crowd) continue;
    const rest = { ...boxes[i], width: 0, row: boxes[i].row + 1, crowd: 0, widened: false };
    for (const call of childrenOf(rest.call, sizes)) {
      const box = { call, x: rest.x, width: sizes[call.id] * scale, row: rest.row, above: false };
      const x = Math.min(rest.x + rest.width, width - NARROWEST_WANTED);
      const widened = box.width < NARROWEST_WANTED && wanted.has(call) && (lastWidened.row < box.row || lastWidened.x + NARROWEST_WANTED <= x);
      if (widened) boxes.push((lastWidened = { ...box, x, width: NARROWEST_WANTED, widened }));
      if (box.width < NARROWEST) {
        rest.width += box.width;
        rest.crowd++;
      } else {
        if (!widened) boxes.push(box);
        rest.x += box.width;
      }
    }
    if (rest.width >= NARROWEST) boxes.push(rest);
  }
  return boxes.sort((a, b) => a.row - b.row || Number(a.widened ?? false) - Number(b.widened ?? false));
}
