// The widget's side of the host protocol: MCP Apps, and ChatGPT's `window.openai` where that is all there is.

/** @typedef {{content?: {text?: string}[], structuredContent?: any, isError?: boolean}} ToolResult */

/**
 * @param {(result: ToolResult) => void} onResult
 * @returns {(name: string, args: object) => Promise<ToolResult>} Calls one of the server's tools.
 */
export function connectHost(onResult) {
  const page = document.documentElement;
  /** @type {Map<unknown, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
  const pending = new Map();
  let lastId = 0;
  let isConnected = false;

  const openai = () => Reflect.get(window, "openai");
  /** @param {object} message */
  const send = (message) => window.parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

  /** @type {(method: string, params: object) => Promise<any>} */
  const request = (method, params) =>
    new Promise((resolve, reject) => {
      pending.set(++lastId, { resolve, reject });
      send({ id: lastId, method, params });
    });

  /** @param {{theme?: string} | undefined} context */
  function applyContext(context) {
    if (context?.theme) page.dataset.theme = context.theme;
  }

  /** @param {{theme?: string, toolOutput?: object} | undefined} globals */
  function applyGlobals(globals) {
    applyContext(globals);
    if (globals?.toolOutput) onResult({ structuredContent: globals.toolOutput });
  }

  function reportSize() {
    const height = Math.ceil(page.getBoundingClientRect().height);
    if (isConnected) send({ method: "ui/notifications/size-changed", params: { height } });
    else openai()?.notifyIntrinsicHeight?.(height);
  }

  /** @param {any} message */
  function receive({ id, method, params, result, error }) {
    if (method === "ui/notifications/tool-result") onResult(params);
    else if (method === "ui/notifications/host-context-changed") applyContext(params);
    else if (method === "ui/notifications/tool-cancelled") {
      onResult({ isError: true, content: [{ text: "The search was cancelled." }] });
    } else if (method === "ping" || method === "ui/resource-teardown") send({ id, result: {} });
    else if (method && id !== undefined) send({ id, error: { code: -32601, message: "Method not found" } });
    else if (!method) {
      if (error) pending.get(id)?.reject(new Error(error.message));
      else pending.get(id)?.resolve(result);
      pending.delete(id);
    }
  }

  async function shakeHands() {
    const appInfo = { name: document.title, version: "1.0.0" };
    const host = await request("ui/initialize", { protocolVersion: "2026-01-26", appInfo, appCapabilities: {} });
    isConnected = true;
    applyContext(host.hostContext);
    send({ method: "ui/notifications/initialized" });
    reportSize();
  }

  window.addEventListener("message", (event) => {
    if (event.source === window.parent && event.data?.jsonrpc === "2.0") receive(event.data);
  });
  window.addEventListener("openai:set_globals", (event) => {
    applyGlobals(/** @type {CustomEvent} */ (event).detail?.globals);
  });
  new ResizeObserver(reportSize).observe(page);
  applyGlobals(openai());
  // A host that refuses the handshake may still offer `window.openai`.
  if (window.parent !== window) shakeHands().catch(() => {});

  return async (name, args) => {
    if (isConnected) return request("tools/call", { name, arguments: args });
    if (openai()?.callTool) return openai().callTool(name, args);
    throw new Error("This host cannot call tools.");
  };
}
