// Words the time between calls, and finds the part of it that a wait was for.
import { count, portion } from "waitall/format.js";
import { eachGap } from "waitall/timeline/calls.js";
import { kinds, sampledKinds } from "waitall/timeline/kinds.js";

/** @import {Calls} from "waitall/timeline/calls.js" */
/** @import {Between} from "waitall/timeline/marks.js" */
/** @import {Side} from "waitall/timeline/side.js" */

const mostStacks = 3;
const mostFrames = 8;
export const leastShare = 0.005;

/** @param {Side} side */
export const computingTitle = (side) => (side.filtered ? "Computing, or filtered out" : "Computing");

/** @param {number} samples */
export const evidence = (samples) => (samples ? `By ${count(samples)} clock sample${samples === 1 ? "" : "s"}` : "No sample fell here");

/**
 * Words each sampled kind's share of a span, and under it its largest stacks.
 * @param {Side} side
 * @param {number} row
 * @param {number[]} span
 * @param {number[]} shares by kind
 */
export function sampledLines({ stretches }, row, [from, to], shares) {
  if (!stretches) return [];
  const parts = stretches.parts(row, from, to);
  return sampledKinds.filter((kind) => shares[kind] >= leastShare).flatMap((kind) => [
    `${kinds[kind]} ${portion(shares[kind])}`,
    ...parts.filter(({ stretch }) => stretches.kind[stretch] === kind).slice(0, mostStacks).map(({ stretch }) => {
      const frames = stretches.stack(stretch).map(({ name, line }) => (line ? `${name} (${line})` : name));
      if (frames.length > mostFrames) frames.splice(mostFrames, Infinity, "…");
      return `in ${frames.join(" ← ") || "stacks too small to keep"}`;
    }),
  ]);
}

/**
 * Returns the computing that kept a call waiting: what the late thread did from the stretch that it was in when the
 * wait began, up to its late call. If it spent more of the wait waiting itself, the cause is that of its longest wait.
 * @param {Calls} calls
 * @param {number} call
 * @returns {Between | undefined}
 */
export function computingBehind(calls, call) {
  for (const seen = new Set(); !seen.has(call); ) {
    seen.add(call);
    const late = calls.cause(call);
    if (late < 0 || late >= calls.drawn) break;
    const [row, from, to] = [calls.row[late], calls.start[call], calls.start[late]];
    let [outside, waited, longest] = [0, 0, 0];
    eachGap(calls, row, from, to, (start, end) => (outside += end - start));
    for (let [i] = calls.within(row, from, to); i < late; i++) {
      const overlap = Math.max(calls.waitEnd(i) - Math.max(calls.start[i], from), 0);
      waited += overlap;
      if (overlap > longest) [longest, call] = [overlap, i];
    }
    if (waited <= outside) return outside ? { row, span: [Math.min(calls.gapAt(row, from)?.[0] ?? from, from), to] } : undefined;
  }
  return undefined;
}
