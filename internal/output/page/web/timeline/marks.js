// Draws the critical path, and what is selected.
import { arrowOf, drawArrows } from "waitall/timeline/arrows.js";

/** @import {Frame} from "waitall/timeline/frame.js" */
/** @import {Palette} from "waitall/timeline/kinds.js" */
/** @import {Side} from "waitall/timeline/side.js" */

/** @typedef {{call: number} | {message: number}} Selection */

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
 * Outlines the selected call and, dashed, the one that it waited for, and draws its messages boldly.
 * @param {Frame} frame
 * @param {Side} side
 * @param {Selection} selection
 * @param {Palette} palette
 */
export function drawSelection(frame, { calls, rows }, selection, palette) {
  if (!calls) return [];
  const { context } = frame;
  /** @type {(call: number, dashes: number[]) => void} */
  const outline = (call, dashes) => {
    if (call < 0 || calls.row[call] >= rows.length) return;
    const x = frame.nearX(calls.start[call]);
    context.setLineDash(dashes);
    context.strokeRect(x - 1, frame.y(calls.row[call]) + frame.margin - 1, frame.nearX(calls.end[call]) - x + 2, frame.rowHeight - 2 * frame.margin + 2);
  };
  context.strokeStyle = palette.ink;
  context.lineWidth = 2;
  let messages;
  if ("call" in selection) {
    outline(selection.call, []);
    outline(calls.cause(selection.call), [3, 2]);
    messages = Object.values(calls.messagesOf(selection.call)).flat().slice(0, 500);
  } else {
    outline(calls.messages.sent[selection.message], [3, 2]);
    outline(calls.messages.received[selection.message], [3, 2]);
    messages = [selection.message];
  }
  const arrows = messages.flatMap((message) => arrowOf(frame, calls, rows.length, message) ?? []);
  drawArrows(frame, calls, arrows, palette, arrows.length > 30 ? 1 : 1.8);
  return arrows;
}
