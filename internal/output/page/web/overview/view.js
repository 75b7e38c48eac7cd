// The view that the page opens on: what was run, what to fix, and the function list.
import { element } from "waitall/dom.js";
import { breakdownCards } from "waitall/overview/breakdown.js";
import { functionList } from "waitall/overview/list.js";
import { efficiencyCard, findingsCard, runCard } from "waitall/overview/summary.js";
import { comparing, profiles, sideTitles } from "waitall/profile/model.js";

/** @param {HTMLElement} root */
export function mount(root) {
  const unlike = profiles.flatMap((p) => p.unlike).map((text) => text[0].toUpperCase() + text.slice(1));
  const remarks = [...unlike, ...new Set(profiles.flatMap((p) => p.warnings))];
  const { narrowing } = profiles[0];
  if (narrowing) remarks.unshift(`This page shows part of the run ${narrowing}. Findings cover all of it, and efficiency follows only the span of time.`);
  const items = remarks.map((text) => element("li", {}, text));
  if (items.length > 0) root.append(element("ul", { id: "overview-warnings", class: "profile-warning", "aria-label": "Warnings" }, ...items));

  if (!comparing) {
    const [profile] = profiles;
    root.append(
      element("div", { class: "overview-top" }, findingsCard(profile, "Findings"), efficiencyCard(), runCard(profile, "Run")),
      ...breakdownCards(),
      functionList(),
    );
    return;
  }
  root.append(
    element("div", { class: "overview-top compared" }, ...profiles.map((p, side) => runCard(p, sideTitles[side])), efficiencyCard()),
    ...breakdownCards(),
    element("div", { class: "columns" }, ...profiles.map((p, side) => findingsCard(p, `Findings of the ${sideTitles[side].toLowerCase()} run`))),
    functionList(),
  );
}
