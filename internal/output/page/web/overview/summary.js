// The cards that speak of a run as a whole.
import { element } from "waitall/dom.js";
import { duration } from "waitall/format.js";
import { card, note } from "waitall/profile/cells.js";
import { comparing, profiles, sideTitles } from "waitall/profile/model.js";

/** @import {Profile} from "waitall/types/profile.js" */

const lesserFacts = ["Directory", "Hosts", "Started", "Collector", "Broadcast", "Allreduce"];

/** @param {[string, string][]} facts */
const factList = (facts) =>
  element("dl", { class: "overview-facts" }, ...facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));

/**
 * @param {Profile} profile
 * @param {string} title
 */
export function runCard({ facts, sources }, title) {
  const lesser = facts.filter(([name]) => lesserFacts.includes(name));
  const quoted = sources.filter((source) => source.lines.some((line) => line.t)).map((source) => source.path);
  if (quoted.length > 0) lesser.push(["Source quoted", quoted.join("\n")]);
  return card(
    title,
    factList(facts.filter((fact) => !lesser.includes(fact))),
    element("details", { class: "overview-more" }, element("summary", {}, "More"), factList(lesser)),
  );
}

/**
 * @param {Profile} profile
 * @param {string} title
 */
export function findingsCard({ findings, noFindings }, title) {
  if (noFindings) return card(title, note(`None were sought, since ${noFindings}.`));
  if (findings.length === 0) {
    return card(title, note("Found nothing: no delay, overload, polling or stream of tiny messages takes a notable share of the run."));
  }
  const items = findings.map(({ stake, text, evidence, command }) =>
    element(
      "li",
      {},
      element("strong", { "data-value": `${stake}`, title: "Time at stake, summed over ranks" }, duration(stake)),
      element("div", {}, `${text}.`, note(evidence), element("code", {}, command)),
    ),
  );
  return card(title, element("ol", { class: "overview-findings" }, ...items));
}

const efficiencies = [
  ["parallel_efficiency", "Parallel efficiency", "The share of all ranks' time that is spent outside MPI: the product of the next two"],
  ["load_balance", "Load balance", "The mean rank's time outside MPI, over the busiest rank's"],
  ["communication_efficiency", "Communication efficiency", "The share of the run that the busiest rank spends outside MPI"],
  ["openmp_efficiency", "OpenMP efficiency", "The share of OpenMP threads' time that is work, while their ranks are outside MPI"],
  ["hybrid_efficiency", "Hybrid efficiency", "The product of the parallel and the OpenMP efficiency"],
];

/**
 * @param {number | undefined} value
 * @param {string} label
 */
function gauge(value, label) {
  if (value === undefined) return note(`${label}: not known`);
  const fill = element("span");
  fill.style.width = `${100 * value}%`;
  return element(
    "div",
    { class: "overview-gauge" },
    ...(comparing ? [element("small", {}, label)] : []),
    element("div", {}, fill),
    element("strong", { "data-value": `${value}` }, value.toFixed(3)),
  );
}

export function efficiencyCard() {
  if (profiles.every((p) => Object.keys(p.efficiency).length === 0)) {
    return card("Efficiency", note(`Not known, since ${profiles[0].efficiencyNote}.`));
  }
  const figures = efficiencies.filter(([key]) => profiles.some((p) => key in p.efficiency)).map(([key, title, meaning]) =>
    element(
      "div",
      { class: "overview-efficiency", "data-key": key, title: meaning },
      title,
      ...profiles.map((p, side) => gauge(p.efficiency[key], sideTitles[side])),
    ),
  );
  return card("Efficiency, from 0 to 1", ...figures, ...(comparing ? [] : [note(profiles[0].efficiencyNote)]));
}
