// The chat: asks the model, makes the calls that it wants, and asks again until it has answered.

import { request } from "./api.js";
import { element, find, messageOf, show } from "./dom.js";
import { save, session } from "./session.js";
import { UNANSWERED } from "./step.js";

/**
 * @typedef {import("./json.js").Json} Json
 * @typedef {import("./step.js").Steps} Steps
 *
 * @typedef {object} Said
 * @property {"user" | "model" | "page"} by
 * @property {string} text
 * @property {string} [byline]
 * @property {keyof typeof SHORTFALLS} [shortfall]
 */

const MAX_ROUNDS = 8;
const SHORTFALLS = {
  cutOff: "The answer is cut off: the model reached its limit of tokens.",
  refused: "The model, or its provider's filter, refused to answer.",
};

/** @param {Said} said */
export function showSaid({ by, text, byline = "", shortfall }) {
  const words = element("p", { className: by === "page" ? "notice" : `said ${by}` }, text);
  if (by !== "model") return show(words);
  const warning = shortfall ? element("p", { className: "warn small" }, SHORTFALLS[shortfall]) : "";
  return show(element("div", {}, element("p", { className: "muted small" }, byline), words, warning));
}

/** @param {Said} said */
function say(said) {
  session.transcript.push(said);
  save();
  showSaid(said);
}

export class Chat {
  #form = find("#chat", HTMLFormElement);
  #prompt = find("#prompt", HTMLTextAreaElement);
  #send = find("#send", HTMLButtonElement);
  #stop = find("#stop", HTMLButtonElement);
  #model = find("#model", HTMLSelectElement);
  /** What each widget last told the model, until the next prompt carries it. */
  #contexts = new Map();
  #steps;
  #scope;

  /** @param {Steps} steps @param {() => string} scope The chosen vertical, or nothing for all. */
  constructor(steps, scope) {
    this.#steps = steps;
    this.#scope = scope;
    this.#send.disabled = false;
    this.#prompt.value = session.prompt;
    for (const option of this.#model.options) option.selected ||= option.value === session.model;
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
    this.#prompt.addEventListener("input", () => this.#setPrompt(this.#prompt.value));
    this.#prompt.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#submit();
    });
    this.#model.addEventListener("change", () => this.#adoptModel());
  }

  /**
   * The user sends it, or a widget could spend the keys and reach other verticals through the model.
   * @param {string} text
   */
  propose(text) {
    this.#setPrompt(this.#prompt.value || text);
  }

  /** @param {string} widget @param {Json} context */
  remember(widget, context) {
    this.#contexts.set(widget, context);
  }

  /** @param {string} text */
  #setPrompt(text) {
    if (this.#prompt.value !== text) this.#prompt.value = text;
    session.prompt = text;
    save();
  }

  /** One provider cannot read another's tool calls and reasoning. */
  #adoptModel() {
    if (session.model === this.#model.value) return;
    session.model = this.#model.value;
    document.querySelector("#resume")?.remove();
    if (session.messages.splice(0).length === 0) return save();
    say({ by: "page", text: `${session.model} starts from here, and has not seen the above.` });
  }

  #submit() {
    const text = this.#prompt.value.trim();
    if (!text || this.#send.disabled) return;
    this.#adoptModel();
    const states = [...this.#contexts].map(([name, state]) => `[Widget of ${name}: ${JSON.stringify(state)}]`);
    this.#contexts.clear();
    session.messages.push({ user: [...states, text].join("\n") });
    say({ by: "user", text });
    this.#setPrompt("");
    this.#turn();
  }

  async #turn() {
    document.querySelector("#resume")?.remove();
    const stopping = new AbortController();
    // Stop takes the place of Send, and so of the second click of a double click.
    this.#stop.onclick = (event) => event.detail > 1 || stopping.abort();
    this.#setBusy(true);
    try {
      for (let round = 0; round < MAX_ROUNDS; round++) {
        if (await this.#round(stopping.signal)) return;
      }
      this.#offerToResume(`The model is still calling tools after ${MAX_ROUNDS} rounds.`, "warn", "Go on");
    } catch (error) {
      if (stopping.signal.aborted) this.#offerToResume("You stopped the model.", "", "Go on");
      else this.#offerToResume(messageOf(error), "bad", "Try again");
    } finally {
      this.#setBusy(false);
    }
  }

  /** @param {boolean} isBusy */
  #setBusy(isBusy) {
    if (this.#form.contains(document.activeElement)) this.#prompt.focus();
    this.#send.hidden = this.#send.disabled = this.#model.disabled = isBusy;
    this.#stop.hidden = !isBusy;
  }

  /**
   * Whether the model has finished.
   * @param {AbortSignal} signal
   */
  async #round(signal) {
    const vertical = this.#scope() || undefined;
    const waiting = show(element("p", { className: "muted" }, "Waiting for the model…"));
    const body = { model: session.model, vertical, messages: session.messages };
    const reply = JSON.parse(await request("/chat", body, signal).finally(() => waiting.remove()));
    /** @type {Json[]} */
    const calls = reply.calls;
    // Providers demand an answer to every call, so each has one however the round ends.
    const answers = calls.map(({ id, name }) => ({ tool: { id, name, content: "Error: The call was not made." } }));
    session.messages.push(reply.message, ...answers);
    if (reply.text || reply.shortfall) {
      say({ by: "model", text: reply.text, byline: `${body.model} · ${reply.ms} ms`, shortfall: reply.shortfall });
    }

    const stopped = new Promise((resolve) => signal.addEventListener("abort", resolve));
    for (const [index, { id, name, arguments: text }] of calls.entries()) {
      const answer = answers[index].tool;
      answer.content = `Error: ${UNANSWERED}`;
      const step = this.#steps.run({ vertical, tool: name, arguments: text, by: { model: id } }, signal);
      const answered = step.then(({ reply, problem }) => {
        answer.content = reply ? JSON.parse(reply).message.tool.content : `Error: ${problem}`;
        save();
      });
      await Promise.race([answered, stopped]);
      signal.throwIfAborted();
    }
    return calls.length === 0;
  }

  /** @param {string} reason @param {string} tone @param {string} action */
  #offerToResume(reason, tone, action) {
    const resume = element("button", { id: "resume", type: "button", className: "link" }, action);
    resume.onclick = () => this.#turn();
    show(element("p", { className: `notice ${tone}` }, `${reason} `, resume));
  }
}
