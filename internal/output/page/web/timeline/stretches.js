// The time outside MPI that was not computing. internal/output/page/timeline/stretches.go describes the columns.
import { eachGap, stackOf } from "waitall/timeline/calls.js";
import { after, unpack } from "waitall/timeline/unpack.js";

/** @import {Calls} from "waitall/timeline/calls.js" */
/** @import {Table} from "waitall/timeline/unpack.js" */
/** @import {Stretches as Packed, Timeline} from "waitall/types/timeline.js" */

export class Stretches {
  /**
   * @param {Packed} packed
   * @param {Table} table
   * @param {number[]} threads how many each row has
   * @param {Calls} [calls]
   */
  constructor(packed, table, threads, calls) {
    this.packed = packed;
    this.calls = calls;
    this.kind = table.kind;
    this.frame = table.frame;
    this.amount = table.amount;
    this.start = table.start;
    this.end = table.start.map((start, i) => start + table.length[i]);
    let before = 0;
    /** Each row's first stretch, and then the index after the last. */
    this.firsts = [0, ...threads.map((count) => after(table.thread, (before += count) - 1))];
    /** The part that each fills of its row's time between calls. */
    this.density = new Float64Array(table.start.length);
    threads.forEach((count, row) => {
      for (let i = this.firsts[row]; i < this.firsts[row + 1]; i++) {
        let outside = 0;
        eachGap(calls, row, this.start[i], this.end[i], (from, to) => (outside += to - from));
        this.density[i] = outside && this.amount[i] / outside / count;
      }
    });
  }

  /**
   * @param {Timeline} data
   * @param {Calls} [calls]
   */
  static async load({ stretches, heat, rows }, calls) {
    return stretches && new Stretches(stretches, await unpack(stretches.table), heat?.threads ?? rows.map(() => 1), calls);
  }

  /**
   * Visits the pieces of a row's stretches that lie in a span.
   * @param {number} row
   * @param {number} from
   * @param {number} to
   * @param {(stretch: number, from: number, to: number) => void} visit
   */
  eachPiece(row, from, to, visit) {
    for (let i = this.firsts[row]; i < this.firsts[row + 1]; i++) {
      if (this.start[i] >= to || this.end[i] <= from) continue;
      eachGap(this.calls, row, Math.max(this.start[i], from), Math.min(this.end[i], to), (start, end) => visit(i, start, end));
    }
  }

  /**
   * Returns a row's share of a span by kind and stack, largest first, with one stretch of each.
   * @param {number} row
   * @param {number} from
   * @param {number} to
   */
  parts(row, from, to) {
    /** @type {Map<string, {stretch: number, share: number}>} */
    const parts = new Map();
    this.eachPiece(row, from, to, (stretch, start, end) => {
      const key = `${this.kind[stretch]} ${this.frame[stretch]}`;
      parts.set(key, { stretch, share: (parts.get(key)?.share ?? 0) + (this.density[stretch] * (end - start)) / (to - from) });
    });
    return [...parts.values()].sort((a, b) => b.share - a.share);
  }

  /**
   * Returns a stretch's frames, innermost first. A sum of small stacks has none.
   * @param {number} stretch
   */
  stack(stretch) {
    return stackOf(this.packed, this.frame[stretch]);
  }
}
