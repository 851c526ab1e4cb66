// Keeps the list of calls up to date. The server renders the rows; this only merges them in.

import { poll, showState } from "./poll.js";

const POLL_MS = 2000;
/** The tab remembers a pause, so that it lasts through a filter and Back. */
const PAUSED = "portico-calls-paused";

const rows = document.querySelector("tbody[data-feed]");
const toggle = document.getElementById("pause");
if (rows instanceof HTMLElement && toggle) follow(rows, toggle);

/**
 * @param {HTMLElement} rows
 * @param {HTMLElement} toggle
 */
function follow(rows, toggle) {
  let feed = rows.dataset.feed;
  const isPaused = () => sessionStorage.getItem(PAUSED) === "true";
  const showToggle = () => {
    Object.assign(toggle, { hidden: false, textContent: isPaused() ? "Resume" : "Pause" });
    showState(isPaused() ? "Paused" : "Live", isPaused() ? "muted" : "good");
  };
  toggle.addEventListener("click", () => {
    sessionStorage.setItem(PAUSED, String(!isPaused()));
    showToggle();
  });
  showToggle();
  poll(POLL_MS, () => (isPaused() ? undefined : feed), (page) => {
    const news = page.querySelector("tbody");
    if (!news?.dataset.feed) return;
    feed = news.dataset.feed;
    merge(rows, news);
  });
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
  if (!rows.lastElementChild || (surplus.length === 0 && !("more" in news.dataset))) return;
  for (const older of document.querySelectorAll("a[rel=next]")) {
    const url = new URL(older.getAttribute("href") ?? "", location.href);
    url.searchParams.set("cursor", keyOf(rows.lastElementChild));
    Object.assign(older, { href: url.href, hidden: false });
  }
}
