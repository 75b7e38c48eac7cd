// The warnings that stand above every view, since no view can be read rightly without them.
import { element } from "waitall/dom.js";
import { warningList } from "waitall/profile/cells.js";
import { profiles } from "waitall/profile/model.js";

export function alerts() {
  const unlike = profiles.flatMap((p) => p.unlike).map((text) => text[0].toUpperCase() + text.slice(1));
  const texts = [...new Set(profiles.flatMap((p) => p.losses)), ...unlike];
  return texts.length > 0 ? element("div", { id: "alerts" }, warningList(texts)) : "";
}
