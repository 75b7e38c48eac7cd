// Words what the pointer is on.
import { duration, portion } from "waitall/format.js";
import { computingTitle, evidence, leastShare, sampledLines } from "waitall/timeline/between.js";
import { summary } from "waitall/timeline/details.js";
import { gutter } from "waitall/timeline/frame.js";
import { computing, kinds, sampledKinds } from "waitall/timeline/kinds.js";
import { fractions } from "waitall/timeline/shares.js";
import { rowName } from "waitall/timeline/side.js";

/** @import {Panel} from "waitall/timeline/panel.js" */

const mostFunctions = 6;

/**
 * @param {Panel} panel
 * @param {number} x
 * @param {number} y
 */
export function describe(panel, x, y) {
  const { frame, side } = panel;
  const picked = panel.pick(x, y);
  const [row, time] = [Math.floor(frame.rowAt(y)), frame.timeAt(x)];
  if (picked && !("span" in picked)) return summary(side, picked);
  if (x < gutter || y < frame.top || !side.rows[row]) return [];
  const span = [time - frame.pixel / 2, time + frame.pixel / 2];
  const shares = fractions(side, span[0], span[1], row, row + 1);
  const [name, sampled] = [rowName(side.rows[row]), sampledLines(side, row, span, shares)];
  if (!side.calls) {
    return [name, ...shares.flatMap((share, kind) => (share && !sampledKinds.includes(kind) ? `${kinds[kind]} ${portion(share)}` : [])), ...sampled];
  }
  if (!picked) return ["Not recorded", name];
  const gap = picked.span;
  const [first, end] = side.calls.within(row);
  const place = first < end ? `${name} · ${duration(gap[1] - gap[0])} between calls` : name;
  if (sampled.length && shares[computing] < leastShare) return [...sampled, place];
  const { functions, count } = side.samples.within(row, gap);
  return [
    computingTitle(side) + (sampled.length ? ` ${portion(shares[computing])}` : ""),
    place,
    evidence(count),
    ...functions.slice(0, mostFunctions).map((f) => `${portion(f.share)} in ${f.name}`),
    ...(functions.length > mostFunctions ? [`and ${functions.length - mostFunctions} more; click for all`] : []),
    ...sampled,
  ];
}
