// Keeps the list of calls up to date. The server renders the rows; this only merges them in.

const POLL_MS = 2000;

const rows = document.querySelector("tbody[data-feed]");
const toggle = document.getElementById("pause");
const state = document.getElementById("feed-state");
if (rows instanceof HTMLElement && toggle && state) follow(rows, toggle, state);

/**
 * @param {HTMLElement} rows
 * @param {HTMLElement} toggle
 * @param {HTMLElement} state
 */
function follow(rows, toggle, state) {
  let feed = rows.dataset.feed ?? "";
  let paused = false;

  /**
   * @param {string} text
   * @param {"good" | "warn" | "muted"} tone
   */
  function show(text, tone) {
    // A screen reader speaks every change, so the same text is not set again.
    if (state.textContent !== text) state.textContent = text;
    state.className = `dot ${tone}`;
  }

  async function poll() {
    const response = await fetch(feed, { signal: AbortSignal.timeout(15_000) });
    // Reloading leads to the sign-in form, and from there back to this address.
    if (response.status === 401) location.reload();
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const news = page.querySelector("tbody");
    if (paused || !news?.dataset.feed) return;
    feed = news.dataset.feed;
    merge(rows, news);
    show("Live", "good");
  }

  async function tick() {
    if (!paused && !document.hidden) await poll().catch(() => show("Reconnecting", "warn"));
    setTimeout(tick, POLL_MS);
  }

  toggle.addEventListener("click", () => {
    paused = !paused;
    toggle.textContent = paused ? "Resume" : "Pause";
    show(paused ? "Paused" : "Live", paused ? "muted" : "good");
  });
  toggle.hidden = false;
  show("Live", "good");
  setTimeout(tick, POLL_MS);
}

/** @param {Element} row A call's key sorts by its time. */
const keyOf = (row) => row.getAttribute("data-key") ?? "";

/**
 * Adds the rows that are not there yet, each in its place, and keeps the list to one page.
 * @param {HTMLElement} rows
 * @param {HTMLElement} news
 */
function merge(rows, news) {
  for (const row of [...news.children]) {
    const next = [...rows.children].find((other) => keyOf(other) <= keyOf(row)) ?? null;
    if (next && keyOf(next) === keyOf(row)) continue;
    row.classList.add("fresh");
    rows.insertBefore(row, next);
  }
  if (rows.childElementCount > 0) document.getElementById("no-calls")?.remove();

  const surplus = [...rows.children].slice(Number(rows.dataset.limit));
  // Removing the row that has the focus would lose a keyboard user's place.
  if (surplus.some((row) => row.matches(":focus-within"))) return;
  for (const row of surplus) row.remove();
  const older = document.getElementById("older");
  const hasOlder = surplus.length > 0 || "more" in news.dataset;
  if (hasOlder && older instanceof HTMLAnchorElement && rows.lastElementChild) {
    const url = new URL(older.href);
    url.searchParams.set("cursor", keyOf(rows.lastElementChild));
    Object.assign(older, { href: url.href, hidden: false });
  }
}
