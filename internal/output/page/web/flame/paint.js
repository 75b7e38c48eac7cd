// Draws the boxes of the flame graph.
import { ROW_HEIGHT, nameOf } from "waitall/flame/layout.js";
import { splitName } from "waitall/profile/names.js";
import { colour } from "waitall/theme.js";

/**
 * @typedef {import("waitall/flame/layout.js").Box} Box
 * @typedef {{hue: string, strength: number, outlined: boolean, suffix: string}} Look
 *   The hue is a property of base.css, and the strength runs from 0 to 1.
 */

const PADDING = 5;
const crowdLook = { hue: "--grey", strength: 0.18, outlined: false, suffix: "" };

/**
 * Returns the fullest form of a name that fits.
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {string} suffix
 * @param {number} room
 */
function label(context, name, suffix, room) {
  const fits = (/** @type {string} */ text) => context.measureText(text).width <= room;
  const [scope, own] = splitName(name);
  const innermost = scope.match(/\w+::$/)?.[0] ?? "";
  const whole = [name, scope + own, innermost + own, own].map((form) => form + suffix).find(fits);
  if (whole) return whole;
  let length = Math.min(own.length, Math.floor(room / 4));
  while (length > 1 && !fits(`${own.slice(0, length)}…`)) length--;
  return length === own.length ? own : length > 1 ? `${own.slice(0, length)}…` : "";
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Box[]} boxes
 * @param {(box: Box) => Look} lookOf
 */
export function paint(canvas, boxes, lookOf) {
  const height = (boxes[boxes.length - 1].row + 1) * ROW_HEIGHT;
  canvas.style.height = `${height}px`;
  canvas.width = Math.round(boxes[0].width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  context.textBaseline = "middle";
  const ink = colour("--ink");
  /** @type {Record<string, string>} */
  const hues = {};
  for (const box of boxes) {
    const { hue, strength, outlined, suffix } = box.crowd ? crowdLook : lookOf(box);
    const [y, width] = [box.row * ROW_HEIGHT, box.width > 2 ? box.width - 1 : box.width];
    if (box.widened) context.clearRect(box.x - 1, y, width + 2, ROW_HEIGHT);
    context.beginPath();
    context.roundRect(box.x, y, width, ROW_HEIGHT - 1, 2);
    context.globalAlpha = box.above ? strength / 2 : strength;
    context.fillStyle = hues[hue] ??= colour(hue);
    context.fill();
    context.globalAlpha = 1;
    context.fillStyle = context.strokeStyle = ink;
    if (outlined) context.strokeRect(box.x + 0.5, y + 0.5, Math.max(width - 1, 0), ROW_HEIGHT - 2);
    if (width > 24) context.fillText(label(context, nameOf(box), suffix, width - 2 * PADDING), box.x + PADDING, y + ROW_HEIGHT / 2);
  }
}
