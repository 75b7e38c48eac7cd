// Measures how much of each column of pixels each kind fills, so that what is too small to see is averaged.
import { computing, firstFunction, otherFunctions, sampledKinds, waiting } from "waitall/timeline/kinds.js";
import { after } from "waitall/timeline/unpack.js";

/** @import {Side} from "waitall/timeline/side.js" */

/** @typedef {{waiting: boolean, functions: boolean}} Apart whether to tell waiting from calls, and functions from computing */

/** How many shares a column has. */
export const count = otherFunctions + 1;

export class Shares {
  /**
   * @param {Side} side
   * @param {number} from
   * @param {number} to
   * @param {number} columns
   * @param {Apart} apart
   */
  constructor(side, from, to, columns, apart) {
    this.side = side;
    this.from = from;
    this.to = to;
    this.columns = columns;
    this.scale = columns / (to - from);
    this.apart = apart;
    /** By column and kind. While rows are added, each holds its difference from the column before. */
    this.values = new Float64Array((columns + 2) * count);
  }

  /**
   * Returns the mean shares of some rows, which are valid until the next measurement.
   * @param {number} first
   * @param {number} end
   */
  measure(first, end) {
    const values = this.values.fill(0);
    for (let row = first; row < end; row++) {
      this.addCalls(row, 1 / (end - first));
      this.addBins(row, 1 / (end - first));
      this.addStretches(row, 1 / (end - first));
      if (this.apart.functions) this.side.samples.eachPiece(row, this.from, this.to, 1 / this.scale, this.add.bind(this));
    }
    for (let i = count; i < values.length; i++) values[i] += values[i - count];
    if (this.side.stretches) this.trimSampled();
    if (this.apart.functions) this.divideComputing();
    return values;
  }

  /** Deals out each column's computing in proportion to the time that its functions were sampled. */
  divideComputing() {
    const { values } = this;
    for (let at = 0; at < values.length; at += count) {
      let sampled = 0;
      for (let kind = firstFunction; kind <= otherFunctions; kind++) sampled += values[at + kind];
      const scale = sampled > 1e-9 ? values[at + computing] / sampled : 0;
      for (let kind = firstFunction; kind < otherFunctions; kind++) values[at + computing] -= values[at + kind] *= scale;
      values[at + otherFunctions] = 0;
    }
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
    for (let i = low; i < high; i++) {
      // A run of polls is inside MPI for only a part of its length.
      const busy = table.idle[i] ? weight * (1 - table.idle[i] / table.length[i]) : weight;
      const working = this.apart.waiting && waited[i] ? calls.waitEnd(i) : start[i];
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
    for (let kind = 0; kind in shares; kind++) {
      const thousandths = shares[kind].subarray(row * bins);
      for (let bin = low; bin < high; bin++) {
        if (thousandths[bin]) this.add(kind, origin + bin * width, origin + (bin + 1) * width, (weight * thousandths[bin]) / 1000);
      }
    }
  }
}

const finer = 2;

/**
 * Shares that are each a bell-shaped mean of their surroundings. Columns with sharp edges beat against a program's
 * steps: they hold more and less of a step in turn, which draws waves that look like phases.
 */
export class SmoothShares extends Shares {
  /**
   * @param {Side} side
   * @param {number} from
   * @param {number} to
   * @param {number} columns
   * @param {Apart} apart
   * @param {number} spread the bell's standard deviation, in columns
   */
  constructor(side, from, to, columns, apart, spread) {
    super(side, from, to, columns * finer, apart);
    this.reach = Math.ceil(3 * spread * finer);
    this.bell = Float64Array.from({ length: 2 * this.reach + 1 }, (_, i) => Math.exp(-0.5 * ((i - this.reach) / (spread * finer)) ** 2));
    this.smooth = new Float64Array(columns * count);
  }

  /**
   * @override
   * @param {number} first
   * @param {number} end
   */
  measure(first, end) {
    const { reach, bell, columns } = this;
    const [values, smooth] = [super.measure(first, end), this.smooth.fill(0)];
    for (let kind = 0; kind < count; kind++) {
      let absent = true;
      for (let i = 0; i < columns && absent; i++) absent = !values[i * count + kind];
      for (let middle = 0; middle < columns && !absent; middle += finer) {
        let [sum, weight] = [0, 0];
        for (let i = Math.max(middle - reach, 0); i <= middle + reach && i < columns; i++) {
          sum += bell[i - middle + reach] * values[i * count + kind];
          weight += bell[i - middle + reach];
        }
        smooth[(middle / finer) * count + kind] = sum / weight;
      }
    }
    return smooth;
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
export function fractions(side, from, to, first, end, functions = false) {
  const values = [...new Shares(side, from, to, 1, { waiting: true, functions }).measure(first, end).subarray(0, count)].map((value) => (value > 1e-9 ? value : 0));
  const total = values.reduce((sum, value) => sum + value);
  return values.map((value) => (total ? value / total : 0));
}
