// The warnings that stand above every view, since no view can be read rightly without them.
import { element } from "waitall/dom.js";
import { warningList } from "waitall/profile/cells.js";
import { isCutShort, profiles } from "waitall/profile/model.js";

export function alerts() {
  const unlike = profiles.flatMap((p) => p.unlike).map((text) => text[0].toUpperCase() + text.slice(1));
  const uncounted = profiles.some(isCutShort) ? ["Totals of time in MPI leave out any call that never returned; the timeline draws it"] : [];
  const texts = [...new Set(profiles.flatMap((p) => p.losses)), ...uncounted, ...unlike];
  return texts.length > 0 ? element("div", { id: "alerts" }, warningList(texts)) : "";
}
