// Shows the view that the address names, as in #timeline or #flame?function=solve.
import { element } from "waitall/dom.js";

/**
 * A view's module. `mount` fills the root once, when it is first shown, and may return
 * a function that is given the address's parameters each time the view is shown.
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

const tabs = views.map((view) => ({
  ...view,
  link: element("a", { href: `#${view.name}` }, view.title),
  root: element("div", { id: `view-${view.name}`, class: "view", hidden: "" }),
  /** @type {Promise<Show | void> | undefined} */
  mounted: undefined,
}));

async function route() {
  const address = location.hash;
  const [name, query] = address.slice(1).split("?");
  const current = tabs.find((tab) => tab.name === name) ?? tabs[0];
  for (const tab of tabs) {
    tab.root.hidden = tab !== current;
    tab.link.ariaCurrent = tab === current ? "page" : null;
  }
  current.mounted ??= current.load().then((view) => view.mount(current.root));
  const show = await current.mounted;
  if (location.hash !== address) return;
  if (show) show(new URLSearchParams(query));
  document.body.dataset.view = current.name;
}

document.querySelector("nav")?.append(...tabs.map((tab) => tab.link));
document.querySelector("main")?.replaceChildren(...tabs.map((tab) => tab.root));
addEventListener("hashchange", route);
await route();
