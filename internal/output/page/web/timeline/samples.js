// The clock samples of computing. internal/output/page/timeline/samples.go describes the columns.
import { eachGap } from "waitall/timeline/calls.js";
import { firstFunction, otherFunctions } from "waitall/timeline/kinds.js";
import { after, unpack } from "waitall/timeline/unpack.js";

/** @import {Calls} from "waitall/timeline/calls.js" */
/** @import {Table} from "waitall/timeline/unpack.js" */
/** @import {Timeline} from "waitall/types/timeline.js" */

export class Samples {
  /**
   * @param {Timeline} data
   * @param {Table} table
   * @param {string[]} coloured the functions that have a colour
   * @param {Calls} [calls]
   */
  constructor({ samples, heat, rows }, table, coloured, calls) {
    this.calls = calls;
    this.texts = samples.texts;
    this.table = table;
    const kinds = samples.main.map((name) => (coloured.includes(name) ? firstFunction + coloured.indexOf(name) : otherFunctions));
    this.kind = table.main.map((main) => kinds[main] ?? otherFunctions);
    let before = 0;
    /** Each row's first sample, and then the index after the last. */
    this.firsts = [0, ...rows.map((_, row) => after(table.thread, (before += heat?.threads[row] ?? 1) - 1))];
    this.time = table.time.map((microseconds) => microseconds * 1000);
    /** A sample stands for the computing since the one before, and the last before a call for the rest of its gap too. */
    this.start = this.time.map((time, i) => time - table.cpu[i] * 1000);
    this.end = this.time.slice();
    for (let i = 0; i < this.time.length; i++) {
      const next = table.thread[i + 1] === table.thread[i];
      const call = calls?.nextStart(table.thread[i], this.time[i]) ?? Infinity;
      if (call < (next ? this.time[i + 1] : Infinity)) this.end[i] = call;
      if (next) this.start[i + 1] = this.end[i];
    }
  }

  /**
   * @param {Timeline} data
   * @param {string[]} coloured
   * @param {Calls} [calls]
   */
  static async load(data, coloured, calls) {
    return new Samples(data, await unpack(data.samples.table), coloured, calls);
  }

  /**
   * Visits the time between calls that each of a row's samples in a span stands for, with the CPU time in each nanosecond.
   * @param {number} row
   * @param {number} from
   * @param {number} to
   * @param {number} fine the length under which the calls within a sample do not matter
   * @param {(kind: number, from: number, to: number, density: number) => void} visit
   */
  eachPiece(row, from, to, fine, visit) {
    for (let i = this.firsts[row]; i < this.firsts[row + 1]; i++) {
      const [start, end, cpu] = [this.start[i], this.end[i], this.table.cpu[i] * 1000];
      if (start >= to || end <= from || start >= end) continue;
      const calls = end - start < fine && start >= from && end <= to ? undefined : this.calls;
      let outside = 0;
      eachGap(calls, row, start, end, (left, right) => (outside += right - left));
      eachGap(calls, row, start, end, (left, right) => visit(this.kind[i], left, right, cpu / outside));
    }
  }

  /**
   * Returns the functions sampled in a span of a single thread's row, the largest share first, and how many samples say so.
   * @param {number} row
   * @param {number[]} span
   */
  within(row, [from, to]) {
    const [first, end] = [this.firsts[row], this.firsts[row + 1]];
    const [low, high] = [Math.floor(from / 1000) * 1000 - 1, to].map((bound) => after(this.time, bound, first, end));
    /** @type {Map<number, number>} */
    const sums = new Map();
    let total = 0;
    for (let i = low; i < high; i++) {
      const cpu = Math.max(this.table.cpu[i], 1);
      sums.set(this.table.function[i], (sums.get(this.table.function[i]) ?? 0) + cpu);
      total += cpu;
    }
    const functions = [...sums].map(([text, cpu]) => ({ name: this.texts[text], share: cpu / total })).sort((a, b) => b.share - a.share);
    return { functions, count: high - low };
  }
}
