// The cards that speak of a run as a whole.
import { element } from "waitall/dom.js";
import { card, note } from "waitall/profile/cells.js";
import { comparing, isSimulated, profiles, sideTitles } from "waitall/profile/model.js";

/** @import {Profile} from "waitall/types/profile.js" */

const lesserFacts = ["Directory", "Hosts", "CPU quota", "Peak memory", "Started", "Collector", "Broadcast", "Allreduce"];

/** @param {[string, string][]} facts */
const factList = (facts) =>
  element("dl", { class: "overview-facts" }, ...facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));

/**
 * @param {Profile} profile
 * @param {string} title
 */
export function runCard(profile, title) {
  const { facts, sources } = profile;
  // A simulation ends by the host's clock, which says nothing of the program.
  const lesser = facts.filter(([name]) => lesserFacts.includes(name) || (name === "Ended" && isSimulated(profile)));
  const quoted = sources.filter((source) => Object.keys(source.text).length > 0).map((source) => source.path);
  if (quoted.length > 0) lesser.push(["Source quoted", quoted.join("\n")]);
  return card(
    title,
    factList(facts.filter((fact) => !lesser.includes(fact))),
    element("details", { class: "overview-more" }, element("summary", {}, "More"), factList(lesser)),
  );
}

const efficiencies = [
  ["parallel_efficiency", "Parallel efficiency", "The share of all ranks' time that is spent outside MPI: the product of the next two"],
  ["load_balance", "Load balance", "The mean rank's time outside MPI, over the busiest rank's"],
  ["communication_efficiency", "Communication efficiency", "The share of the run that the busiest rank spends outside MPI"],
  ["serialisation_efficiency", "Serialisation efficiency", "What communication efficiency would be on an ideal network"],
  ["transfer_efficiency", "Transfer efficiency", "The run's length on an ideal network, over its real length"],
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
