// One side's picture: an overview strip, the rows, and the tracks of variables.
import { element } from "waitall/dom.js";
import { arrowAt, chooseArrows, drawArrows } from "waitall/timeline/arrows.js";
import { drawBars, drawTotal } from "waitall/timeline/bars.js";
import { Frame, gutter } from "waitall/timeline/frame.js";
import { drawNames, drawRowAxis, drawTimeAxis } from "waitall/timeline/labels.js";
import { drawHangs, drawPath, drawSelection, placesOf } from "waitall/timeline/marks.js";
import { drawingNote, summedNote } from "waitall/timeline/notes.js";
import { Range } from "waitall/timeline/range.js";
import { Track } from "waitall/timeline/tracks.js";

/** @import {Arrow} from "waitall/timeline/arrows.js" */
/** @import {Palette} from "waitall/timeline/kinds.js" */
/** @import {Selection} from "waitall/timeline/marks.js" */
/** @import {Side} from "waitall/timeline/side.js" */
/** @import {Layers} from "waitall/timeline/toolbar.js" */

const axisHeight = 26;

export class Panel {
  /**
   * @param {Side} side
   * @param {Range} time shared by all panels
   * @param {number} tallest the most pixels for the rows
   */
  constructor(side, time, tallest) {
    this.side = side;
    this.time = time;
    this.rows = new Range(0, side.rows.length, Math.min(side.rows.length, Math.ceil(tallest / 80)), time.changed);
    this.canvas = element("canvas", {
      class: "timeline-rows", tabindex: "0", role: "application",
      "aria-label": `Timeline of ${side.name}. Arrow keys select calls, plus and minus zoom, A and D pan.`,
    });
    this.canvas.style.height = `${axisHeight + Math.min(side.rows.length * 76, tallest)}px`;
    this.strip = element("canvas", { role: "img", "aria-label": "All ranks over the whole run" });
    this.window = element("div", { class: "timeline-window" });
    this.band = element("div", { class: "timeline-band", hidden: "" });
    this.tracks = side.variables.map((variable) => new Track(variable));
    this.note = element("p", { class: "note timeline-drawing" });
    this.summed = side.heat && summedNote(side, side.heat);
    this.root = element("div", {},
      element("div", { class: "timeline-strip" }, this.strip, this.window),
      element("div", { class: "timeline-plot" }, this.canvas, this.band),
      ...this.tracks.map((track) => track.root), this.note, this.summed?.root ?? "");
    this.frame = new Frame(this.canvas, time, this.rows, axisHeight);
    /** What the strip was last drawn for. */
    this.stripState = "";
    /** The row that the address names, or -1. */
    this.addressedRow = -1;
    /** @type {Arrow[]} */
    this.arrows = [];
    /** @type {Selection | undefined} */
    this.selection = undefined;
  }

  /**
   * @param {Layers} layers
   * @param {Palette} palette
   */
  draw(layers, palette) {
    const { side, time, selection } = this;
    const { calls } = side;
    const frame = (this.frame = new Frame(this.canvas, time, this.rows, axisHeight));
    const bars = drawBars(frame, side, palette, layers);
    drawTimeAxis(frame, palette);
    const { arrows, total } = calls ? chooseArrows(frame, calls, side.rows.length, [layers.messages, layers.inner]) : { arrows: [], total: 0 };
    this.arrows = arrows;
    frame.clipped(() => {
      if (calls && !bars.dense) drawNames(frame, side, calls, palette, layers);
      if (calls && side.hung) drawHangs(frame, calls, palette);
      if (layers.path) drawPath(frame, side, palette);
      if (calls) drawArrows(frame, calls, arrows, palette, arrows.length < total ? 0.3 : selection || total > 150 ? 0.45 : 0.7);
      if (selection) this.arrows = [...arrows, ...drawSelection(frame, side, selection, palette)];
    });
    drawRowAxis(frame, side.rows, this.addressedRow, palette);
    this.drawStrip(palette, layers.functions);
    for (const track of this.tracks) {
      track.root.hidden = !layers.variables.includes(track.variable.name);
      if (!track.root.hidden) track.draw(time, palette);
    }
    this.note.textContent = drawingNote({ ...bars, functions: layers.functions }, arrows.length, total, side.stretches?.packed.width);
    this.summed?.update(frame);
    Object.assign(this.canvas.dataset, { from: time.from, to: time.to, firstRow: frame.firstRow, endRow: frame.endRow, arrows: arrows.length });
  }

