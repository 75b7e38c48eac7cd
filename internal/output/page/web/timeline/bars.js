// Paints the rows' bars, pixel by pixel.
import { gutter } from "waitall/timeline/frame.js";
import { callKinds, computing, functionKinds, patterns, sampledKinds, waiting } from "waitall/timeline/kinds.js";
import { count, Shares, SmoothShares } from "waitall/timeline/shares.js";

/** @import {Frame} from "waitall/timeline/frame.js" */
/** @import {Palette} from "waitall/timeline/kinds.js" */
/** @import {Apart} from "waitall/timeline/shares.js" */
/** @import {Side} from "waitall/timeline/side.js" */

/** A picture of the area of the rows, in the screen's own pixels. */
class Raster {
  /**
   * @param {Frame} frame
   * @param {Palette} palette
   * @param {Apart} apart
   */
  constructor(frame, palette, apart) {
    /** The order in which kinds are piled up, from the bottom. */
    this.piled = [waiting, ...callKinds, ...sampledKinds, ...(apart.functions ? functionKinds : []), computing];
    this.frame = frame;
    this.palette = palette;
    this.image = new ImageData(Math.ceil(frame.width * frame.ratio), Math.ceil((frame.bottom - frame.top) * frame.ratio));
    this.pixels = new Uint32Array(this.image.data.buffer);
    /** When the last column ends. */
    this.to = frame.timeAt(gutter + this.image.width / frame.ratio);
    this.period = Math.round(6 * frame.ratio);
    this.colours = palette.kinds.map(pixel);
    this.marks = palette.marks.map(pixel);
  }

  /** @param {number} y in the frame */
  line(y) {
    return Math.round((y - this.frame.top) * this.frame.ratio);
  }

  /**
   * Fills part of a column with a kind's colour and pattern, or that pattern in other colours.
   * @param {number} x
   * @param {number} top
   * @param {number} bottom
   * @param {number} kind
   */
  fill(x, top, bottom, kind, plain = this.colours[kind], marked = this.marks[kind]) {
    const { width, height } = this.image;
    const pattern = patterns[kind];
    for (let y = Math.max(top, 0); y < Math.min(bottom, height); y++) {
      this.pixels[y * width + x] = pattern?.(x, y, this.period) ? marked : plain;
    }
  }

  /**
   * Gives each column the mean of its kinds' colours. Where the row has room for their patterns, the sampled kinds are piled below.
   * @param {Float64Array} shares
   * @param {number} top
   * @param {number} bottom
   */
  blend(shares, top, bottom) {
    const { blank, marks, kinds: colours } = this.palette;
    const apart = bottom - top >= this.period ? sampledKinds : [];
    const blended = this.piled.filter((kind) => !apart.includes(kind));
    const mixed = [0, 0, 0];
    for (let x = 0; x < this.image.width; x++) {
      const rest = 1 - this.pileColumn(x, shares, apart, top, bottom);
      for (let c = 0; c < 3; c++) {
        mixed[c] = blank[c];
        for (const kind of blended) mixed[c] += (Math.max(shares[x * count + kind], 0) / rest) * (colours[kind][c] - blank[c]);
      }
      const plain = pixel(mixed);
      for (let c = 0; c < 3; c++) mixed[c] += (shares[x * count + waiting] / rest) * (marks[waiting][c] - colours[waiting][c]);
      this.fill(x, top, bottom - Math.round((1 - rest) * (bottom - top)), waiting, plain, pixel(mixed));
    }
  }

  /**
   * Divides each column's height among its kinds.
   * @param {Float64Array} shares
   * @param {number} top
   * @param {number} bottom
   */
  pile(shares, top, bottom) {
    for (let x = 0; x < this.image.width; x++) this.pileColumn(x, shares, this.piled, top, bottom);
  }

  /**
   * Piles up some kinds from the bottom, and returns the share that they fill.
   * @param {number} x
   * @param {Float64Array} shares
   * @param {number[]} order
   * @param {number} top
   * @param {number} bottom
   */
  pileColumn(x, shares, order, top, bottom) {
    let [sum, base] = [0, bottom];
    for (const kind of order) {
      sum = Math.min(sum + Math.max(shares[x * count + kind], 0), 1);
      const level = bottom - Math.round(sum * (bottom - top));
      if (level < base) this.fill(x, level, base, kind);
      base = level;
    }
    return sum;
  }

  show() {
    const { context, ratio, top } = this.frame;
    context.putImageData(this.image, Math.round(gutter * ratio), Math.round(top * ratio));
  }
}

/** @param {number[]} channels */
function pixel(channels) {
  let value = 255;
  for (let c = 2; c >= 0; c--) value = (value << 8) | Math.max(0, Math.min(Math.round(channels[c]), 255));
  return value;
}

/**
 * Paints the bars. Where calls are narrower than pixels, tall rows pile up each kind's share, and thin
 * rows blend their colours. Returns which of these it did, and how many rows share a line.
 * @param {Frame} frame
 * @param {Side} side
 * @param {Palette} palette
 * @param {Apart} apart
 */
export function drawBars(frame, side, palette, apart) {
  const raster = new Raster(frame, palette, apart);
  let pieces = 0;
  for (let row = frame.firstRow; side.calls && row < frame.endRow; row++) {
    const [low, high] = side.calls.within(row, frame.from, frame.to);
    pieces += high - low;
  }
  const dense = !side.calls || pieces / (frame.endRow - frame.firstRow) > frame.width * 1.5;
  const piling = dense && frame.rowHeight >= 16;
  const { to, image: { width } } = raster;
  const shares = piling ? new SmoothShares(side, frame.from, to, width, apart, 2 * frame.ratio) : new Shares(side, frame.from, to, width, apart);
  const together = Math.ceil(1 / (frame.rowHeight * frame.ratio));
  for (let row = frame.firstRow - (frame.firstRow % together); row < frame.endRow; row += together) {
    const end = Math.min(row + together, side.rows.length);
    const top = raster.line(frame.y(row) + frame.margin);
    const bottom = raster.line(frame.y(end) - frame.margin);
    if (piling) raster.pile(shares.measure(row, end), top, bottom);
    else raster.blend(shares.measure(row, end), top, bottom);
  }
  raster.show();
  return { dense, piling, together };
}

/**
 * Piles up the shares of all rows together over the whole of a frame.
 * @param {Frame} frame
 * @param {Side} side
 * @param {Palette} palette
 * @param {boolean} functions
 */
export function drawTotal(frame, side, palette, functions) {
  const apart = { waiting: true, functions };
  const raster = new Raster(frame, palette, apart);
  // Few calls make steps too wide to beat against pixels, so their edges can stay sharp.
  const spread = side.count / side.rows.length > frame.width / 10 ? 4 : 0.5;
  const shares = new SmoothShares(side, frame.from, raster.to, raster.image.width, apart, spread * frame.ratio);
  raster.pile(shares.measure(0, side.rows.length), 0, raster.image.height);
  raster.show();
}
