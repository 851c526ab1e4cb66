// An MCP Apps host: shows one widget in a sandboxed frame and answers it over postMessage.
// The frame's `window.openai` (openai.js) speaks the same protocol, so both kinds of widget work.

/**
 * @typedef {Record<string, any>} Json
 * @typedef {"light" | "dark"} Theme
 *
 * @typedef {object} WidgetOptions
 * @property {string} src The route that serves the widget's document.
 * @property {string} title Names the frame for screen readers.
 * @property {Json} input The arguments of the tool call.
 * @property {Json} result The whole `tools/call` result.
 * @property {Json} [tool] The tool's definition.
 * @property {Theme} [theme] Follows the browser unless given.
 * @property {(name: string, args: Json) => Promise<Json>} callTool Throw to refuse.
 * @property {(uri: string) => Promise<Json>} readResource Throw to refuse.
 * @property {(text: string) => void} [onMessage] The widget adds a user message to the chat.
 * @property {(context: Json) => void} [onModelContext] The widget tells the model its state.
 * @property {(url: string) => void} [onLink] Opens a web address; by default in a new tab.
 * @property {(method: string, params: Json) => void} [onRequest] Sees all that the widget asks.
 */

const PROTOCOL_VERSION = "2026-01-26";
const MAX_HEIGHT = 1600;
const TEARDOWN_WAIT_MS = 500;
const METHOD_NOT_FOUND = -32601;
const REFUSED = -32000;

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export class WidgetHost {
  frame = document.createElement("iframe");
  #exit = document.createElement("button");
  #listeners = new AbortController();
  #options;
  /** @type {Theme} */
  #theme;
  #displayMode = "inline";
  /** @type {(() => void) | undefined} */
  #onTeardown;

  /**
   * Appends the widget to `container`.
   * @param {Element} container
   * @param {WidgetOptions} options
   */
  constructor(container, options) {
    this.#options = options;
    this.#theme = options.theme ?? (prefersDark.matches ? "dark" : "light");
    const { signal } = this.#listeners;
    addEventListener("message", (event) => this.#receive(event), { signal });
    if (!options.theme) {
      const follow = () => this.setTheme(prefersDark.matches ? "dark" : "light");
      prefersDark.addEventListener("change", follow, { signal });
    }

    Object.assign(this.#exit, { type: "button", className: "widget-exit", hidden: true });
    this.#exit.textContent = "Leave full screen";
    this.#exit.addEventListener("click", () => this.#setDisplayMode("inline"));

    this.frame.className = "widget-frame";
    this.frame.title = options.title;
    this.frame.style.colorScheme = this.#theme;
    this.frame.sandbox.add("allow-scripts", "allow-forms");
    // A frame can read its name at once, so `window.openai` is filled before any script runs.
    const { input, result } = options;
    this.frame.name = JSON.stringify({ input, result, context: this.#context() });
    this.frame.src = options.src;
    container.append(this.#exit, this.frame);
  }

  /** @param {Theme} theme */
  setTheme(theme) {
    this.#theme = theme;
    this.frame.style.colorScheme = theme;
    this.#post({ method: "ui/notifications/host-context-changed", params: { theme } });
  }

  /** Gives the widget a moment to save its state, then removes it. */
  async close() {
    await new Promise((resolve) => {
      this.#onTeardown = () => resolve(undefined);
      setTimeout(resolve, TEARDOWN_WAIT_MS);
      this.#post({ id: "teardown", method: "ui/resource-teardown", params: { reason: "closed" } });
    });
    this.#listeners.abort();
    this.frame.remove();
    this.#exit.remove();
  }

  #context() {
    const { tool } = this.#options;
    const hover = matchMedia("(hover: hover)").matches;
    return {
      theme: this.#theme,
      displayMode: this.#displayMode,
      availableDisplayModes: ["inline", "fullscreen"],
      containerDimensions: { maxHeight: MAX_HEIGHT },
      locale: navigator.language,
      timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      platform: "web",
      deviceCapabilities: { hover, touch: !hover },
      ...(tool && { toolInfo: { tool } }),
    };
  }

  /** @param {Json} message */
  #post(message) {
    // The frame's origin is opaque, so there is none to name.
    this.frame.contentWindow?.postMessage({ jsonrpc: "2.0", ...message }, "*");
  }

  /** @param {MessageEvent} event */
  async #receive({ source, data }) {
    if (!source || source !== this.frame.contentWindow || data?.jsonrpc !== "2.0") return;
    const { id, method } = data;
    const params = data.params ?? {};
    if (typeof method !== "string") {
      if (id === "teardown") this.#onTeardown?.();
    } else if (id === undefined) {
      this.#notice(method, params);
    } else {
      this.#options.onRequest?.(method, params);
      try {
        const result = await this.#answer(method, params);
        const unknown = { code: METHOD_NOT_FOUND, message: `This host has no method ${method}.` };
        this.#post(result ? { id, result } : { id, error: unknown });
      } catch (error) {
        const message = error instanceof Error ? error.message : String(error);
        this.#post({ id, error: { code: REFUSED, message } });
      }
    }
  }

  /**
   * @param {string} method
   * @param {Json} params
   */
  #notice(method, params) {
    if (method === "ui/notifications/initialized") {
      const { input, result } = this.#options;
      this.#post({ method: "ui/notifications/tool-input", params: { arguments: input } });
      this.#post({ method: "ui/notifications/tool-result", params: result });
    } else if (method === "ui/notifications/size-changed" && params.height > 0) {
      this.frame.style.height = `${Math.min(Math.ceil(params.height), MAX_HEIGHT)}px`;
    }
  }

  /**
   * @param {string} method
   * @param {Json} params
   * @returns {Promise<Json | undefined>} Nothing for an unknown method.
   */
  async #answer(method, params) {
    const options = this.#options;
    switch (method) {
      case "ui/initialize":
        return {
          protocolVersion: PROTOCOL_VERSION,
          hostInfo: { name: "portico", version: "1" },
          hostCapabilities: {
            serverTools: {},
            serverResources: {},
            openLinks: {},
            logging: {},
            message: { text: {} },
            updateModelContext: { text: {}, structuredContent: {} },
          },
          hostContext: this.#context(),
        };
      case "ping":
        return {};
      case "tools/call":
        return options.callTool(String(params.name), params.arguments ?? {});
      case "resources/read":
        return options.readResource(String(params.uri));
      case "ui/message": {
        // The specification sends one block, and its SDK a list.
        const blocks = [params.content ?? []].flat();
        options.onMessage?.(blocks.flatMap((block) => block?.text ?? []).join("\n"));
        return {};
      }
      case "ui/update-model-context":
        options.onModelContext?.(params);
        return {};
      case "ui/open-link": {
        const url = new URL(params.url);
        if (!["http:", "https:"].includes(url.protocol)) throw new Error("Only web links open.");
        if (options.onLink) options.onLink(url.href);
        else open(url, "_blank", "noopener,noreferrer");
        return {};
      }
      case "ui/request-display-mode":
        if (["inline", "fullscreen"].includes(params.mode)) this.#setDisplayMode(params.mode);
        return { mode: this.#displayMode };
      default:
        return undefined;
    }
  }

  /** @param {string} displayMode */
  #setDisplayMode(displayMode) {
    this.#displayMode = displayMode;
    this.#exit.hidden = !this.frame.classList.toggle("fullscreen", displayMode === "fullscreen");
    this.#post({ method: "ui/notifications/host-context-changed", params: { displayMode } });
  }
}
