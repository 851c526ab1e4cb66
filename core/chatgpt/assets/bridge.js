// Runs first in a widget, and gives its tool names and URIs their public form on the way out.
// Lines that start with a slash or a star are dropped when it is served, and it must stay ASCII.

/**
 * @param {object} names
 * @param {string} names.prefix
 * @param {[string, string][]} names.tools The team's name and the public name of each tool.
 * @param {string[]} names.lookalikes Starts of the team's own URIs that already look prefixed.
 */
// eslint-disable-next-line no-unused-vars -- the proxy appends the call
function installBridge({ prefix, tools, lookalikes }) {
  const publicNames = new Map(tools);
  const ownNames = new Map(tools.map(([own, published]) => [published, own]));

  // Both mappings leave a public name as it is, because a call may pass the bridge twice:
  // a host's `window.openai` can itself be built on `window.parent`.

  /** @param {unknown} name */
  function publicName(name) {
    if (typeof name !== "string" || ownNames.has(name)) return name;
    return publicNames.get(name) ?? (name.startsWith(`${prefix}_`) ? name : `${prefix}_${name}`);
  }

  /** @param {unknown} uri */
  function publicUri(uri) {
    if (typeof uri !== "string" || /^(https?|data|mailto|tel):/i.test(uri)) return uri;
    const [, scheme, rest] = /^([a-z][\w+.-]*:(?:\/\/)?)(.*)$/is.exec(uri) ?? [];
    if (!scheme) return uri;
    const isOwn = (/** @type {string} */ text) => lookalikes.some((own) => text.startsWith(own));
    const unprefixed = scheme + rest.slice(prefix.length + 1);
    const isPublic = rest.startsWith(`${prefix}/`) && (!isOwn(uri) || isOwn(unprefixed));
    return isPublic ? uri : `${scheme}${prefix}/${rest}`;
  }

  /**
   * The URI that each unanswered `resources/read` asked for, by request id.
   * @type {Map<unknown, unknown>}
   */
  const reads = new Map();

  /** @param {any} message */
  function outgoing(message) {
    const params = message?.params;
    if (params && message.method === "tools/call") {
      return { ...message, params: { ...params, name: publicName(params.name) } };
    }
    if (params && message.method === "resources/read") {
      reads.set(message.id, params.uri);
      return { ...message, params: { ...params, uri: publicUri(params.uri) } };
    }
    return message;
  }

  /**
   * Gives back their own spelling to the names that a widget may compare with its constants.
   * @param {any} message
   */
  function restoreIncoming(message) {
    const tool = (message?.result?.hostContext ?? message?.params)?.toolInfo?.tool;
    if (ownNames.has(tool?.name)) tool.name = ownNames.get(tool.name);
    if (!message || message.method || !reads.has(message.id)) return;
    const asked = reads.get(message.id);
    reads.delete(message.id);
    for (const item of message.result?.contents ?? []) {
      if (item?.uri === publicUri(asked)) item.uri = asked;
    }
  }

  function bridgePostMessage() {
    /** @type {any} */
    const host = window.parent;
    /** @type {(message: unknown, ...rest: unknown[]) => void} */
    const post = (message, ...rest) => host.postMessage(outgoing(message), ...rest);
    const facade = new Proxy({}, { get: (_, key) => (key === "postMessage" ? post : host[key]) });
    // The SDK ignores a message unless `event.source` is `window.parent`, so the two change
    // together: listeners that the host added before ours see the real window in both.
    const isHostListening = () => /** @type {any} */ (window.event)?.source === host;
    Object.defineProperty(window, "parent", {
      configurable: true,
      get: () => (isHostListening() ? host : facade),
    });
    window.addEventListener("message", (event) => {
      if (event.source !== host) return;
      Object.defineProperty(event, "source", { value: facade });
      restoreIncoming(event.data);
    });
  }

  /** @type {Record<string, (first: any) => unknown>} */
  const firstArguments = {
    callTool: publicName,
    requestModal: (options) =>
      options?.template ? { ...options, template: publicUri(options.template) } : options,
  };
  const bridged = new WeakSet();

  function bridgeOpenAi() {
    for (const [method, translate] of Object.entries(firstArguments)) {
      const api = Reflect.get(window, "openai");
      const original = api?.[method];
      if (typeof original !== "function" || bridged.has(original)) continue;
      /** @type {(first: unknown, ...rest: unknown[]) => unknown} */
      const value = (first, ...rest) => original.call(api, translate(first), ...rest);
      bridged.add(value);
      if (!Reflect.set(api, method, value)) {
        // The object is frozen, so one that inherits from it takes its place.
        const heir = Object.create(api, { [method]: { value, enumerable: true } });
        Reflect.defineProperty(window, "openai", { value: heir });
      }
    }
  }

  if (window.parent !== window) bridgePostMessage();

  // A host may define `window.openai` late, or replace it. A setter would catch that, but would
  // make `"openai" in window` true in every host. The observer runs between any two scripts.
  bridgeOpenAi();
  const parsing = new MutationObserver(bridgeOpenAi);
  parsing.observe(document, { childList: true, subtree: true });
  window.addEventListener("load", () => parsing.disconnect());
  for (const type of ["readystatechange", "openai:set_globals", "message", "click"]) {
    window.addEventListener(type, bridgeOpenAi, true);
  }
}
