// Writes the axes, and the names in bars.
import { callForms } from "waitall/timeline/calls.js";
import { gutter } from "waitall/timeline/frame.js";
import { computing, kinds, patterns, waiting } from "waitall/timeline/kinds.js";

/** @import {Calls} from "waitall/timeline/calls.js" */
/** @import {Frame} from "waitall/timeline/frame.js" */
/** @import {Palette} from "waitall/timeline/kinds.js" */
/** @import {Apart} from "waitall/timeline/shares.js" */
/** @import {Side} from "waitall/timeline/side.js" */
/** @import {Row} from "waitall/types/timeline.js" */

/**
 * Returns the least of 1, 2, 5, 10, 20... that is at least a size.
 * @param {number} size
 */
function roundStep(size) {
  const power = 10 ** Math.max(Math.floor(Math.log10(size)), 0);
  return power * ([1, 2, 5].find((multiple) => multiple * power >= size) ?? 10);
}

/**
 * @param {Frame} frame
 * @param {Palette} palette
 */
export function drawTimeAxis(frame, palette) {
  const { context } = frame;
  const step = roundStep(frame.pixel * Math.min(100, frame.width / 3.5));
  const [unit, size] = Math.abs(frame.to) < 1e6 ? ["us", 1e3] : Math.abs(frame.to) < 1e9 ? ["ms", 1e6] : ["s", 1e9];
  const decimals = Math.max(Math.ceil(Math.log10(size / step) - 1e-9), 0);
  context.textAlign = "center";
  context.globalCompositeOperation = "destination-over";
  for (let time = Math.ceil(frame.from / step) * step; time <= frame.to; time += step) {
    const x = Math.round(frame.x(time));
    const text = `${(time / size).toFixed(decimals)} ${unit}`;
    context.fillStyle = palette.rule;
    context.fillRect(x, frame.top - 5, 1, frame.bottom);
    context.fillStyle = palette.muted;
    if (x + context.measureText(text).width / 2 < frame.right) context.fillText(text, x, frame.top - 13);
  }
  context.globalCompositeOperation = "source-over";
}

/**
 * Names as many rows as there is room for, and each group where it begins.
 * @param {Frame} frame
 * @param {Row[]} rows
 * @param {number} marked a row to point out
 * @param {Palette} palette
 */
export function drawRowAxis(frame, rows, marked, palette) {
  const { context } = frame;
  const step = frame.rowHeight >= 13 ? 1 : roundStep(28 / frame.rowHeight);
  for (let row = frame.firstRow, origin = 0, free = 0; row < frame.endRow; row++) {
    const { group, first, last, thread } = rows[row];
    if (group && (row === frame.firstRow || group !== rows[row - 1].group)) {
      origin = row === frame.firstRow ? rows.findIndex((other) => other.group === group) : row;
      const y = Math.max(frame.y(row), frame.top);
      if (y >= free) drawGroup(frame, group, y, palette);
      if (y >= free) free = y + 16;
    }
    const y = frame.y(row + 0.5);
    context.fillStyle = palette.ink;
    if (row === marked && y > frame.top) context.fillRect(gutter - 5, frame.y(row) + frame.margin, 2, frame.rowHeight - 2 * frame.margin);
    if ((row - origin) % step || y < frame.top || y > frame.bottom - 5) continue;
    const text = `${first}${last > first && step === 1 ? `–${last}` : ""}${thread ? `.${thread}` : ""}`;
    context.textAlign = "right";
    context.fillStyle = palette.muted;
    context.fillText(last > first && step === 1 ? text : `rank ${text}`, gutter - 8, y, gutter - 10);
  }
}

/**
 * @param {Frame} frame
 * @param {string} name
 * @param {number} y
 * @param {Palette} palette
 */
function drawGroup({ context, right }, name, y, palette) {
  context.textAlign = "left";
  context.fillStyle = palette.card;
  context.fillRect(gutter, y, context.measureText(name).width + 10, 15);
  context.fillStyle = palette.ink;
  context.fillText(name, gutter + 4, y + 8);
  context.fillStyle = palette.muted;
  context.fillRect(0, Math.round(y), right, 1);
}

const [mostNames, padding] = [4, 6];

/** @param {number[]} channels */
const rgb = (channels) => `rgb(${channels.join(" ")})`;

/**
 * Names the functions of a span. Where there are several, it gives as many as fit whole with their shares.
 * @param {Frame} frame
 * @param {Side["samples"]} samples
 * @param {number} row
 * @param {number[]} span
 */
