// Shows the view that the address names, as in #timeline or #flame?function=solve.
import { follow } from "waitall/address.js";
import { element } from "waitall/dom.js";
import { alerts } from "waitall/profile/alerts.js";

/**
 * A view's module. `mount` fills the root once, when it is first shown, and may return
 * a function that is given the address's parameters each time the view is shown: see address.js.
 * @typedef {(parameters: URLSearchParams) => void} Show
 * @typedef {{mount: (root: HTMLElement) => Show | void | Promise<Show | void>}} View
 */

/** @type {{name: string, title: string, load: () => Promise<View>}[]} */
const views = [
  { name: "overview", title: "Overview", load: () => import("waitall/overview/view.js") },
  { name: "flame", title: "Flame graph", load: () => import("waitall/flame/view.js") },
  { name: "timeline", title: "Timeline", load: () => import("waitall/timeline/view.js") },
  { name: "communication", title: "Communication", load: () => import("waitall/communication/view.js") },
];

const tabs = views.map(({ name, title, load }) => {
  const link = element("a", { href: `#${name}` }, title);
  const root = element("div", { id: `view-${name}`, class: "view", hidden: "" });
  /** @type {Promise<Show | void> | undefined} */
  let mounted;
  function open() {
    for (const tab of tabs) {
      tab.root.hidden = tab.name !== name;
      tab.link.ariaCurrent = tab.name === name ? "page" : null;
    }
    return (mounted ??= load().then((view) => view.mount(root)));
  }
  return { name, link, root, open };
});

document.querySelector("nav")?.append(...tabs.map((tab) => tab.link));
document.querySelector("main")?.replaceChildren(alerts(), ...tabs.map((tab) => tab.root));
await follow(tabs);
