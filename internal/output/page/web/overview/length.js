// The run length and, for two runs, its change.
import { element } from "waitall/dom.js";
import { duration, percent } from "waitall/format.js";
import { note } from "waitall/profile/cells.js";
import { comparing, profiles, sideTitles } from "waitall/profile/model.js";

/** @import {Length} from "waitall/types/profile.js" */

/** @param {Length} length */
const figure = ({ nanoseconds }) => element("strong", { "data-value": `${nanoseconds}` }, duration(nanoseconds));

/** @param {Length} length */
function meaning({ lifetime, cut, runs, caveat }) {
  const span = lifetime ? "How long the command ran" : `From MPI_Init ${cut ? "on, without any call that never returned" : "to MPI_Finalize"}`;
  return `${span}${runs > 1 ? `, in the median of ${runs} runs` : ""}${caveat}.`;
}

/** @param {Length[]} lengths */
function change([base, next]) {
  const [from, to] = [base.nanoseconds, next.nanoseconds];
  if (base.cut || next.cut || base.lifetime !== next.lifetime || !from || !to) {
    return ["Run lengths cannot be compared: ", figure(base), " and ", figure(next), ` are ${base.cut || next.cut ? "not both of whole runs" : "not measured alike"}`];
  }
  if (from === to) return ["Run length stayed at ", figure(base)];
  const by = `: ${to > from ? "+" : "-"}${percent(Math.abs(to - from) / from)}${to < from ? `, a speed-up of ${(from / to).toFixed(2)}` : ""}`;
  return [`Run length ${to < from ? "fell" : "grew"} from `, figure(base), " to ", figure(next), by];
}

export function lengthCard() {
  const lengths = profiles.map((p) => p.length);
  if (!lengths.some((length) => length.nanoseconds)) return "";
  const meanings = lengths.map(meaning);
  const said = new Set(meanings).size === 1 ? meanings[0] : meanings.map((text, side) => `${sideTitles[side]}: ${text}`).join(" ");
  const headline = comparing ? change(lengths) : [lengths[0].cut ? "Run length, as far as it got: " : "Run length ", figure(lengths[0])];
  return element("section", { id: "overview-length", class: "card" }, element("h2", {}, ...headline), note(said));
}
