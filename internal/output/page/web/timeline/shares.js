// Measures how much of each column of pixels each kind fills, so that what is too small to see is averaged.
import { computing, kinds, sampledKinds, waiting } from "waitall/timeline/kinds.js";
import { after } from "waitall/timeline/unpack.js";

/** @import {Side} from "waitall/timeline/side.js" */

const count = kinds.length;

export class Shares {
  /**
   * @param {Side} side
   * @param {number} from
   * @param {number} to
   * @param {number} columns
   * @param {boolean} waitingApart
   */
  constructor(side, from, to, columns, waitingApart) {
    this.side = side;
    this.from = from;
    this.to = to;
    this.columns = columns;
    this.scale = columns / (to - from);
    this.waitingApart = waitingApart;
    /** By column and kind. While rows are added, each holds its difference from the column before. */
    this.values = new Float64Array((columns + 2) * count);
    /** How many calls or bins the last measurement took in. */
    this.pieces = 0;
  }

  /**
   * Returns the mean shares of some rows, which are valid until the next measurement.
   * @param {number} first
   * @param {number} end
   */
  measure(first, end) {
    const values = this.values.fill(0);
    this.pieces = 0;
    for (let row = first; row < end; row++) {
      this.addCalls(row, 1 / (end - first));
      this.addBins(row, 1 / (end - first));
      this.addStretches(row, 1 / (end - first));
    }
    for (let i = count; i < values.length; i++) values[i] += values[i - count];
    if (this.side.stretches) this.trimSampled();
    return values;
  }

  /** Samples are estimates, so they may claim more of a column than the calls have left. */
  trimSampled() {
    const { values } = this;
    for (let at = 0; at < values.length; at += count) {
      if (values[at + computing] >= 0) continue;
      const claimed = sampledKinds.reduce((sum, kind) => sum + values[at + kind], 0);
      const kept = claimed > 0 ? Math.max(1 + values[at + computing] / claimed, 0) : 0;
      for (const kind of sampledKinds) values[at + kind] *= kept;
      values[at + computing] = 0;
    }
  }

  /**
   * @param {number} kind
   * @param {number} start
   * @param {number} end
   * @param {number} weight
   */
  add(kind, start, end, weight) {
    const left = Math.max((start - this.from) * this.scale, 0);
    const right = Math.min((end - this.from) * this.scale, this.columns);
    if (right <= left) return;
    const [a, b] = [Math.floor(left), Math.floor(right)];
    this.values[a * count + kind] += weight * (1 - (left - a));
    this.values[(a + 1) * count + kind] += weight * (left - a);
    this.values[b * count + kind] -= weight * (1 - (right - b));
    this.values[(b + 1) * count + kind] -= weight * (right - b);
  }

  /**
   * @param {number} row
   * @param {number} weight
   */
  addCalls(row, weight) {
    const calls = this.side.calls;
    if (!calls) return;
    const { recorded, start, end, table, waited } = calls;
    for (let i = after(recorded.row, row - 1); recorded.row[i] === row; i++) {
      this.add(computing, recorded.start[i], recorded.start[i] + recorded.length[i], weight);
    }
    const [low, high] = calls.within(row, this.from, this.to);
    this.pieces += high - low;
    for (let i = low; i < high; i++) {
      // A run of polls is inside MPI for only a part of its length.
      const busy = table.idle[i] ? weight * (1 - table.idle[i] / table.length[i]) : weight;
      const working = this.waitingApart && waited[i] ? calls.waitEnd(i) : start[i];
      this.add(computing, start[i], end[i], -busy);
      this.add(waiting, start[i], working, busy);
      this.add(calls.kind(i), working, end[i], busy);
    }
  }

  /**
   * @param {number} row
   * @param {number} weight
   */
  addStretches(row, weight) {
    const { stretches } = this.side;
    stretches?.eachPiece(row, this.from, this.to, (i, start, end) => {
      this.add(computing, start, end, -weight * stretches.density[i]);
      this.add(stretches.kind[i], start, end, weight * stretches.density[i]);
    });
  }

  /**
   * @param {number} row
   * @param {number} weight
   */
  addBins(row, weight) {
    if (!this.side.heat) return;
    const { start: origin, bins, width, shares } = this.side.heat;
    const low = Math.max(Math.floor((this.from - origin) / width), 0);
    const high = Math.min(Math.ceil((this.to - origin) / width), bins);
    this.pieces += high - low;
    for (let kind = 0; kind in shares; kind++) {
      const thousandths = shares[kind].subarray(row * bins);
      for (let bin = low; bin < high; bin++) {
        if (thousandths[bin]) this.add(kind, origin + bin * width, origin + (bin + 1) * width, (weight * thousandths[bin]) / 1000);
      }
    }
  }
}

/**
 * Returns each kind's fraction of the recorded time of some rows in a span.
 * @param {Side} side
 * @param {number} from
 * @param {number} to
 * @param {number} first
 * @param {number} end
 */
export function fractions(side, from, to, first, end) {
  const values = [...new Shares(side, from, to, 1, true).measure(first, end).subarray(0, count)].map((value) => (value > 1e-9 ? value : 0));
  const total = values.reduce((sum, value) => sum + value);
  return values.map((value) => (total ? value / total : 0));
}
