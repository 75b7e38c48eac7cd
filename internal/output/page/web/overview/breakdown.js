// The card that says where the threads' time went, in the timeline's colours and patterns.
import { element, link } from "waitall/dom.js";
import { count, duration, portion } from "waitall/format.js";
import { card, note } from "waitall/profile/cells.js";
import { comparing, isCutShort, metrics, profiles, sideTitles } from "waitall/profile/model.js";
import { blocked, collective, computing, descheduled, kindLook, kinds, otherMPI, waiting, waitingInOpenMP } from "waitall/timeline/kinds.js";

/** @import {Profile} from "waitall/types/profile.js" */

/** Each part's name in -breakdown, its title, the kind that it looks like, and the metric that leads to its code. */
const parts = [
  { key: "startup", title: "Start-up", kind: otherMPI },
  { key: "compute", title: kinds[computing], kind: computing, metric: "totalcpu" },
  { key: "outside", title: "Outside MPI", kind: computing, metric: "totalcpu" },
  { key: "sleep", title: kinds[blocked], kind: blocked, metric: "sleep" },
  { key: "waitcpu", title: kinds[descheduled], kind: descheduled, metric: "waitcpu" },
  { key: "ompwait", title: kinds[waitingInOpenMP], kind: waitingInOpenMP, metric: "ompwait" },
  { key: "mpiwait", title: "MPI wait", kind: waiting, metric: "mpiwait" },
  { key: "mpiwork", title: "MPI work", kind: collective, metric: "mpiwork" },
];

/** @param {Profile} profile */
const totalOf = ({ breakdown }) => Object.values(breakdown).reduce((sum, time) => sum + time, 0);

/**
 * Compared runs share a scale.
 * @param {Profile} profile
 * @param {number} side
 */
function sideParts(profile, side) {
  const { breakdown, threads } = profile;
  const [total, name] = [totalOf(profile), comparing ? `${sideTitles[side]}: ` : ""];
  if (!total) return [note(`${name}not known.`)];
  const present = parts.filter(({ key }) => breakdown[key]);
  const bar = element("div", { class: "overview-parts", "aria-hidden": "true" }, ...present.map(({ key, title, kind }) => {
    const piece = element("span", { ...kindLook(kind), title });
    piece.style.flex = `${breakdown[key]} 0 0`;
    return piece;
  }));
  bar.style.width = `${(100 * total) / Math.max(...profiles.map(totalOf))}%`;
  const items = present.map(({ key, title, kind, metric }) =>
    element("li", { "data-key": key, "data-value": `${breakdown[key]}` },
      element("i", kindLook(kind, "timeline-key")), metrics.some((m) => m.keyword === metric) ? link("flame", { metric }, title) : title,
      element("strong", {}, duration(breakdown[key])), element("small", {}, portion(breakdown[key] / total))));
  return [note(`${name}${duration(total)} in ${count(threads)} thread${threads === 1 ? "" : "s"}`), bar, element("ul", { class: "overview-legend" }, ...items)];
}

/** Returns the card, or none if no run has a breakdown. */
export function breakdownCards() {
  if (!profiles.some(totalOf)) return [];
  const cut = profiles.some(isCutShort) ? note("A call that never returned does not count.") : "";
  const caveat = profiles[0].narrowing ? note("This follows the selections of ranks, threads and time, and no filter.") : "";
  return [card("Where the time went", ...profiles.flatMap(sideParts), cut, caveat)];
}
