// Asks the server again and again while the tab is visible, and says in #live how that is going.

const state = document.getElementById("live");

/**
 * @param {string} text
 * @param {"good" | "warn" | "muted"} tone
 */
export function showState(text, tone) {
  if (!state) return;
  // A screen reader speaks every change, so the same text is not set again.
  if (state.textContent !== text) state.textContent = text;
  state.className = `dot ${tone}`;
}

/**
 * @param {number} pause Milliseconds from one answer to the next question.
 * @param {() => string | undefined} address Nothing while paused.
 * @param {(page: Document) => void} onAnswer
 */
export function poll(pause, address, onAnswer) {
  /** @param {string} url */
  async function ask(url) {
    const response = await fetch(url, { headers: { "portico-poll": "1" }, signal: AbortSignal.timeout(15_000) });
    // Reloading leads to the sign-in form, and from there back to this address.
    if (response.status === 401) location.reload();
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!address()) return;
    onAnswer(page);
    showState("Live", "good");
  }

  async function tick() {
    const url = address();
    if (url && !document.hidden) await ask(url).catch(() => showState("Out of date; reconnecting", "warn"));
    setTimeout(tick, pause);
  }

  if (address()) showState("Live", "good");
  setTimeout(tick, pause);
}
