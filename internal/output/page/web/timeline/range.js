// The visible part of an axis, of time or of rows.

export class Range {
  /**
   * @param {number} low
   * @param {number} high
   * @param {number} least the shortest part that may be shown
   * @param {() => void} changed
   */
  constructor(low, high, least, changed) {
    this.low = this.from = low;
    this.high = this.to = high;
    this.least = least;
    this.changed = changed;
  }

  get length() {
    return this.to - this.from;
  }

  /**
   * Shows as nearly the given part as the bounds allow.
   * @param {number} from
   * @param {number} to
   */
  show(from, to) {
    const length = Math.min(Math.max(to - from, this.least), this.high - this.low);
    this.from = Math.max(this.low, Math.min((from + to - length) / 2, this.high - length));
    this.to = this.from + length;
    this.changed();
  }

  /**
   * Multiplies the visible length, keeping one value in its place.
   * @param {number} factor
   */
  zoom(factor, fixed = (this.from + this.to) / 2) {
    const allowed = Math.max(factor, this.least / this.length);
    this.show(fixed - (fixed - this.from) * allowed, fixed + (this.to - fixed) * allowed);
  }

  /** @param {number} distance */
  pan(distance) {
    this.show(this.from + distance, this.to + distance);
  }

  /** @param {number} middle */
  centre(middle, length = this.length) {
    this.show(middle - length / 2, middle + length / 2);
  }

  /**
   * Pans, unless some of a part is in view.
   * @param {number} from
   * @param {number} to
   */
  reveal(from, to) {
    if (to <= this.from || from >= this.to) this.centre(from >= this.to ? Math.min(to, from + this.length / 4) : Math.max(from, to - this.length / 4));
  }
}
