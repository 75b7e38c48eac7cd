// Draws messages, and finds the one under the pointer.
import { messageForms } from "waitall/timeline/calls.js";
import { gutter } from "waitall/timeline/frame.js";

/** @import {Calls} from "waitall/timeline/calls.js" */
/** @import {Frame} from "waitall/timeline/frame.js" */
/** @import {Palette} from "waitall/timeline/kinds.js" */

/** @typedef {{message: number, x0: number, y0: number, x1: number, y1: number}} Arrow */

/**
 * Returns a message's arrow, cut to near the frame's sides, or nothing if it is not in view.
 * @param {Frame} frame
 * @param {Calls} calls
 * @param {number} rows how many rows are drawn
 * @param {number} message
 * @returns {Arrow | undefined}
 */
export function arrowOf(frame, calls, rows, message) {
  const [left, arrived] = [calls.left[message], calls.arrived[message]];
  if (!(Math.min(left, arrived) <= frame.to && Math.max(left, arrived) >= frame.from)) return undefined;
  const [from, to] = [calls.row[calls.messages.sent[message]], calls.row[calls.messages.received[message]]];
  /** @type {(row: number) => boolean} */
  const visible = (row) => row >= frame.firstRow && row < frame.endRow;
  if (from >= rows || to >= rows || !(visible(from) || visible(to))) return undefined;
  const [x0, x1] = [frame.x(left), frame.x(arrived)];
  // In tall bars, arrows keep clear of the names.
  const inset = frame.rowHeight >= 36 ? Math.sign(to - from) * frame.rowHeight * 0.22 : 0;
  const [y0, y1] = [frame.y(from + 0.5) + inset, frame.y(to + 0.5) - inset];
  const [start, end] = [x0, x1].map((x) => Math.max(gutter - 20, Math.min(x, frame.right + 20)));
  const slope = x1 === x0 ? 0 : (y1 - y0) / (x1 - x0);
  return { message, x0: start, y0: y0 + (start - x0) * slope, x1: end, y1: y1 + (end - x1) * slope };
}

/**
 * Returns the arrows to draw, and how many messages are in view. Of too many it keeps a scattered
 * few, which stay the same as the view moves.
 * @param {Frame} frame
 * @param {Calls} calls
 * @param {number} rows
 * @param {boolean[]} forms whether to show each form of message
 */
export function chooseArrows(frame, calls, rows, forms) {
  const { form, sent, received } = calls.messages;
  const inView = [];
  for (let m = 0; m < form.length; m++) {
    if (!forms[form[m]] || !(calls.left[m] <= frame.to && calls.arrived[m] >= frame.from)) continue;
    const [from, to] = [calls.row[sent[m]], calls.row[received[m]]];
    const visible = (from >= frame.firstRow && from < frame.endRow) || (to >= frame.firstRow && to < frame.endRow);
    if (visible && from < rows && to < rows) inView.push(m);
  }
  const most = frame.width / 2;
  const kept = inView.length <= most ? 1 : Math.max(most / 12, (most * most) / inView.length) / inView.length;
  const chosen = inView.filter((m) => (Math.imul(m + 1, 0x9e3779b1) >>> 0) / 2 ** 32 < kept);
  return { total: inView.length, arrows: chosen.flatMap((m) => arrowOf(frame, calls, rows, m) ?? []) };
}

/**
 * @param {Frame} frame
 * @param {Calls} calls
 * @param {Arrow[]} arrows
 * @param {Palette} palette
 * @param {number} strength from faint, near 0, to 1; more is bold
 */
export function drawArrows({ context }, calls, arrows, palette, strength) {
  context.globalAlpha = Math.min(strength, 1);
  context.lineWidth = Math.max(strength, 1);
  for (const { message, x0, y0, x1, y1 } of arrows) {
    const inner = calls.messages.form[message] === messageForms.inner;
    context.strokeStyle = context.fillStyle = inner ? palette.inner : palette.ink;
    context.setLineDash(inner ? [4, 3] : []);
    context.beginPath();
    context.moveTo(x0, y0);
    context.lineTo(x1, y1);
    context.stroke();
    const head = Math.min(4 + 2.5 * strength, Math.hypot(x1 - x0, y1 - y0) / 3);
    const angle = Math.atan2(y1 - y0, x1 - x0);
    context.beginPath();
    context.moveTo(x1, y1);
    for (const turn of [-0.42, 0.42]) context.lineTo(x1 - head * Math.cos(angle + turn), y1 - head * Math.sin(angle + turn));
    context.fill();
  }
  context.globalAlpha = 1;
  context.setLineDash([]);
}

/**
 * Returns the message whose arrow passes nearest to a point and within reach of it, or -1.
 * @param {Arrow[]} arrows
 * @param {number} x
 * @param {number} y
 * @param {number} reach
 */
export function arrowAt(arrows, x, y, reach) {
  let [found, least] = [-1, reach];
  for (const { message, x0, y0, x1, y1 } of arrows) {
    const [dx, dy] = [x1 - x0, y1 - y0];
    const along = Math.max(0, Math.min(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1), 1));
    const distance = Math.hypot(x0 + along * dx - x, y0 + along * dy - y);
    if (distance < least) [found, least] = [message, distance];
  }
  return found;
}
