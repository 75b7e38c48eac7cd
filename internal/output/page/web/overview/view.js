// The view that the page opens on: how the run ended, how long it took, what to fix, and the function list.
import { element } from "waitall/dom.js";
import { breakdownCards } from "waitall/overview/breakdown.js";
import { findingsCard, stopCards } from "waitall/overview/findings.js";
import { lengthCard } from "waitall/overview/length.js";
import { functionList } from "waitall/overview/list.js";
import { efficiencyCard, runCard } from "waitall/overview/summary.js";
import { card, note, warningList } from "waitall/profile/cells.js";
import { comparing, metrics, profiles, sideTitles, whyNoMetrics } from "waitall/profile/model.js";

function warnings() {
  const texts = [...new Set(profiles.flatMap((p) => p.warnings))];
  const { narrowing } = profiles[0];
  if (narrowing) texts.unshift(`This page shows part of the run ${narrowing}. Findings, run length and efficiency follow only the span of time.`);
  return texts.length > 0 ? element("div", { id: "overview-warnings" }, warningList(texts)) : "";
}

/** @param {HTMLElement} root */
export function mount(root) {
  root.append(...stopCards(), lengthCard(), warnings(), ...breakdownCards());
  if (comparing) {
    root.append(
      element("div", { class: "columns" }, ...sideTitles.map((title, side) => findingsCard(side, `Findings of the ${title.toLowerCase()} run`))),
      element("div", { class: "overview-top compared" }, ...profiles.map((p, side) => runCard(p, sideTitles[side])), efficiencyCard()),
    );
  } else {
    const beside = element("div", { class: "overview-beside" }, efficiencyCard(), runCard(profiles[0], "Run"));
    root.append(element("div", { class: "overview-top" }, findingsCard(0, "Findings"), beside));
  }
  if (metrics.length === 0) return root.append(card("Functions", note(whyNoMetrics)));
  const list = functionList();
  root.append(list.root);
  return list.show;
}