function functionsName(frame, samples, row, span) {
  const { functions } = samples.within(row, span);
  if (functions.length < 2) return functions[0]?.name ?? "";
  const room = frame.nearX(span[1]) - Math.max(frame.x(span[0]), gutter) - 2 * padding;
  for (let shown = mostNames; shown > 0; shown--) {
    const text = functions.slice(0, shown).map(({ name, share }) => `${name} ${Math.round(100 * share)}%`).join(", ");
    if (frame.context.measureText(text).width <= room) return text;
  }
  return `${functions.length} functions`;
}

/**
 * Divides a gap between calls into its computing and the stretches that fill most of their time, and names each.
 * @param {Frame} frame
 * @param {Side} side
 * @param {number} row
 * @param {number[]} gap
 */
function namesInGap(frame, { samples, stretches }, row, [from, to]) {
  /** @type {{name: () => string, from: number, to: number, kind: number}[]} */
  const names = [];
  /** @type {(span: number[]) => void} */
  const compute = (span) => {
    names.push({ name: () => functionsName(frame, samples, row, span), from: span[0], to: span[1], kind: computing });
  };
  stretches?.eachPiece(row, from, to, (i, start, end) => {
    if (stretches.density[i] < 0.75) return;
    const kind = stretches.kind[i];
    compute([from, start]);
    names.push({ name: () => [kinds[kind], stretches.stack(i)[0]?.name].filter(Boolean).join(" in "), from: start, to: end, kind });
    from = Math.max(from, end);
  });
  compute([from, to]);
  return names;
}

/**
 * Marks calls too short to fill a pixel, and names the calls and what was sampled between them, where there is room.
 * @param {Frame} frame
 * @param {Side} side
 * @param {Calls} calls
 * @param {Palette} palette
 * @param {Apart} apart
 */
export function drawNames(frame, side, calls, palette, apart) {
  const { context } = frame;
  const height = frame.rowHeight - 2 * frame.margin;
  context.textAlign = "left";
  for (let row = frame.firstRow; row < frame.endRow && height >= 3; row++) {
    const [low, high] = calls.within(row, frame.from, frame.to);
    const top = Math.round(frame.y(row) + frame.margin);
    /** @type {(text: string, from: number, to: number, kind: number) => void} */
    const write = (text, from, to, kind) => {
      const x = Math.max(frame.x(from), gutter) + padding;
      const shown = frame.fit(text, frame.nearX(to) - x - padding);
      context.fillStyle = rgb(palette.kinds[kind]);
      if (shown && (patterns[kind] || side.stretches || apart.functions)) context.fillRect(x - 3, top + height / 2 - 7, context.measureText(shown).width + 6, 14);
      context.fillStyle = palette.texts[kind];
      context.fillText(shown, x, top + height / 2);
    };
    /** @type {(from: number, to: number) => boolean} */
    const roomy = (from, to) => height >= 13 && frame.nearX(to) - frame.nearX(from) > 50;
    for (let i = low; i <= high; i++) {
      const [from, to] = [i > low ? calls.reach[i - 1] : frame.from, i < high ? calls.start[i] : frame.to];
      const middle = (Math.max(from, frame.from) + Math.min(to, frame.to)) / 2;
      const gap = roomy(from, to) && calls.gapAt(row, middle);
      for (const part of gap ? namesInGap(frame, side, row, gap) : []) {
        if (roomy(part.from, part.to)) write(part.name(), part.from, part.to, part.kind);
      }
      if (i === high) break;
      if (roomy(calls.start[i], calls.end[i])) {
        // The name goes in the wider of the call's waiting and its work.
        const [start, working, end] = [calls.start[i], apart.waiting ? calls.waitEnd(i) : calls.start[i], calls.end[i]];
        const idle = calls.table.idle[i] > calls.table.length[i] / 2;
        const name = calls.name(i) + (calls.table.form[i] === callForms.polls ? " (polls)" : "");
        if (2 * frame.nearX(working) > frame.nearX(start) + frame.nearX(end)) write(name, start, working, idle ? computing : waiting);
        else write(name, working, end, idle ? computing : calls.kind(i));
      } else if (calls.table.length[i] < frame.pixel && high - low < frame.width / 3) {
        context.fillStyle = rgb(palette.kinds[calls.kind(i)]);
        context.fillRect(Math.floor(frame.x(calls.start[i])), top, 1, Math.round(frame.y(row + 1) - frame.margin) - top);
      }
    }
  }
}
