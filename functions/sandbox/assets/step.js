// One tool call in the conversation: its arguments, result, time and widget.

import { conversation, parseExactly, request } from "./api.js";
import { badge, element, messageOf, show } from "./dom.js";
import { WidgetHost } from "./widget-host.js";

/**
 * @typedef {import("./api.js").Json} Json
 * @typedef {import("./api.js").Tool} Tool
 *
 * @typedef {object} Call
 * @property {string} vertical
 * @property {string} tool
 * @property {string} arguments JSON text.
 * @property {"user" | "widget" | {model: string}} by
 *
 * @typedef {object} Listener What widgets say to the chat.
 * @property {(text: string) => void} onMessage
 * @property {(widget: string, context: Json) => void} onContext
 */

/** A widget may poll for as long as it is shown. */
const MAX_WIDGET_ENTRIES = 10;
const PREVIEW_CHARS = 200;

export class Steps {
  /** @param {Tool[]} tools @param {Listener} listener */
  constructor(tools, listener) {
    this.tools = tools;
    this.listener = listener;
  }

  /**
   * Makes a call for the user or the model, and shows it. Throws when there is no result.
   * @param {Omit<Call, "vertical">} wanted
   * @param {string} scope The chosen vertical, or nothing for all.
   */
  async run(wanted, scope) {
    const tool = this.tools.find(({ definition }) => definition.name === wanted.tool);
    const call = { ...wanted, vertical: scope || (tool?.vertical ?? "") };
    const view = show(element("article", { className: "step" }));
    const outcome = await perform(call, view);
    if (tool?.widget && !outcome.result.isError) {
      this.#showWidget(view, tool, JSON.parse(call.arguments), outcome.result);
    }
    view.scrollIntoView({ block: "nearest" });
    return outcome;
  }

  /** @param {HTMLElement} view @param {Tool} tool @param {Json} input @param {Json} result */
  #showWidget(view, { vertical, definition, widget }, input, result) {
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

    // The vertical is fixed here, so nothing that the widget sends can name another.
    new WidgetHost(stage, {
      src: `/sandbox/widget?${new URLSearchParams({ vertical, uri: widget ?? "" })}`,
      title: `Widget of ${definition.name}`,
      tool: definition,
      input,
      result,
      async callTool(tool, args) {
        const step = report(element("article", { className: "step" }));
        const text = JSON.stringify(args);
        return (await perform({ vertical, tool, arguments: text, by: "widget" }, step)).result;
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

/**
 * @param {Call} call
 * @param {HTMLElement} view
 * @returns {Promise<{result: Json, message: Json}>}
 */
async function perform(call, view) {
  const status = badge("running", "info");
  /** @param {string} text @param {string} tone */
  const setStatus = (text, tone) => Object.assign(status, { textContent: text, className: `badge ${tone}` });
  const by = typeof call.by === "string" ? call.by : "model";
  const caller = element("span", { className: "muted small" }, by === "user" ? "by you" : `by the ${by}`);
  const header = element("header", { className: "row" }, element("code", {}, call.tool), status, caller);
  view.append(header, fold("Arguments", parseExactly(call.arguments)));
  /** @param {boolean} confirmed */
  const send = (confirmed) => request("/call", { ...call, confirmed, conversation });

  let text;
  try {
    if (!call.vertical) throw new Error(`There is no tool "${call.tool}".`);
    text = await send(false);
    const first = JSON.parse(text);
    if (first.status === "ask") {
      setStatus("waiting for you", "warn");
      const agreed = await ask(view, first.destructive);
      setStatus(agreed ? "running" : "declined", agreed ? "info" : "");
      text = agreed ? await send(true) : undefined;
    }
  } catch (error) {
    setStatus("failed", "bad");
    view.append(element("p", { className: "notice bad" }, messageOf(error)));
    throw error;
  }
  if (!text) throw new Error("The user declined this call.");

  const { result, ms, message } = JSON.parse(text);
  setStatus(result.isError ? "error" : "ok", result.isError ? "bad" : "good");
  header.append(element("span", { className: "time muted small" }, `${ms} ms`));
  const id = result._meta?.["portico/requestId"];
  if (id) {
    const href = `/logs?${new URLSearchParams({ id })}`;
    header.append(element("a", { className: "small", href, target: "_blank" }, "Log"));
  }
  view.append(fold("Result", parseExactly(text).result, result.structuredContent ?? textOf(result)));
  if (result.isError) view.append(element("p", { className: "notice bad" }, textOf(result)));
  return { result, message };
}

/**
 * @param {HTMLElement} view
 * @param {boolean} destructive
 * @returns {Promise<boolean>}
 */
async function ask(view, destructive) {
  const risk = destructive ? "may change or delete things" : "may change things";
  const allow = element("button", { type: "button", className: "primary" }, "Allow");
  const decline = element("button", { type: "button" }, "Decline");
  const words = element("span", {}, `This tool is not read-only: it ${risk}.`);
  const question = element("div", { className: "question notice warn row" }, words, allow, decline);
  view.querySelector("details")?.toggleAttribute("open", true);
  view.append(question);
  // Not "Allow": the key that sent the call may still be down.
  decline.focus();
  const agreed = await new Promise((resolve) => {
    allow.onclick = () => resolve(true);
    decline.onclick = () => resolve(false);
  });
  question.remove();
  return agreed;
}

/**
 * A line that opens to show `value`.
 * @param {string} label
 * @param {unknown} value
 * @param {unknown} gist What the closed line shows.
 */
function fold(label, value, gist = value) {
  const line = (typeof gist === "string" ? gist : JSON.stringify(gist)).slice(0, PREVIEW_CHARS);
  const preview = element("span", { className: "mono" }, line);
  const summary = element("summary", {}, element("b", {}, label), preview);
  const whole = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return element("details", {}, summary, element("pre", { tabIndex: 0 }, whole));
}

/** @param {Json} result */
function textOf(result) {
  return [result.content ?? []].flat().map((block) => block.text ?? `[${block.type}]`).join("\n");
}
