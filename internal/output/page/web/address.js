// Keeps the whole view in the address, as in #flame?function=solve, so that reload, Back and a pasted link return to it.
//
// A view calls `keep` after each change, with all of its state. The function that its `mount` returns is given that
// state back, and sets all of it: a key that is absent has its default.

/**
 * A key is left out if its value is undefined, false or "". A list repeats its key, for `getAll`.
 * @typedef {Record<string, string | number | boolean | undefined | string[]>} State
 */

// Browsers refuse over 100 changes of address in 10 s, which one drag would make. So after a burst they are spaced.
const [BURST, PERIOD_MS, SPACING_MS] = [50, 10_000, 250];

/** @type {Map<string, HTMLAnchorElement>} */
const tabLinks = new Map();
/** @type {number[]} When the address last changed. */
let changes = [];
/** The view that may change the address: none while one is being shown. */
let owner = "";
/** The address that the owner was shown at, or last wrote. Any other is the reader's, and its event is on the way. */
let known = "";
let timer = 0;

/**
 * @param {string} view
 * @param {State} state
 */
export function addressOf(view, state = {}) {
  const given = Object.entries(state).filter(([, value]) => value !== undefined && value !== false && value !== "");
  const pairs = given.flatMap(([key, value]) => [value].flat().map((one) => [key, one === true ? "1" : `${one}`]));
  return pairs.length > 0 ? `#${view}?${new URLSearchParams(pairs)}` : `#${view}`;
}

/** @param {"pushState" | "replaceState"} how */
function write(how = "replaceState") {
  clearTimeout(timer);
  timer = 0;
  const address = tabLinks.get(owner)?.hash;
  if (!address || location.hash !== known) return;
  if (address === known && (how === "pushState" || history.state?.scrollY === scrollY)) return;
  changes.push(performance.now());
  history[how]({ scrollY }, "", address);
  known = location.hash;
}

/**
 * Puts a view's state in the address and in its tab's link. It may be called for every frame.
 * @param {string} view
 * @param {State} state
 * @param {{step?: boolean}} options A step is a jump that Back undoes. Other changes amend the present step.
 */
export function keep(view, state, { step = false } = {}) {
  if (view !== owner) return;
  if (step && timer) write();
  tabLinks.get(view)?.setAttribute("href", addressOf(view, state));
  changes = changes.filter((time) => time > performance.now() - PERIOD_MS);
  if (step || changes.length < BURST) write(step ? "pushState" : "replaceState");
  else timer ||= setTimeout(write, SPACING_MS);
}

/**
 * Shows the view that the address names, or else the first, now and whenever the reader changes the address.
 * @param {{name: string, link: HTMLAnchorElement, open: () => Promise<((parameters: URLSearchParams) => void) | void>}[]} tabs
 */
export async function follow(tabs) {
  async function route() {
    const [before, address, scrolled] = [owner, location.hash, history.state?.scrollY];
    owner = "";
    const [, name, query] = /^#?([^?]*)\??(.*)/.exec(address) ?? [];
    const tab = tabs.find((other) => other.name === name) ?? tabs[0];
    const show = await tab.open();
    if (location.hash !== address) return;
    tab.link.href = `#${tab.name}${query && `?${query}`}`;
    [owner, known] = [tab.name, address];
    if (owner !== before) scrollTo(0, 0);
    show?.(new URLSearchParams(query));
    if (scrolled !== undefined) scrollTo(0, scrolled);
    document.body.dataset.view = tab.name;
  }
  for (const { name, link } of tabs) tabLinks.set(name, link);
  // A click may follow a link, and Back must then find the latest state.
  addEventListener("click", () => write(), { capture: true });
  addEventListener("scrollend", () => (timer ||= setTimeout(write, SPACING_MS)));
  // The browser would scroll before the view is shown.
  history.scrollRestoration = "manual";
  addEventListener("hashchange", route);
  await route();
}
