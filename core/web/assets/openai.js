// `window.openai` as ChatGPT defines it, on top of the MCP Apps messages that widget-host.js answers.
// It runs first in the widget's document, and so before the bridge replaces `window.parent`.
(() => {
  /** @typedef {Record<string, any>} Json */

  const host = window.parent;
  /** @type {Map<string, {resolve: (result: Json) => void, reject: (error: Error) => void}>} */
  const pending = new Map();
  let lastId = 0;

  /** @returns {Json} What the host put in the frame's name; nothing when opened directly. */
  function handedOver() {
    try {
      return JSON.parse(window.name) ?? {};
    } catch {
      return {};
    }
  }

  /**
   * @param {string} method
   * @param {Json} params
   * @returns {Promise<Json>}
   */
  function ask(method, params) {
    const id = `openai-${++lastId}`;
    return new Promise((resolve, reject) => {
      pending.set(id, { resolve, reject });
      host.postMessage({ jsonrpc: "2.0", id, method, params }, "*");
    });
  }

  /** @param {number} height */
  function reportHeight(height) {
    const method = "ui/notifications/size-changed";
    host.postMessage({ jsonrpc: "2.0", method, params: { height } }, "*");
  }

  /** @param {Json} globals */
  function setGlobals(globals) {
    Object.assign(openai, globals);
    dispatchEvent(new CustomEvent("openai:set_globals", { detail: { globals } }));
  }

  /** @param {string} name */
  const unsupported = (name) => () => Promise.reject(new Error(`${name} works only in ChatGPT.`));

  const { input = null, result, context = {} } = handedOver();
  const openai = {
    toolInput: input,
    toolOutput: result?.structuredContent ?? null,
    toolResponseMetadata: result ? { ...result._meta, mcp_tool_result: result } : null,
    widgetState: null,
    theme: context.theme ?? "light",
    displayMode: "inline",
    maxHeight: context.containerDimensions?.maxHeight,
    locale: context.locale ?? navigator.language,
    safeArea: { insets: { top: 0, right: 0, bottom: 0, left: 0 } },
    userAgent: { device: { type: "desktop" }, capabilities: context.deviceCapabilities ?? {} },
    /** @type {(name: string, args?: Json) => Promise<Json>} */
    callTool: (name, args = {}) => ask("tools/call", { name, arguments: args }),
    /** @type {(message: {prompt: string}) => Promise<Json>} */
    sendFollowUpMessage: ({ prompt }) =>
      ask("ui/message", { role: "user", content: [{ type: "text", text: prompt }] }),
    /** @type {(link: {href: string}) => Promise<Json>} */
    openExternal: ({ href }) => ask("ui/open-link", { url: href }),
    /** @type {(request: {mode: string}) => Promise<Json>} */
    requestDisplayMode: ({ mode }) => ask("ui/request-display-mode", { mode }),
    requestClose: () => ask("ui/request-display-mode", { mode: "inline" }),
    /** @type {(widgetState: Json) => void} */
    setWidgetState: (widgetState) => setGlobals({ widgetState }),
    notifyIntrinsicHeight: reportHeight,
    setOpenInAppUrl: () => {},
    requestModal: unsupported("requestModal"),
    uploadFile: unsupported("uploadFile"),
    selectFiles: unsupported("selectFiles"),
    getFileDownloadUrl: unsupported("getFileDownloadUrl"),
  };
  Object.assign(window, { openai });

  // ChatGPT fits the frame to a widget that never reports its size.
  const root = document.documentElement;
  const fitting = new ResizeObserver(() => reportHeight(root.getBoundingClientRect().height));
  fitting.observe(root);

  /** @param {MessageEvent} event */
  function receive(event) {
    if (event.source !== host) return;
    const { id, method, params, result, error } = event.data ?? {};
    const request = method === undefined && pending.get(id);
    if (request) {
      // The widget's own MCP client would complain of a reply that it never asked for.
      event.stopImmediatePropagation();
      pending.delete(id);
      if (error) request.reject(new Error(error.message));
      else request.resolve(result);
    } else if (method === "ui/notifications/host-context-changed") {
      setGlobals(params);
    } else if (method === "ui/notifications/tool-input") {
      // The widget speaks MCP Apps, and so reports its own size.
      fitting.disconnect();
    }
  }
  addEventListener("message", receive, true);

  addEventListener("DOMContentLoaded", () => {
    const { toolInput, toolOutput, toolResponseMetadata, theme } = openai;
    // Some widgets draw only when told of a change.
    setGlobals({ toolInput, toolOutput, toolResponseMetadata, theme });
  });
})();