  /**
   * @param {Palette} palette
   * @param {boolean} functions
   */
  drawStrip(palette, functions) {
    const { low, high, from, length } = this.time;
    const state = `${this.strip.clientWidth} ${devicePixelRatio} ${palette.card} ${functions}`;
    if (state !== this.stripState) {
      const frame = new Frame(this.strip, { from: low, to: high }, { from: 0, to: 1 }, 0);
      drawTotal(frame, this.side, palette, functions);
      frame.context.textAlign = "right";
      frame.context.fillStyle = palette.muted;
      frame.context.fillText("overview", gutter - 8, frame.bottom / 2);
      this.stripState = state;
    }
    const scale = this.frame.width / (high - low);
    this.window.style.left = `${gutter + (from - low) * scale}px`;
    this.window.style.width = `${length * scale}px`;
  }

  /**
   * Returns the message, call or time between calls at a point of the canvas. Within a bar, an arrow must be hit closely.
   * @param {number} x
   * @param {number} y
   * @returns {Selection | undefined}
   */
  pick(x, y) {
    const { frame, side } = this;
    if (!side.calls || x < gutter || y < frame.top) return undefined;
    const row = Math.floor(frame.rowAt(y));
    const onBar = Math.abs(y - frame.y(row + 0.5)) <= frame.rowHeight / 2 - frame.margin;
    const call = side.calls.nearest(row, frame.timeAt(x), 3 * frame.pixel);
    const narrow = call >= 0 && side.calls.table.length[call] < 12 * frame.pixel;
    const message = arrowAt(this.arrows, x, y, call < 0 || !onBar ? 5 : narrow ? 0 : 1.5);
    if (message >= 0 || call >= 0) return message >= 0 ? { message } : { call };
    const span = side.calls.gapAt(row, frame.timeAt(x));
    return span && { row, span };
  }

  /**
   * Brings things into view, with some room around them. The last is the one that must be seen.
   * @param {Selection[]} things
   */
  zoomTo(things) {
    const places = things.flatMap((thing) => placesOf(this.side, thing));
    if (!places.length) return;
    const from = Math.min(...places.map(({ span }) => span[0]));
    const to = Math.max(...places.map(({ span }) => span[1]));
    this.time.centre((from + to) / 2, Math.max(2 * (to - from), 1000));
    const rows = places.map(({ row }) => row);
    const apart = Math.max(...rows) - Math.min(...rows);
    if (apart < this.legibleRows - 2) this.showRow((Math.max(...rows) + Math.min(...rows)) / 2);
    else this.showRow(rows[rows.length - 1]);
  }

  /**
   * Scrolls the page until a row is in the window, and clear of what may cover the window's foot.
   * @param {number} row
   * @param {Element} cover
   */
  scrollTo(row, cover) {
    const [own, other] = [this.canvas.getBoundingClientRect(), cover.getBoundingClientRect()];
    const y = own.top + axisHeight + ((row + 0.5 - this.rows.from) / this.rows.length) * (own.height - axisHeight);
    const foot = other.left < own.right ? Math.min(other.top, innerHeight) : innerHeight;
    if (y <= own.bottom && y >= own.top && (y < 0 || y > foot)) scrollBy(0, y - 0.75 * foot);
  }

  get legibleRows() {
    return Math.floor((parseFloat(this.canvas.style.height) - axisHeight) / 20);
  }

  /**
   * Puts a row in the middle, among few enough to read.
   * @param {number} row
   */
  showRow(row) {
    const length = Math.round(Math.min(this.rows.length, this.legibleRows));
    const first = Math.round(row + 0.5 - length / 2);
    this.rows.show(first, first + length);
  }
}
