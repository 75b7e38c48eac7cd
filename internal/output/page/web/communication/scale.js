// Turns values into colours whose lightness changes evenly, so that they read without hue.
import { element } from "waitall/dom.js";

/** Points along the viridis scale, without its darkest, which a dark page would hide. */
const VIRIDIS = [[68, 57, 131], [49, 104, 142], [33, 145, 140], [53, 183, 121], [144, 215, 67], [253, 231, 37]];

export class Scale {
  /**
   * @param {number[]} values
   * @param {boolean} logarithmic
   * @param {(value: number) => string} word
   */
  constructor(values, logarithmic, word) {
    this.most = values.reduce((a, b) => Math.max(a, b), 0);
    this.least = logarithmic ? values.reduce((a, b) => (b > 0 ? Math.min(a, b) : a), this.most) : 0;
    this.logarithmic = logarithmic;
    this.word = word;
    // The most stands out most from the page.
    this.stops = matchMedia("(prefers-color-scheme: dark)").matches ? VIRIDIS : VIRIDIS.toReversed();
  }

  /** @param {number} value */
  fraction(value) {
    if (value <= 0) return 0;
    if (value >= this.most) return 1;
    return this.logarithmic ? Math.log(value / this.least) / Math.log(this.most / this.least) : value / this.most;
  }

  /** @param {number} value */
  channels(value) {
    const place = this.fraction(value) * (this.stops.length - 1);
    const [below, above] = [this.stops[Math.floor(place)], this.stops[Math.ceil(place)]];
    return below.map((channel, i) => Math.round(channel + (above[i] - channel) * (place % 1)));
  }

  /** @param {number} value */
  colour(value) {
    return `rgb(${this.channels(value)})`;
  }

  /**
   * Returns a colour for text on that of a value. One of black and white always has WCAG's contrast of 4.5.
   * @param {number} value
   */
  ink(value) {
    const [red, green, blue] = this.channels(value).map((channel) => ((channel / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue < 0.179 ? "white" : "black";
  }

  legend() {
    const ramp = element("div", { class: "comm-ramp" });
    ramp.style.background = `linear-gradient(to right, ${this.stops.map((stop) => `rgb(${stop})`)})`;
    const middle = Math.round(this.logarithmic ? Math.sqrt(this.least * this.most) : this.most / 2);
    const marks = this.least === this.most ? [this.most] : this.most - this.least < 10 ? [this.least, this.most] : [this.least, middle, this.most];
    return [ramp, element("div", { class: "comm-marks" }, ...marks.map((value) => element("span", { "data-value": `${value}` }, this.word(value))))];
  }
}
