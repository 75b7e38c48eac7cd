// Moves the viewport of a heat map with the mouse and the keyboard.
import { cellSize, placeOf } from "waitall/communication/heatmap.js";

/** @import {Viewport} from "waitall/communication/viewport.js" */

/** @type {Record<string, [down: number, right: number] | undefined>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
/** @type {Record<string, number | undefined>} */
const ZOOMS = { "+": 1, "=": 1, "-": -1, 0: -Infinity, Escape: -Infinity };

/**
 * @param {HTMLCanvasElement[]} canvases
 * @param {Viewport} viewport
 * @param {() => void} changed
 */
export function steer(canvases, viewport, changed) {
  for (const canvas of canvases) followMouse(canvas, viewport, changed);
  // To point at the map is enough for zooming. The arrows are left to scroll the page until it has the keyboard.
  addEventListener("keydown", (event) => {
    const focused = canvases.some((canvas) => canvas === event.target);
    const [arrow, levels] = [focused && ARROWS[event.key], (focused || canvases.some((canvas) => canvas.matches(":hover"))) && ZOOMS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || levels)) return;
    event.preventDefault();
    const [stride, { cursor }] = [viewport.step * (event.shiftKey ? 10 : 1), viewport];
    if (levels) viewport.zoom(levels);
    else if (arrow && cursor) viewport.point(cursor.from + arrow[0] * stride, cursor.to + arrow[1] * stride);
    else viewport.point(viewport.top, viewport.left);
    changed();
  });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Viewport} viewport
 * @param {() => void} changed
 */
function followMouse(canvas, viewport, changed) {
  /** @type {{x: number, y: number, top: number, left: number} | undefined} */
  let grip;
  /**
   * @template {keyof HTMLElementEventMap} Type
   * @param {Type} type
   * @param {(event: HTMLElementEventMap[Type]) => void} act
   */
  const on = (type, act) => canvas.addEventListener(type, (event) => {
    act(event);
    changed();
  });

  on("pointerdown", (event) => {
    grip = { x: event.clientX, y: event.clientY, top: viewport.top, left: viewport.left };
    canvas.setPointerCapture(event.pointerId);
    viewport.hover(placeOf(canvas, viewport, event));
    viewport.choose();
  });
  on("lostpointercapture", () => (grip = undefined));
  on("pointermove", (event) => {
    const ranks = (/** @type {number} */ pixels) => Math.round(pixels / cellSize(canvas, viewport)) * viewport.step;
    if (grip) viewport.moveTo(grip.top - ranks(event.clientY - grip.y), grip.left - ranks(event.clientX - grip.x));
    viewport.hover(placeOf(canvas, viewport, event));
  });
  on("pointerleave", () => viewport.hover(undefined));
  on("dblclick", (event) => viewport.zoom(event.shiftKey ? -1 : 1));
}
