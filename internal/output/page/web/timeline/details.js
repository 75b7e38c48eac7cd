// Describes the selected call, message or time between calls.
import { element, link } from "waitall/dom.js";
import { bytes, count, duration, portion } from "waitall/format.js";
import { computingBehind, computingTitle, evidence, leastShare, sampledLines } from "waitall/timeline/between.js";
import { callForms, messageForms } from "waitall/timeline/calls.js";
import { computing, sampledKinds } from "waitall/timeline/kinds.js";
import { fractions } from "waitall/timeline/shares.js";
import { rowName, seconds } from "waitall/timeline/side.js";

/** @import {Calls} from "waitall/timeline/calls.js" */
/** @import {Between, Selection} from "waitall/timeline/marks.js" */
/** @import {Side} from "waitall/timeline/side.js" */

/**
 * What details are made from. `go` selects something, and brings the things given into view.
 * @typedef {{side: Side, calls: Calls, go: (selection: Selection, show: Selection[]) => void}} Source
 */

const mostListed = 200;

/** @param {number} time */
const moment = (time) => `${seconds(time)} s`;

/**
 * @param {string} title
 * @param {number} value
 * @param {(value: number) => string} word
 */
function fact(title, value, word) {
  const cell = Number.isNaN(value) ? element("td", { class: "number" }, "not recorded") : numberCell(value, word);
  return element("tr", {}, element("th", { scope: "row" }, title), cell);
}

/**
 * @param {number} value
 * @param {(value: number) => string} word
 */
const numberCell = (value, word = String) => element("td", { class: "number", "data-value": String(value) }, word(value));

/**
 * @param {string} text
 * @param {string} className
 * @param {() => void} act
 */
export function button(text, className, act) {
  const made = element("button", { type: "button", class: className }, text);
  made.addEventListener("click", act);
  return made;
}

/**
 * @param {string} name
 * @param {string} remark
 */
const functionItem = (name, remark) => element("li", { title: name }, link("flame", { function: name }, name), element("span", {}, remark));

/**
 * Returns the ranks that a message went from and to.
 * @param {Side} side
 * @param {Calls} calls
 * @param {number} message
 */
function ranksOf(side, { messages, row }, message) {
  return [messages.sent[message], messages.posted[message]].map((call) => (call < 0 ? messages.peer[message] : side.allRows[row[call]].first));
}

/**
 * Words a call or a message in a few lines.
 * @param {Side} side
 * @param {Exclude<Selection, Between>} selection
 */
export function summary(side, selection) {
  const { calls } = side;
  if (!calls) return [];
  if ("message" in selection) {
    const { message } = selection;
    const [from, to] = ranksOf(side, calls, message);
    const inner = calls.messages.form[message] === messageForms.inner;
    const size = bytes(calls.messages.bytes[message]);
    return [inner ? `Message inside ${calls.name(calls.messages.sent[message])}` : "Message", `rank ${from} to rank ${to} · ${size}${inner ? "" : ` · tag ${calls.messages.tag[message]}`}`];
  }
  const { call } = selection;
  const waited = calls.waited[call] ? `, of which ${duration(calls.waited[call])} waiting` : "";
  const caller = calls.stack(call)[1];
  const length = calls.neverReturned(call) ? "never returned" : duration(calls.table.length[call]) + waited;
  return [calls.name(call), `${rowName(side.allRows[calls.row[call]])} · ${length}`, ...(caller ? [`Called by ${caller.name}`] : [])];
}

/**
 * @param {Source} source
 * @param {string} title in which N stands for the number of messages
 * @param {string} role
 * @param {number[]} messages
 */
function messageList({ side, calls, go }, title, role, messages) {
  if (!messages.length) return [];
  const rows = messages.toSorted((a, b) => calls.left[a] - calls.left[b]).slice(0, mostListed).map((message) => {
    const [from, to] = ranksOf(side, calls, message);
    return element("tr", {}, numberCell(from), numberCell(to),
      role === "inner" ? element("td") : numberCell(calls.messages.tag[message]), numberCell(calls.messages.bytes[message], bytes),
      element("td", {}, button("Show", "timeline-link", () => go({ message }, []))));
  });
  const titles = ["From", "To", role === "inner" ? "" : "Tag", "Size", ""].map((text) => element("th", { class: "number" }, text));
  return [
    element("h3", {}, title.replace("N", `${count(messages.length)} message${messages.length === 1 ? "" : "s"}`)),
    element("div", { class: "timeline-list" },
      element("table", { class: `timeline-${role}` }, element("thead", {}, element("tr", {}, ...titles)), element("tbody", {}, ...rows))),
    messages.length > mostListed ? element("p", { class: "note" }, `These are the first ${mostListed} to be sent.`) : "",
  ];
}

/**
 * @param {number} length to the end of the job
 * @param {number} [hung] for how long the rank is known to have lived
 */
const hangFacts = (length, hung) => [
  hung ? fact("Hung for at least", hung, duration) : fact("Hung for", NaN, duration),
  length ? fact("Until the job's end", length, duration) : "",
];

/** @type {Record<number, string>} */
const formNotes = {
  [callForms.polls]: "A run of polls that found nothing.",
  [callForms.neverReturned]: "This call never returned. It is drawn to the end of its job.",
  [callForms.unrecorded]: "This happened outside any recorded call.",
};

