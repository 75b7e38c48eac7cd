// Draws performance variables as tracks under the rows.
import { element } from "waitall/dom.js";
import { colour } from "waitall/theme.js";
import { Frame, gutter } from "waitall/timeline/frame.js";

/** @import {Span} from "waitall/timeline/frame.js" */
/** @import {Palette} from "waitall/timeline/kinds.js" */
/** @import {Variable} from "waitall/types/timeline.js" */

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });
const top = 2;
const colours = 6;
/** Past the last colour, lines differ by their dashes: those of the canvas, and the like in CSS. */
const dashes = Object.entries({ solid: [], dashed: [6, 3], dotted: [2, 2] });

/** @param {number} line */
function lookOf(line) {
  const [style, dash] = dashes[Math.floor(line / colours) % dashes.length];
  return { property: `--timeline-line-${line % colours}`, style, dash };
}

export class Track {
  /** @param {Variable} variable */
  constructor(variable) {
    this.variable = variable;
    this.canvas = element("canvas", { class: "timeline-track", role: "img", "aria-label": `The performance variable ${variable.name}` });
    this.about = element("span");
    const key = variable.lines.map(({ label }, line) => {
      const { property, style } = lookOf(line);
      return element("span", { class: "timeline-line" }, element("i", { class: "timeline-key", style: `border-top: 2px ${style} var(${property})` }), label);
    });
    this.root = element("div", {}, element("p", { class: "note timeline-track-key" }, element("b", {}, variable.name), this.about, ...key), this.canvas);
    /** @type {Frame | undefined} */
    this.frame = undefined;
  }

  /**
   * @param {Span} time
   * @param {Palette} palette
   */
  draw(time, palette) {
    const frame = (this.frame = new Frame(this.canvas, time, { from: 0, to: 1 }, top));
    const { context } = frame;
    const { summed, lines } = this.variable;
    const inView = lines.map(({ steps }) => steps.filter(([at], i) => (steps[i + 1]?.[0] ?? at) >= time.from && (steps[i - 1]?.[0] ?? at) <= time.to));
    let [low, high] = [Infinity, -Infinity];
    for (const [at, least, most] of inView.flat()) {
      if (least !== undefined && at <= time.to) [low, high] = [Math.min(low, least), Math.max(high, most)];
    }
    const about = [this.variable.class, summed && "least to greatest in bins of time", low > high && "inactive here"];
    this.about.textContent = about.filter(Boolean).join(", ");
    context.fillStyle = palette.muted;
    context.textAlign = "right";
    if (low < high) context.fillText(compact.format(high), gutter - 8, top + 5);
    if (low <= high) context.fillText(compact.format(low), gutter - 8, frame.bottom - 6);
    context.fillStyle = palette.rule;
    context.fillRect(gutter, frame.bottom - 1, frame.width, 1);
    /** @type {(value: number) => number} */
    const y = (value) => frame.bottom - 3.5 - ((value - low) / (high - low || 1)) * (frame.bottom - top - 6);
    frame.clipped(() => inView.forEach((steps, line) => {
      context.strokeStyle = context.fillStyle = colour(lookOf(line).property);
      context.setLineDash(lookOf(line).dash);
      drawSteps(frame, steps, y);
    }));
  }

  /**
   * Words each line's value at a place.
   * @param {number} x
   */
  describe(x) {
    const time = this.frame?.timeAt(x) ?? 0;
    return [this.variable.name, ...this.variable.lines.map(({ label, steps }) => {
      const [, least, most] = steps.findLast(([at]) => at <= time) ?? [];
      return `${label}: ${least === undefined ? "inactive" : least === most ? least : `${least} to ${most}`}`;
    })];
  }
}

/**
 * @param {Frame} frame
 * @param {number[][]} steps
 * @param {(value: number) => number} y
 */
function drawSteps(frame, steps, y) {
  const { context } = frame;
  context.beginPath();
  context.globalAlpha = 0.25;
  for (let i = 0; i + 1 < steps.length; i++) {
    const [at, least, most] = steps[i];
    if (least === undefined) continue;
    const [left, right] = [frame.nearX(at), frame.nearX(steps[i + 1][0])];
    if (least < most) context.fillRect(left, y(most), right - left, y(least) - y(most));
    if (steps[i - 1]?.length > 1) context.lineTo(left, y(most));
    else context.moveTo(left, y(most));
    context.lineTo(right, y(most));
  }
  context.globalAlpha = 1;
  context.lineWidth = 1.5;
  context.stroke();
}
