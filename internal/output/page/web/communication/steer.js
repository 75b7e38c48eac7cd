// Moves the viewport of a heat map with the mouse and the keyboard.
import { cellSize, pairAt } from "waitall/communication/heatmap.js";

/** @import {Viewport} from "waitall/communication/viewport.js" */

/** @type {Record<string, [down: number, right: number] | undefined>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
/** @type {Record<string, number | undefined>} */
const ZOOMS = { "+": 1, "=": 1, "-": -1, 0: -Infinity, Escape: -Infinity };

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Viewport} viewport
 * @param {() => void} changed
 */
export function steer(canvas, viewport, changed) {
  /** @type {{x: number, y: number, top: number, left: number} | undefined} */
  let grip;
  const follow = (/** @type {MouseEvent} */ event) => (viewport.cursor = pairAt(canvas, viewport, event) ?? viewport.cursor);

  canvas.addEventListener("pointerdown", (event) => {
    grip = { x: event.clientX, y: event.clientY, top: viewport.top, left: viewport.left };
    canvas.setPointerCapture(event.pointerId);
    follow(event);
    changed();
  });
  canvas.addEventListener("lostpointercapture", () => (grip = undefined));
  canvas.addEventListener("pointermove", (event) => {
    const ranks = (/** @type {number} */ pixels) => Math.round(pixels / cellSize(canvas, viewport)) * viewport.step;
    if (grip) viewport.moveTo(grip.top - ranks(event.clientY - grip.y), grip.left - ranks(event.clientX - grip.x));
    else follow(event);
    changed();
  });
  canvas.addEventListener("dblclick", (event) => {
    viewport.zoom(event.shiftKey ? -1 : 1);
    changed();
  });
  canvas.addEventListener("keydown", (event) => {
    const [arrow, levels] = [ARROWS[event.key], ZOOMS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || levels)) return;
    event.preventDefault();
    const stride = viewport.step * (event.shiftKey ? 10 : 1);
    if (levels) viewport.zoom(levels);
    else if (arrow && viewport.cursor) viewport.point(viewport.cursor.from + arrow[0] * stride, viewport.cursor.to + arrow[1] * stride);
    else viewport.point(viewport.top, viewport.left);
    changed();
  });
}
