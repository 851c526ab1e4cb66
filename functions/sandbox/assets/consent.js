// Asks before a tool that is not read-only runs.

import { element } from "./dom.js";

/** @typedef {(view: HTMLElement, destructive: boolean) => Promise<boolean>} Consent */

const [ALLOW, ALWAYS, DECLINE] = ["Allow", "Always allow", "Decline"];

/**
 * Gives the label of the button that was pressed.
 * @param {HTMLElement} view
 * @param {boolean} destructive
 * @param {string[]} answers
 * @param {AbortSignal} [signal] Declines.
 */
async function ask(view, destructive, answers, signal) {
  const risk = destructive ? "may change or delete things" : "may change things";
  const buttons = answers.map((label) => element("button", { type: "button", className: label === ALLOW ? "primary" : "" }, label));
  const words = element("span", {}, `This tool is not read-only: it ${risk}.`);
  const question = element("div", { className: "question notice warn row", tabIndex: -1 }, words, ...buttons);
  view.querySelector("details")?.toggleAttribute("open", true);
  view.append(question);
  question.scrollIntoView({ block: "nearest" });
  // Never from someone who is typing, and never to a button: a key may still be down.
  if (document.activeElement?.matches("#call .primary")) question.focus();
  const answer = await new Promise((resolve) => {
    for (const button of buttons) button.onclick = () => resolve(button.textContent);
    signal?.addEventListener("abort", () => resolve(DECLINE));
    if (signal?.aborted) resolve(DECLINE);
  });
  question.remove();
  return answer;
}

/** @param {AbortSignal} [signal] @returns {Consent} */
export const askEachTime = (signal) => async (view, destructive) =>
  (await ask(view, destructive, [ALLOW, DECLINE], signal)) === ALLOW;

/** A widget may poll, so it gets one question at a time, and after a no only for a click. */
export class WidgetConsent {
  /** By tool. @type {Map<string, "asking" | "declined" | "allowed">} */
  #states = new Map();

  /**
   * Throws if the user is not to be troubled with this call.
   * @param {string} tool
   * @param {boolean} followsClick
   * @returns {Consent}
   */
  for(tool, followsClick) {
    const state = this.#states.get(tool);
    if (state === "asking") throw new Error("The user has not yet answered an earlier call of this tool.");
    if (state === "declined" && !followsClick) throw new Error("The user declined this tool.");
    return async (view, destructive) => {
      const state = this.#states.get(tool);
      if (state === "allowed" || state === "asking") return state === "allowed";
      this.#states.set(tool, "asking");
      const answer = await ask(view, destructive, [ALLOW, ALWAYS, DECLINE]);
      if (answer === ALLOW) this.#states.delete(tool);
      else this.#states.set(tool, answer === ALWAYS ? "allowed" : "declined");
      return answer !== DECLINE;
    };
  }
}
