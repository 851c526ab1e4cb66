// One tool call in the conversation: its arguments, result, time and widget.

import { request } from "./api.js";
import { askEachTime, WidgetConsent } from "./consent.js";
import { badge, element, messageOf, show } from "./dom.js";
import { parseExactly } from "./json.js";
import { fold, resultViews } from "./result.js";
import { save, session } from "./session.js";
import { WidgetHost } from "./widget-host.js";

/**
 * @typedef {import("./json.js").Json} Json
 *
 * @typedef {object} Call
 * @property {string} [vertical] Without one, the server finds the tool's.
 * @property {string} tool
 * @property {string} arguments JSON text.
 * @property {"user" | "widget" | {model: string}} by
 *
 * @typedef {object} Step A call and how it ended, as the tab keeps it.
 * @property {Call} call
 * @property {string} [reply] The sandbox's answer, as JSON text.
 * @property {string} problem Why there is no reply.
 *
 * @typedef {object} Listener What widgets say to the chat.
 * @property {(text: string) => void} onMessage
 * @property {(widget: string, context: Json) => void} onContext
 */

/** A widget may poll for as long as it is shown. */
const MAX_WIDGET_ENTRIES = 10;
const DECLINED = "The user declined this call.";
const NOT_RUN = "The page was left before this call was allowed.";
export const UNANSWERED = "Nobody waited for the answer to this call. The tool may have run.";

export class Steps {
  /** @param {Listener} listener */
  constructor(listener) {
    this.listener = listener;
  }

  /**
   * Makes a call for the user or the model, and shows it.
   * @param {Call} call
   * @param {AbortSignal} [signal] Declines the call if it waits for the user.
   */
  async run(call, signal) {
    const step = { call, problem: UNANSWERED };
    session.transcript.push(step);
    const view = show(viewOf(call));
    await perform(step, view, askEachTime(signal), save);
    this.#showWidget(step, view);
    view.scrollIntoView({ block: "nearest" });
    return /** @type {Step} */ (step);
  }

  /** @param {Step} step One that was made before the page was loaded. */
  restore(step) {
    const view = show(viewOf(step.call));
    showEnd(step, view);
    this.#showWidget(step, view);
  }

  /** @param {Step} step @param {HTMLElement} view */
  #showWidget({ call, reply }, view) {
    const { tool, result } = JSON.parse(reply ?? "{}");
    if (!tool?.widget || result.isError) return;
    const { vertical, definition, widget } = tool;
    const [stage, activity] = [element("div"), element("div", { className: "stack tight" })];
    view.append(stage, activity);
    /** @param {HTMLElement} entry */
    const report = (entry) => {
      activity.append(entry);
      const settled = [...activity.children].filter((child) => !child.querySelector(".question"));
      settled.slice(0, -MAX_WIDGET_ENTRIES).forEach((child) => child.remove());
      return entry;
    };
    /** @param {string} label @param {unknown} value */
    const note = (label, value) => report(element("div", { className: "step" }, fold(label, value)));
    const consents = new WidgetConsent();

    // The vertical is fixed here, so nothing that the widget sends can name another.
    const host = new WidgetHost(stage, {
      src: `/sandbox/widget?${new URLSearchParams({ vertical, uri: widget })}`,
      title: `Widget of ${definition.name}`,
      tool: definition,
      input: JSON.parse(call.arguments),
      result,
      async callTool(tool, args) {
        const followsClick = document.activeElement === host.frame && navigator.userActivation.isActive;
        const consent = consents.for(tool, followsClick);
        /** @type {Step} */
        const step = { call: { vertical, tool, arguments: JSON.stringify(args), by: "widget" }, problem: "" };
        await perform(step, report(viewOf(step.call)), consent);
        if (!step.reply) throw new Error(step.problem);
        return JSON.parse(step.reply).result;
      },
      readResource: async (uri) => JSON.parse(await request("/read", { vertical, uri })),
      onMessage: (text) => {
        note("Message", text);
        this.listener.onMessage(text);
      },
      onModelContext: (context) => {
        note("Context", context);
        this.listener.onContext(definition.name, context);
      },
    });
  }
}

/** @param {Call} call */
function viewOf(call) {
  const by = typeof call.by === "string" ? call.by : "model";
  const caller = element("span", { className: "muted small" }, by === "user" ? "by you" : `by the ${by}`);
  const header = element("header", { className: "row" }, element("code", {}, call.tool), badge("running", "info"), caller);
  return element("article", { className: "step" }, header, fold("Arguments", parseExactly(call.arguments)));
}

/** @param {HTMLElement} view @param {string} text @param {string} [tone] */
const setStatus = (view, text, tone) => view.querySelector(".badge")?.replaceWith(badge(text, tone));

/**
 * Gives `step` its reply or its problem.
 * @param {Step} step
 * @param {HTMLElement} view
 * @param {import("./consent.js").Consent} consent
 * @param {() => void} onChange
 */
async function perform(step, view, consent, onChange = () => {}) {
  /** @param {Partial<Step>} change */
  const update = (change) => {
    Object.assign(step, change);
    onChange();
  };
  /** @param {boolean} confirmed */
  const send = (confirmed) => {
    update({ problem: UNANSWERED });
    return request("/call", { ...step.call, confirmed, conversation: session.conversation });
  };
  try {
    let reply = await send(false);
    const { status, destructive } = JSON.parse(reply);
    if (status === "ask") {
      update({ problem: NOT_RUN });
      setStatus(view, "waiting for you", "warn");
      if (!(await consent(view, destructive))) throw new Error(DECLINED);
      setStatus(view, "running", "info");
      reply = await send(true);
    }
    update({ reply });
  } catch (error) {
    update({ problem: messageOf(error) });
  }
  showEnd(step, view);
}

/** @param {Step} step @param {HTMLElement} view */
function showEnd({ reply, problem }, view) {
  if (!reply) {
    if (problem === DECLINED) return setStatus(view, "declined");
    setStatus(view, "failed", "bad");
    return view.append(element("p", { className: "notice bad" }, problem));
  }
  const { result, ms } = parseExactly(reply);
  setStatus(view, result.isError ? "error" : "ok", result.isError ? "bad" : "good");
  const id = result._meta?.["portico/requestId"];
  view.querySelector("header")?.append(
    element("span", { className: "time muted small" }, `${JSON.stringify(ms)} ms`),
    id ? element("a", { className: "small", href: `/logs?${new URLSearchParams({ id })}` }, "Log") : "",
  );
  view.append(...resultViews(result));
}
