// A canvas made ready for drawing, with its scales.

/** The width of the labels at the left of every canvas, so that all share one scale of time. */
export const gutter = 76;
export const font = "11px system-ui, sans-serif";

/** @typedef {{from: number, to: number}} Span */

export class Frame {
  /**
   * Clears a canvas and fits it to its place. Drawing is in CSS pixels.
   * @param {HTMLCanvasElement} canvas
   * @param {Span} time
   * @param {Span} rows
   * @param {number} top where the rows begin
   */
  constructor(canvas, time, rows, top) {
    this.ratio = devicePixelRatio;
    this.right = Math.max(canvas.clientWidth, gutter + 1);
    this.bottom = Math.max(canvas.clientHeight, top + 1);
    canvas.width = Math.round(this.right * this.ratio);
    canvas.height = Math.round(this.bottom * this.ratio);
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.context.scale(this.ratio, this.ratio);
    this.context.font = font;
    this.context.textBaseline = "middle";
    this.top = top;
    this.width = this.right - gutter;
    this.from = time.from;
    this.to = time.to;
    /** Nanoseconds to a pixel. */
    this.pixel = (time.to - time.from) / this.width;
    this.rowsFrom = rows.from;
    this.firstRow = Math.floor(rows.from + 1e-6);
    this.endRow = Math.ceil(rows.to - 1e-6);
    this.rowHeight = (this.bottom - top) / (rows.to - rows.from);
    /** The space above and below each row's bar. */
    this.margin = this.rowHeight < 5 ? 0 : Math.max(0.5, Math.floor(this.rowHeight * 0.19));
  }

  /** @param {number} time */
  x(time) {
    return gutter + (time - this.from) / this.pixel;
  }

  /**
   * Is x, held near enough to the canvas for it to draw exactly.
   * @param {number} time
   */
  nearX(time) {
    return Math.max(gutter - 4, Math.min(this.x(time), this.right + 4));
  }

  /** @param {number} row */
  y(row) {
    return this.top + (row - this.rowsFrom) * this.rowHeight;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + (x - gutter) * this.pixel;
  }

  /** @param {number} y */
  rowAt(y) {
    return this.rowsFrom + (y - this.top) / this.rowHeight;
  }

  /**
   * Draws within the area of the rows.
   * @param {() => void} draw
   */
  clipped(draw) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(gutter, this.top, this.width, this.bottom - this.top);
    this.context.clip();
    draw();
    this.context.restore();
  }

  /**
   * Cuts a text to a width, or to nothing if little of it would remain.
   * @param {string} text
   * @param {number} width
   */
  fit(text, width) {
    const whole = this.context.measureText(text).width;
    const kept = Math.floor((text.length * width) / whole) - 2;
    return whole <= width ? text : kept < 6 ? "" : `${text.slice(0, kept)}…`;
  }
}
