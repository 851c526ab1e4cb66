// The chat: asks the model, makes the calls that it wants, and asks again until it has answered.

import { request } from "./api.js";
import { element, find, messageOf, show } from "./dom.js";

/**
 * @typedef {import("./api.js").Json} Json
 * @typedef {import("./step.js").Steps} Steps
 */

const MAX_ROUNDS = 8;

export class Chat {
  #form = find("#chat", HTMLFormElement);
  #prompt = find("#prompt", HTMLTextAreaElement);
  #send = find("#chat button", HTMLButtonElement);
  #model = find("#model", HTMLSelectElement);
  /** @type {Json[]} */
  #messages = [];
  /** What each widget last told the model, until the next prompt carries it. */
  #contexts = new Map();
  #steps;
  #scope;

  /** @param {Steps} steps @param {() => string} scope The chosen vertical, or nothing for all. */
  constructor(steps, scope) {
    this.#steps = steps;
    this.#scope = scope;
    this.#send.disabled = false;
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
    this.#prompt.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#submit();
    });
    // One provider cannot read another's tool calls and reasoning.
    this.#model.addEventListener("change", () => {
      document.querySelector("#resume")?.remove();
      if (this.#messages.splice(0).length === 0) return;
      show(element("p", { className: "notice" }, `${this.#model.value} starts from here, and has not seen the above.`));
    });
  }

  /**
   * The user sends it, or a widget could spend the keys and reach other verticals through the model.
   * @param {string} text
   */
  propose(text) {
    this.#prompt.value ||= text;
  }

  /** @param {string} widget @param {Json} context */
  remember(widget, context) {
    this.#contexts.set(widget, context);
  }

  #submit() {
    const text = this.#prompt.value.trim();
    if (!text || this.#send.disabled) return;
    this.#prompt.value = "";
    show(element("p", { className: "said user" }, text));
    const states = [...this.#contexts].map(([name, state]) => `[Widget of ${name}: ${JSON.stringify(state)}]`);
    this.#contexts.clear();
    this.#messages.push({ user: [...states, text].join("\n") });
    this.#turn();
  }

  async #turn() {
    document.querySelector("#resume")?.remove();
    this.#send.disabled = this.#model.disabled = true;
    try {
      for (let round = 0; round < MAX_ROUNDS; round++) {
        if (await this.#round()) return;
      }
      this.#offerToResume(`The model is still calling tools after ${MAX_ROUNDS} rounds.`, "warn", "Go on");
    } catch (error) {
      this.#offerToResume(messageOf(error), "bad", "Try again");
    } finally {
      this.#send.disabled = this.#model.disabled = false;
    }
  }

  /** Whether the model has finished. Every call gets an answer, as providers demand. */
  async #round() {
    const scope = this.#scope();
    const waiting = show(element("p", { className: "muted" }, "Waiting for the model…"));
    const body = { model: this.#model.value, vertical: scope || undefined, messages: this.#messages };
    const reply = JSON.parse(await request("/chat", body).finally(() => waiting.remove()));
    this.#messages.push(reply.message);
    if (reply.text) {
      const byline = element("p", { className: "muted small" }, `${body.model} · ${reply.ms} ms`);
      show(element("div", {}, byline, element("p", { className: "said model" }, reply.text)));
    }
    for (const { id, name, arguments: text } of reply.calls) {
      const answer = await this.#steps.run({ tool: name, arguments: text, by: { model: id } }, scope).then(
        ({ message }) => message,
        (error) => ({ tool: { id, name, content: `Error: ${messageOf(error)}` } }),
      );
      this.#messages.push(answer);
    }
    return reply.calls.length === 0;
  }

  /** @param {string} reason @param {string} tone @param {string} action */
  #offerToResume(reason, tone, action) {
    const resume = element("button", { id: "resume", type: "button", className: "link" }, action);
    resume.onclick = () => this.#turn();
    show(element("p", { className: `notice ${tone}` }, `${reason} `, resume));
  }
}