/**
 * @param {Source} source
 * @param {number} call
 */
function callDetails(source, call) {
  const { side, calls, go } = source;
  const { table } = calls;
  const cause = calls.cause(call);
  const behind = computingBehind(calls, call);
  const { hung } = side.allRows[calls.row[call]];
  const messages = calls.messagesOf(call);
  const waits = Object.entries({ "for a late sender": table.sender[call], "for a late receiver": table.receiver[call], "in a collective": table.collective[call] });
  const notes = [formNotes[table.form[call]], call >= calls.drawn && "This call is outside the selection, so it is not drawn and its messages may be incomplete."];
  return [
    element("h2", {}, calls.name(call)),
    element("p", { class: "note timeline-place" }, rowName(side.allRows[calls.row[call]])),
    table.file[call] ? element("p", { class: "timeline-file" }, "File ", element("code", {}, calls.texts[table.file[call] - 1])) : "",
    ...notes.flatMap((text) => (text ? element("p", { class: "note" }, text) : [])),
    element("table", { class: "timeline-facts" },
      fact("Start", calls.start[call], moment),
      ...(calls.neverReturned(call) ? hangFacts(table.length[call], hung) : [fact("Duration", table.length[call], duration)]),
      table.target[call] ? fact("Target rank", table.target[call] - 1, String) : "",
      table.idle[call] ? fact("Inside MPI", table.length[call] - table.idle[call], duration) : "",
      table.form[call] >= callForms.neverReturned ? "" : fact("Waiting", calls.waited[call], duration),
      ...waits.flatMap(([title, length]) => (length ? fact(`… ${title}`, length, duration) : []))),
    cause < 0 ? "" : button(`Waited for ${calls.name(cause)} on ${rowName(side.allRows[calls.row[cause]])} →`, "timeline-cause", () => go({ call: cause }, [{ call }, { call: cause }])),
    behind ? button(`The computing behind it, on ${rowName(side.rows[behind.row])} →`, "timeline-behind", () => go(behind, [{ call }, behind])) : "",
    ...messageList(source, "Completed N", "completed", messages.completed),
    ...messageList(source, "Started N", "started", messages.started),
    ...messageList(source, "N inside", "inner", messages.inner),
    ...messageList(source, "N with no partner", "loose", messages.loose),
    element("h3", {}, "Stack"),
    element("ol", { class: "timeline-stack" }, ...calls.stack(call).map(({ name, line }) => functionItem(name, line))),
  ];
}

/**
 * @param {Source} source
 * @param {number} message
 */
function messageDetails({ side, calls, go }, message) {
  const { form, tag, bytes: size, sent, done, posted, received } = calls.messages;
  const [from, to] = ranksOf(side, calls, message);
  const inner = form[message] === messageForms.inner;
  const ends = Object.entries({
    "Sent by": sent[message],
    "Send completed by": done[message] === sent[message] ? -1 : done[message],
    "Posted by": posted[message] === received[message] ? -1 : posted[message],
    "Received by": received[message],
  });
  return [
    element("h2", {}, summary(side, { message })[0]),
    element("table", { class: "timeline-facts" },
      fact("From rank", from, String), fact("To rank", to, String), inner ? "" : fact("Tag", tag[message], String),
      fact("Size", size[message], bytes), fact("Sent", calls.left[message], moment), fact("Received", calls.arrived[message], moment),
      fact("From send to receipt", calls.arrived[message] - calls.left[message], duration)),
    ...ends.flatMap(([title, call]) => (call < 0 ? [] : [
      element("h3", {}, title),
      button(`${calls.name(call)} on ${rowName(side.allRows[calls.row[call]])} →`, "timeline-end", () => go({ call }, [{ message }, { call }])),
      element("p", { class: "note timeline-caller" }, Object.values(calls.stack(call)[1] ?? {}).join("  ")),
    ])),
  ];
}

/**
 * @param {Side} side
 * @param {Between} between
 */
function betweenDetails(side, { row, span }) {
  const [from, to] = span;
  const shares = fractions(side, from, to, row, row + 1);
  const outside = sampledKinds.reduce((sum, kind) => sum + shares[kind], shares[computing]);
  const { functions, count: samples } = side.samples.within(row, span);
  return [
    element("h2", {}, shares[computing] >= outside / 2 ? computingTitle(side) : "Between calls"),
    element("p", { class: "note timeline-place" }, rowName(side.rows[row])),
    element("table", { class: "timeline-facts" },
      fact("Start", from, moment), fact("Duration", to - from, duration),
      1 - shares[computing] >= leastShare ? fact("Computing", Math.round(shares[computing] * (to - from)), duration) : ""),
    element("h3", {}, evidence(samples)),
    element("ol", { class: "timeline-stack" }, ...functions.slice(0, mostListed).map(({ name, share }) => functionItem(name, portion(share)))),
    ...sampledLines(side, row, span, shares).map((line) => element("p", { class: "note" }, line)),
  ];
}

/**
 * @param {Source} source
 * @param {Selection} selection
 */
export function details(source, selection) {
  if ("span" in selection) return betweenDetails(source.side, selection);
  return "call" in selection ? callDetails(source, selection.call) : messageDetails(source, selection.message);
}
