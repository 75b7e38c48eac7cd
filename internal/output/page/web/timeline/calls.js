// The calls and messages of a detailed timeline. internal/output/page/timeline/detail.go describes the columns.
import { after, unpack } from "waitall/timeline/unpack.js";

/** @import {Table} from "waitall/timeline/unpack.js" */
/** @import {Detail} from "waitall/types/timeline.js" */

export const callForms = { whole: 0, polls: 1, neverReturned: 2, unrecorded: 3 };
export const messageForms = { paired: 0, inner: 1, loose: 2 };

/**
 * Returns a frame and its callers, innermost first.
 * @param {Pick<Detail, "texts" | "frames">} stacks
 * @param {number} innermost
 */
export function stackOf({ texts, frames }, innermost) {
  const stack = [];
  for (let at = innermost; at >= 0; at = frames[at][0]) stack.push({ name: texts[frames[at][1]], line: texts[frames[at][2]] });
  return stack;
}

/**
 * Visits the parts of a span that no call fills. A run of polls leaves room between them.
 * @param {Calls | undefined} calls
 * @param {number} row
 * @param {number} from
 * @param {number} to
 * @param {(from: number, to: number) => void} visit
 */
export function eachGap(calls, row, from, to, visit) {
  const [low, high] = calls?.within(row, from, to) ?? [0, 0];
  for (let i = low; calls && i < high; i++) {
    if (calls.table.idle[i]) continue;
    if (calls.start[i] > from) visit(from, calls.start[i]);
    from = Math.max(from, calls.end[i]);
  }
  if (from < to) visit(from, to);
}

export class Calls {
  /**
   * @param {Detail} detail
   * @param {number} drawn how many of the calls are selected; the rest are only their partners
   * @param {Table[]} tables
   */
  constructor(detail, drawn, [calls, messages, recorded]) {
    this.drawn = drawn;
    this.table = calls;
    this.messages = messages;
    this.recorded = recorded;
    this.texts = detail.texts ?? [];
    this.frames = detail.frames ?? [];
    this.sites = detail.sites ?? [];
    this.start = calls.start;
    this.row = calls.row;
    this.end = calls.start.map((start, i) => start + calls.length[i]);
    this.waited = calls.sender.map((sender, i) => sender + calls.receiver[i] + calls.collective[i]);
    /** The latest end so far on each row, which ascends even where runs of polls overlap. */
    this.reach = this.end.slice(0, drawn);
    for (let i = 1; i < drawn; i++) {
      if (this.row[i] === this.row[i - 1]) this.reach[i] = Math.max(this.reach[i], this.reach[i - 1]);
    }
    messages.done = messages.done.map((offset, m) => messages.sent[m] + offset);
    messages.received = messages.received.map((offset, m) => messages.posted[m] + offset);
    /** When each message left and arrived, or NaN. */
    this.left = messages.sent.map((call, m) => this.start[call] + messages.left[m]);
    this.arrived = messages.received.map((call, m) =>
      messages.form[m] === messageForms.inner ? this.start[call] + messages.arrived[m] : this.end[call]);
  }

  /**
   * @param {Detail} detail
   * @param {number} drawn
   */
  static async load(detail, drawn) {
    return new Calls(detail, drawn, await Promise.all([detail.calls, detail.messages, detail.recorded].map(unpack)));
  }

  /**
   * Returns the first of a row's calls that touch a span, and the index after the last.
   * @param {number} row
   */
  within(row, from = -Infinity, to = Infinity) {
    const [low, high] = [row - 1, row].map((bound) => after(this.row, bound, 0, this.drawn));
    return [after(this.reach, from - 1, low, high), after(this.start, to, low, high)];
  }

  /**
   * Returns the call on a row that is nearest to a moment and within reach of it, or -1.
   * @param {number} row
   * @param {number} time
   */
  nearest(row, time, reach = Infinity) {
    const [low, high] = this.within(row);
    const next = after(this.start, time, low, high);
    if (next === high && next > low && this.neverReturned(next - 1)) return next - 1;
    const since = next > low ? time - this.end[next - 1] : Infinity;
    const until = next < high ? this.start[next] - time : Infinity;
    if (low === high || Math.min(since, until) > reach) return -1;
    return since <= until ? next - 1 : next;
  }

  /**
   * Returns the start of a row's first call from a moment on.
   * @param {number} row
   * @param {number} time
   */
  nextStart(row, time) {
    const [low, high] = this.within(row);
    const next = after(this.start, time - 1, low, high);
    return next < high ? this.start[next] : Infinity;
  }

  /** @param {number} call */
  neverReturned(call) {
    return this.table.form[call] === callForms.neverReturned;
  }

  /** @param {number} call */
  name(call) {
    return this.texts[this.sites[this.table.site[call]][0]] || "An unrecorded call";
  }

  /** @param {number} call */
  kind(call) {
    return this.sites[this.table.site[call]][1];
  }

  /** @param {number} call */
  waitEnd(call) {
    return this.start[call] + this.waited[call] + this.table.stretch[call];
  }

  /**
   * Returns the call that one waited for, or -1.
   * @param {number} call
   */
  cause(call) {
    return this.table.cause[call] ? call + this.table.cause[call] : -1;
  }

  /**
   * Returns a call's frames, innermost first.
   * @param {number} call
   */
  stack(call) {
    return stackOf(this, this.sites[this.table.site[call]][2]);
  }

  /**
   * Returns the messages of which a call completed a half, those that it only started, and those inside it.
   * @param {number} call
   */
  messagesOf(call) {
    /** @type {Record<"completed" | "started" | "inner" | "loose", number[]>} */
    const found = { completed: [], started: [], inner: [], loose: [] };
    const { sent, done, posted, received, form } = this.messages;
    for (let m = 0; m < sent.length; m++) {
      const completed = done[m] === call || received[m] === call;
      if (!completed && sent[m] !== call && posted[m] !== call) continue;
      if (form[m] === messageForms.inner) found.inner.push(m);
      else if (form[m] === messageForms.loose) found.loose.push(m);
      else (completed ? found.completed : found.started).push(m);
    }
    return found;
  }

  /**
   * Returns the span outside MPI around a moment, or nothing if the thread was not being recorded.
   * @param {number} row
   * @param {number} time
   */
  gapAt(row, time) {
    const { row: rows, start, length } = this.recorded;
    const first = after(rows, row - 1);
    const span = after(start, time, first, after(rows, row)) - 1;
    if (span < first || time > start[span] + length[span]) return undefined;
    const [low, high] = this.within(row);
    const next = after(this.start, time, low, high);
    return [
      Math.max(start[span], next > low ? this.reach[next - 1] : -Infinity),
      Math.min(start[span] + length[span], next < high ? this.start[next] : Infinity),
    ];
  }
}
