// Draws the critical path, and what is selected.
import { arrowOf, drawArrows } from "waitall/timeline/arrows.js";

/** @import {Calls} from "waitall/timeline/calls.js" */
/** @import {Frame} from "waitall/timeline/frame.js" */
/** @import {Palette} from "waitall/timeline/kinds.js" */
/** @import {Side} from "waitall/timeline/side.js" */

/** @typedef {{row: number, span: number[]}} Between the time outside MPI in a span of a row */
/** @typedef {{call: number} | {message: number} | Between} Selection */

/**
 * Returns the drawn parts of a selection. A message has its two ends.
 * @param {Side} side
 * @param {Selection} selection
 * @returns {Between[]}
 */
export function placesOf({ calls, rows }, selection) {
  if ("span" in selection) return [selection];
  if (!calls) return [];
  const all = "call" in selection ? [selection.call] : [calls.messages.sent[selection.message], calls.messages.received[selection.message]];
  return all.filter((call) => calls.row[call] < rows.length).map((call) => ({ row: calls.row[call], span: [calls.start[call], calls.end[call]] }));
}

/**
 * Goes on from each call that never returned with a dashed bar, so that it shows even if its job ended at once.
 * @param {Frame} frame
 * @param {Calls} calls
 * @param {Palette} palette
 */
export function drawHangs(frame, calls, palette) {
  const { context } = frame;
  const height = frame.rowHeight - 2 * frame.margin;
  context.strokeStyle = context.fillStyle = palette.ink;
  context.textAlign = "left";
  context.setLineDash([2, 3]);
  for (let row = frame.firstRow; row < frame.endRow; row++) {
    const [low, high] = calls.within(row);
    if (low === high || !calls.neverReturned(high - 1)) continue;
    const [x, y] = [frame.nearX(calls.end[high - 1]), frame.y(row) + frame.margin];
    context.strokeRect(x, y + 0.5, frame.right + 8 - x, height - 1);
    if (height >= 13) context.fillText(frame.fit("never returned", frame.right - x - 8), x + 6, y + height / 2);
  }
  context.setLineDash([]);
}

/**
 * Underlines the rows that the path runs along, and joins its legs unless they are too many.
 * @param {Frame} frame
 * @param {Side} side
 * @param {Palette} palette
 */
export function drawPath(frame, side, palette) {
  const { context } = frame;
  const { row, start, length } = side.path;
  const legs = [];
  for (let i = 0; i < start.length; i++) {
    if (start[i] <= frame.to && start[i] + length[i] >= frame.from) legs.push(i);
  }
  const thickness = frame.margin >= 4 ? 3 : 2;
  /** @type {(leg: number) => number} */
  const level = (leg) => Math.round(frame.margin >= 2 ? frame.y(row[leg] + 1) - frame.margin + 1 : frame.y(row[leg] + 0.5) - 1);
  const joined = side.calls && legs.length < frame.width / 12;
  context.fillStyle = palette.ink;
  for (const i of legs) {
    const x = frame.nearX(start[i]);
    context.fillRect(x, level(i), frame.nearX(start[i] + length[i]) - x, thickness);
    if (joined && start[i + 1] + length[i + 1] === start[i]) {
      context.fillRect(x - 0.75, Math.min(level(i + 1), level(i)), 1.5, Math.abs(level(i) - level(i + 1)) + thickness);
    }
  }
}

/**
 * Outlines what is selected and, dashed, the call that it waited for, and draws its messages boldly.
 * @param {Frame} frame
 * @param {Side} side
 * @param {Selection} selection
 * @param {Palette} palette
 */
export function drawSelection(frame, side, selection, palette) {
  const { calls, rows } = side;
  if (!calls) return [];
  const { context } = frame;
  /** @type {(outlined: Selection, dashes: number[]) => void} */
  const outline = (outlined, dashes) => {
    context.setLineDash(dashes);
    for (const { row, span } of placesOf(side, outlined)) {
      const x = frame.nearX(span[0]);
      context.strokeRect(x - 1, frame.y(row) + frame.margin - 1, frame.nearX(span[1]) - x + 2, frame.rowHeight - 2 * frame.margin + 2);
    }
  };
  context.strokeStyle = palette.ink;
  context.lineWidth = 2;
  outline(selection, "message" in selection ? [3, 2] : []);
  let messages = "message" in selection ? [selection.message] : [];
  if ("call" in selection) {
    outline({ call: calls.cause(selection.call) }, [3, 2]);
    messages = Object.values(calls.messagesOf(selection.call)).flat().slice(0, 500);
  }
  const arrows = messages.flatMap((message) => arrowOf(frame, calls, rows.length, message) ?? []);
  drawArrows(frame, calls, arrows, palette, arrows.length > 30 ? 1 : 1.8);
  return arrows;
}
