// Words what the pointer is on.
import { duration, percent } from "waitall/format.js";
import { summary } from "waitall/timeline/details.js";
import { gutter } from "waitall/timeline/frame.js";
import { computing, kinds, sampledKinds } from "waitall/timeline/kinds.js";
import { fractions } from "waitall/timeline/shares.js";
import { rowName } from "waitall/timeline/side.js";

/** @import {Panel} from "waitall/timeline/panel.js" */
/** @import {Side} from "waitall/timeline/side.js" */

const mostStacks = 3;
const mostFrames = 8;
const leastShare = 0.005;

/**
 * Words each sampled kind's share of a span, and under it its largest stacks.
 * @param {Side} side
 * @param {number} row
 * @param {number[]} span
 * @param {number[]} shares by kind
 */
function sampledLines({ stretches }, row, [from, to], shares) {
  if (!stretches) return [];
  const parts = stretches.parts(row, from, to);
  return sampledKinds.filter((kind) => shares[kind] >= leastShare).flatMap((kind) => [
    `${kinds[kind]} ${percent(shares[kind])}`,
    ...parts.filter(({ stretch }) => stretches.kind[stretch] === kind).slice(0, mostStacks).map(({ stretch }) => {
      const frames = stretches.stack(stretch).map(({ name, line }) => (line ? `${name} (${line})` : name));
      if (frames.length > mostFrames) frames.splice(mostFrames, Infinity, "…");
      return `in ${frames.join(" ← ") || "stacks too small to keep"}`;
    }),
  ]);
}

/**
 * @param {Panel} panel
 * @param {number} x
 * @param {number} y
 */
export function describe(panel, x, y) {
  const { frame, side } = panel;
  const picked = panel.pick(x, y);
  const [row, time] = [Math.floor(frame.rowAt(y)), frame.timeAt(x)];
  if (picked) return summary(side, picked);
  if (x < gutter || y < frame.top || !side.rows[row]) return [];
  const span = [time - frame.pixel / 2, time + frame.pixel / 2];
  const shares = fractions(side, span[0], span[1], row, row + 1);
  const [name, sampled] = [rowName(side.rows[row]), sampledLines(side, row, span, shares)];
  if (!side.calls) {
    return [name, ...shares.flatMap((share, kind) => (share && !sampledKinds.includes(kind) ? `${kinds[kind]} ${percent(share)}` : [])), ...sampled];
  }
  const gap = side.calls.gapAt(row, time);
  if (!gap) return ["Not recorded", name];
  const [first, end] = side.calls.within(row);
  const place = first < end ? `${name} · ${duration(gap[1] - gap[0])} between calls` : name;
  if (sampled.length && shares[computing] < leastShare) return [...sampled, place];
  const computed = side.calls.sampled(row, time, gap);
  return [
    (side.filtered ? "Computing, or filtered out" : "Computing") + (sampled.length ? ` ${percent(shares[computing])}` : ""),
    place,
    computed ? `Sampled in ${computed}` : "No sample fell here",
    ...sampled,
  ];
}
