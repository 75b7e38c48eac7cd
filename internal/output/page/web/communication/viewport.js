// Which square of the matrix is shown, and where the cursor is. Both sides of a comparison share it.

/** @import {Cell} from "waitall/types/traffic.js" */

const MOST_CELLS = 160;
const FEWEST_CELLS = 4;

export class Viewport {
  /** The ranks of the top row and the left column. */
  top = 0;
  left = 0;
  /** @type {{from: number, to: number} | undefined} */
  cursor;

  /**
   * @param {number} first The least rank that has traffic.
   * @param {number} end One more than the greatest.
   * @param {number} block The fewest ranks that the data can tell apart.
   */
  constructor(first, end, block) {
    this.first = first;
    this.end = end;
    this.block = block;
    /** How many times the span has been halved. */
    this.level = 0;
    this.moveTo(first, first);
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

  get canZoomIn() {
    return this.span >= 2 * FEWEST_CELLS * this.block;
  }

  /** @param {number} rank */
  align(rank) {
    return Math.floor(rank / this.step) * this.step;
  }

  /**
   * @param {number} top
   * @param {number} left
   */
  moveTo(top, left) {
    const furthest = this.align(this.end - 1) - (this.cells - 1) * this.step;
    [this.top, this.left] = [top, left].map((rank) => this.align(Math.max(this.first, Math.min(rank, furthest))));
  }

  /**
   * Zooms in, or out for a negative number of levels, and keeps the cursor's place on the screen.
   * @param {number} levels
   */
  zoom(levels) {
    if (levels > 0 && !this.canZoomIn) return;
    const width = this.cells * this.step;
    const { from, to } = this.cursor ?? { from: this.top + width / 2, to: this.left + width / 2 };
    const [down, across] = [(from - this.top) / width, (to - this.left) / width];
    this.level = Math.max(0, this.level + levels);
    this.moveTo(Math.round(from - down * this.cells * this.step), Math.round(to - across * this.cells * this.step));
    if (this.cursor) this.point(from, to);
  }

  /**
   * Puts the cursor on a pair of ranks, and pans until it shows.
   * @param {number} from
   * @param {number} to
   */
  point(from, to) {
    [from, to] = [from, to].map((rank) => this.align(Math.max(this.first, Math.min(rank, this.end - 1))));
    this.cursor = { from, to };
    const reach = (this.cells - 1) * this.step;
    this.moveTo(Math.max(from - reach, Math.min(this.top, from)), Math.max(to - reach, Math.min(this.left, to)));
  }

  /**
   * Sums what is in view into the cells shown, by `key`.
   * @param {Cell[]} cells
   */
  sum(cells) {
    const { top, left, step } = this;
    const width = this.cells * step;
    /** @type {Map<string, Cell>} */
    const sums = new Map();
    for (const [sender, receiver, messages, bytes] of cells) {
      if (sender < top || sender >= top + width || receiver < left || receiver >= left + width) continue;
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
