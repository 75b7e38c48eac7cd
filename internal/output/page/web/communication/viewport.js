// Which square of the matrix is shown, and where the cursor is. Both sides of a comparison share it.

/**
 * @import {Cell} from "waitall/types/traffic.js"
 * @typedef {{from: number, to: number}} Pair
 * @typedef {{down: number, across: number}} Place Fractions of the square's edge.
 */

const MOST_CELLS = 160;
const FEWEST_CELLS = 4;
/** The most cells along an edge when one pair is shown. */
const CLOSE_CELLS = 32;

export class Viewport {
  /** The least rank that has traffic, and one more than the greatest. */
  first = 0;
  end = 1;
  /** The fewest ranks that the data can tell apart. */
  block = 1;
  /** How many times the span has been halved. */
  level = 0;
  /** The ranks of the top row and the left column. */
  top = 0;
  left = 0;
  /** @type {Pair | undefined} The pair that was chosen, which is always in view. */
  chosen;
  /** @type {(Pair & Place) | undefined} Where the mouse is. */
  hovered;

  /**
   * Shows all of some ranks.
   * @param {number} first
   * @param {number} end
   * @param {number} block
   */
  reset(first, end, block) {
    Object.assign(this, { first, end, block, level: 0, chosen: undefined, hovered: undefined });
    this.moveTo(first, first);
  }

  /** The first ranks of the cell that the mouse is on, or else of the chosen one. */
  get cursor() {
    const pair = this.hovered ?? this.chosen;
    return pair && { from: this.align(pair.from), to: this.align(pair.to) };
  }

  get span() {
    return Math.ceil((this.end - this.first) / 2 ** this.level);
  }

  /** The ranks in a cell. */
  get step() {
    return Math.max(this.block, 2 ** Math.ceil(Math.log2(this.span / MOST_CELLS)));
  }

  /** The cells along an edge. */
  get cells() {
    return Math.ceil((this.level ? this.span : this.end - this.align(this.first)) / this.step);
  }

  /** The ranks along an edge. */
  get width() {
    return this.cells * this.step;
  }

  get canZoomIn() {
    return this.span >= 2 * FEWEST_CELLS * this.block;
  }

  /** @param {number} rank */
  align(rank) {
    return Math.floor(rank / this.step) * this.step;
  }

  /** Returns a test of whether a pair is in view. */
  inView() {
    const { top, left, width } = this;
    return (/** @type {number[]} */ [from, to]) => from >= top && from < top + width && to >= left && to < left + width;
  }

  /**
   * @param {number} top
   * @param {number} left
   */
  moveTo(top, left) {
    const furthest = this.align(this.end - 1) - (this.cells - 1) * this.step;
    [this.top, this.left] = [top, left].map((rank) => this.align(Math.max(this.first, Math.min(rank, furthest))));
    if (this.chosen && !this.inView()([this.chosen.from, this.chosen.to])) this.chosen = undefined;
  }

  /** @param {Place | undefined} place */
  hover(place) {
    const rank = (/** @type {number} */ start, /** @type {number} */ part) => Math.min(start + Math.floor(part * this.width), this.end - 1);
    this.hovered = place && { down: place.down, across: place.across, from: rank(this.top, place.down), to: rank(this.left, place.across) };
  }

  /** Chooses the pair that the mouse is on, if any. */
  choose() {
    if (this.hovered) this.chosen = { from: this.hovered.from, to: this.hovered.to };
  }

  /**
   * Zooms in, or out for a negative number of levels, and keeps the cursor's pair in its place on the screen.
   * @param {number} levels
   */
  zoom(levels) {
    this.choose();
    const { top, left, width } = this;
    const { from, to } = this.chosen ?? { from: top + width / 2, to: left + width / 2 };
    const { down, across } = this.hovered ?? { down: (from + 0.5 - top) / width, across: (to + 0.5 - left) / width };
    for (let more = levels; more > 0 && this.canZoomIn; more--) this.level++;
    this.level = Math.max(0, this.level + Math.min(levels, 0));
    this.moveTo(from - Math.floor(down * this.cells) * this.step, to - Math.floor(across * this.cells) * this.step);
  }

  /**
   * Chooses a pair of ranks, and pans until it shows.
   * @param {number} from
   * @param {number} to
   */
  point(from, to) {
    [from, to] = [from, to].map((rank) => Math.max(this.first, Math.min(rank, this.end - 1)));
    [this.chosen, this.hovered] = [{ from, to }, undefined];
    const reach = this.width - this.step;
    this.moveTo(Math.max(from - reach, Math.min(this.top, from)), Math.max(to - reach, Math.min(this.left, to)));
  }

  /**
   * Chooses a pair of ranks, and zooms until it is plain to see.
   * @param {number} from
   * @param {number} to
   */
  reveal(from, to) {
    this.point(from, to);
    while (this.span > CLOSE_CELLS * this.block) this.zoom(1);
  }

  get state() {
    return { ...(this.level ? { zoom: this.level, top: this.top, left: this.left } : {}), ...this.chosen };
  }

  /**
   * Takes on a `state`, after `reset`.
   * @param {URLSearchParams} parameters
   */
  restore(parameters) {
    const [zoom, top, left, from, to] = ["zoom", "top", "left", "from", "to"].map((name) => Number(/^\d{1,9}$/.exec(parameters.get(name) ?? "")?.[0]));
    this.zoom(zoom || 0);
    this.moveTo(top || 0, left || 0);
    if ([from, to].every((rank) => rank >= this.first && rank < this.end)) this.point(from, to);
  }

  /**
   * Sums what is in view into the cells shown, by `key`.
   * @param {Cell[]} cells
   */
  sum(cells) {
    const { step } = this;
    /** @type {Map<string, Cell>} */
    const sums = new Map();
    for (const [sender, receiver, messages, bytes] of cells.filter(this.inView())) {
      const [from, to] = [sender - (sender % step), receiver - (receiver % step)];
      const before = sums.get(key(from, to)) ?? [from, to, 0, 0];
      sums.set(key(from, to), [from, to, before[2] + messages, before[3] + bytes]);
    }
    return sums;
  }
}

/**
 * @param {number} from
 * @param {number} to
 */
export const key = (from, to) => `${from} ${to}`;
