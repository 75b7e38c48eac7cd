// Draws one side's matrix.
import { colour } from "waitall/theme.js";

/**
 * @import {Cell} from "waitall/types/traffic.js"
 * @import {Scale} from "waitall/communication/scale.js"
 * @import {Viewport} from "waitall/communication/viewport.js"
 */

/** The room for the axes, above and to the left. */
const MARGIN = 52;
const LABELLED_CELL = 54;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Viewport} viewport
 */
export const cellSize = (canvas, viewport) => (canvas.clientWidth - MARGIN - 2) / viewport.cells;

/**
 * Returns the mouse's place on the cells, if it is on them.
 * @param {HTMLCanvasElement} canvas
 * @param {Viewport} viewport
 * @param {MouseEvent} event
 */
export function placeOf(canvas, viewport, event) {
  const [down, across] = [event.offsetY, event.offsetX].map((pixel) => (pixel - MARGIN) / (cellSize(canvas, viewport) * viewport.cells));
  return Math.min(down, across) >= 0 && Math.max(down, across) < 1 ? { down, across } : undefined;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Viewport} viewport
 * @param {Iterable<Cell>} cells
 * @param {(cell: Cell) => number} measure
 * @param {Scale} scale
 */
export function draw(canvas, viewport, cells, measure, scale) {
  const pen = canvas.getContext("2d");
  if (!pen || !canvas.clientWidth) return;
  canvas.width = canvas.height = Math.round(canvas.clientWidth * devicePixelRatio);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  const { top, left, step } = viewport;
  const size = cellSize(canvas, viewport);
  const edge = (/** @type {number} */ ranks) => Math.round((MARGIN + (ranks / step) * size) * devicePixelRatio) / devicePixelRatio;
  /** @type {(from: number, to: number) => [number, number, number, number]} */
  const box = (from, to) => {
    const [x, y, gap] = [edge(to - left), edge(from - top), size < 12 ? 0 : 1];
    return [x, y, edge(to - left + step) - x - gap, edge(from - top + step) - y - gap];
  };

  pen.fillStyle = colour("--paper");
  pen.fillRect(MARGIN, MARGIN, size * viewport.cells, size * viewport.cells);
  for (const cell of cells) {
    const [x, y, width, height] = box(cell[0], cell[1]);
    pen.fillStyle = scale.colour(measure(cell));
    pen.fillRect(x, y, width, height);
    if (size < LABELLED_CELL) continue;
    pen.fillStyle = scale.ink(measure(cell));
    pen.fillText(scale.word(measure(cell)), x + width / 2, y + height / 2, width - 4);
  }
  if (viewport.cursor) {
    const [x, y, width, height] = box(viewport.cursor.from, viewport.cursor.to);
    for (const [name, lineWidth] of /** @type {const} */ ([["--card", 4], ["--ink", 2]])) {
      Object.assign(pen, { strokeStyle: colour(name), lineWidth });
      pen.strokeRect(x - 1, y - 1, width + 2, height + 2);
    }
  }
  drawAxes(pen, viewport, size);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Viewport} viewport
 * @param {number} size
 */
function drawAxes(pen, { top, left, step, cells, end }, size) {
  const room = pen.measureText(`${end}`).width + 14;
  const every = step * 2 ** Math.max(0, Math.ceil(Math.log2(room / size)));
  pen.fillStyle = colour("--muted");
  for (let i = 0; i < cells; i++) {
    const [from, to, middle] = [top + i * step, left + i * step, MARGIN + (i + 0.5) * size];
    pen.textAlign = "center";
    if (to % every === 0 && (cells - i - 0.5) * size > room / 2 - 7) pen.fillText(`${to}`, middle, MARGIN - 10);
    pen.textAlign = "right";
    if (from % every === 0) pen.fillText(`${from}`, MARGIN - 6, middle);
  }
  const middle = MARGIN + (cells * size) / 2;
  pen.textAlign = "center";
  pen.fillText("To rank", middle, MARGIN - 30);
  pen.rotate(-Math.PI / 2);
  pen.fillText("From rank", -middle, 7);
}
