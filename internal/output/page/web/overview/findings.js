// The findings, each with its gain, evidence and advice, and links to its code and its moment.
import { element, link } from "waitall/dom.js";
import { duration } from "waitall/format.js";
import { card, note } from "waitall/profile/cells.js";
import { comparing, functions, metricsOf, profiles, sideTitles } from "waitall/profile/model.js";
import { splitName } from "waitall/profile/names.js";

/** @import {Finding} from "waitall/types/profile.js" */

/** The metric that shows each kind of finding in the source. For the other kinds it is CPU time. */
const shownBy = Object.entries({
  mpitime: ["polling", "late_receiver", "tiny_messages", "small_collectives", "bandwidth", "costly_calls", "startup", "stopped"],
  sleep: ["sleep"],
  total: ["locks", "input", "output", "funnelled_output"],
  waitcpu: ["quota", "busy_host", "binding", "oversubscribed"],
  ompdelay: ["idle_threads", "uneven_region"],
});

/** @param {Finding} finding */
const isStop = ({ kind }) => kind === "stopped";

/**
 * @param {Finding} finding
 * @param {number} side
 */
function codeLink({ subject, kind }, side) {
  const func = functions.get(subject);
  if (!func) return "";
  const wanted = shownBy.find(([, kinds]) => kinds.includes(kind))?.[0] ?? "totalcpu";
  const metric = metricsOf(func).find(({ keyword }) => keyword === wanted)?.keyword;
  const hasLines = profiles[side].sources.some((source) => source.functions[func.places[side] ?? -1]);
  const made = link("flame", { function: subject, metric, show: "source" }, `${hasLines ? "Source" : "Callers"} of ${splitName(subject)[1]}`);
  made.title = subject;
  return made;
}

/**
 * The span has room before the moment, for what led to it.
 * @param {Finding} finding
 * @param {number} side
 */
function momentLink(finding, side) {
  const which = { side: side > 0 && side + 1 };
  if (!finding.moment) return isStop(finding) && !profiles[side].noFindings ? link("timeline", which, "Timeline") : "";
  const { rank, start, end } = finding.moment;
  const [from, to, at] = [Math.max(start - 2 * (end - start), 0), end + (end - start), (start + end) / 2].map((time) => Math.round(time) / 1e9);
  return link("timeline", { rank, from, to, at, ...which }, `A typical moment, on rank ${rank}`);
}

/**
 * @param {Finding} finding
 * @param {number} side
 */
const explanation = (finding, side) => [
  element("ul", { class: "overview-evidence" }, ...finding.evidence.map((sentence) => element("li", {}, sentence))),
  finding.advice && element("p", {}, element("strong", {}, "Advice: "), finding.advice),
  element("p", { class: "overview-links" }, codeLink(finding, side), momentLink(finding, side), element("code", {}, finding.command)),
];

/** Returns a card for each job that hung or died. */
export const stopCards = () => profiles.flatMap(({ findings }, side) => findings.filter(isStop).map((finding) =>
  element("section", { class: "card overview-stop" },
    element("h2", {}, `${comparing ? `${sideTitles[side]}: ` : ""}${finding.text}.`), ...explanation(finding, side))));

/**
 * @param {number} side
 * @param {string} title
 */
export function findingsCard(side, title) {
  const { findings, noFindings } = profiles[side];
  if (noFindings) return card(title, note(`None were sought, since ${noFindings}.`));
  const items = findings.filter((finding) => !isStop(finding)).map((finding) => {
    const { gain, atMost, text } = finding;
    const saved = gain > 0 ? element("p", { class: "overview-gain", "data-value": `${gain}` }, `Saves ${atMost ? "at most" : "about"} `, element("strong", {}, duration(gain))) : "";
    return element("li", {}, saved, element("h3", {}, `${text}.`), ...explanation(finding, side));
  });
  if (items.length > 0) return card(title, element("ol", { class: "overview-findings" }, ...items));
  return card(title, note(findings.length > 0 ? "None, other than that the job did not finish." : "None."));
}
