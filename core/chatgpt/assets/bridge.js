// Runs first in a widget, and gives its tool names and URIs their public form on the way out.
// Lines that start with a slash or a star are dropped when it is served, and it must stay ASCII.

/**
 * @param {object} names
 * @param {string} names.prefix
 * @param {[string, string][]} names.tools The team's name and the public name of each tool.
 * @param {string[]} names.schemes Those of the URIs that the team lists, in lower case.
 * @param {string[]} names.lookalikes Starts of the team's own URIs that already look prefixed.
 */
// eslint-disable-next-line no-unused-vars -- the proxy appends the call
function installBridge({ prefix, tools, schemes, lookalikes }) {
  const publicNames = new Map(tools);
  const ownNames = new Map(tools.map(([own, published]) => [published, own]));

  // Both mappings leave a public name as it is, because a call may pass the bridge twice:
  // a host's `window.openai` can itself be built on `window.parent`.

  /** @param {unknown} name */
  function publicName(name) {
    if (typeof name !== "string" || ownNames.has(name)) return name;
    return publicNames.get(name) ?? (name.startsWith(`${prefix}_`) ? name : `${prefix}_${name}`);
  }

  // A host gives a file viewer a URI of its own, and answers that read itself. So a URI counts as
  // the team's only if its scheme is one that the team lists, or has used in a result.
  const ownSchemes = new Set(schemes);
  const hostsUris = new Set();

  /** @param {any} input */
  function noteInput(input) {
    if (input?.file?.resourceUri) hostsUris.add(input.file.resourceUri);
  }

  /** @param {unknown} value */
  function noteResult(value) {
    if (value && typeof value === "object") return Object.values(value).forEach(noteResult);
    const [, scheme] = (typeof value === "string" && /^([a-z][\w+.-]{0,31}):\S/i.exec(value)) || [];
    if (scheme && !hostsUris.has(value)) ownSchemes.add(scheme.toLowerCase());
  }

  /** @param {unknown} uri */
  function publicUri(uri) {
    if (typeof uri !== "string" || /^(https?|data|mailto|tel):/i.test(uri)) return uri;
    const [, scheme, name, rest] = /^(([a-z][\w+.-]*):(?:\/\/)?)(.*)$/is.exec(uri) ?? [];
    const openai = Reflect.get(window, "openai");
    noteInput(openai?.toolInput);
    if (!scheme || hostsUris.has(uri)) return uri;
    if (!ownSchemes.has(name.toLowerCase())) noteResult(openai?.toolOutput);
    if (!ownSchemes.has(name.toLowerCase())) return uri;
    const isOwn = (/** @type {string} */ text) => lookalikes.some((own) => text.startsWith(own));
    const unprefixed = scheme + rest.slice(prefix.length + 1);
    const isPublic = rest.startsWith(`${prefix}/`) && (!isOwn(uri) || isOwn(unprefixed));
    return isPublic ? uri : `${scheme}${prefix}/${rest}`;
  }

  /** @param {any} block */
  const publicLink = (block) =>
    block?.type === "resource_link" ? { ...block, uri: publicUri(block.uri) } : block;
  /** @param {unknown} blocks */
  const publicLinks = (blocks) => (Array.isArray(blocks) ? blocks.map(publicLink) : publicLink(blocks));

  /**
   * For each method, the parameter that holds names, and how it gets its public form.
   * @type {Map<unknown, [string, (value: unknown) => unknown]>}
   */
  const translations = new Map([
    ["tools/call", ["name", publicName]],
    ["resources/read", ["uri", publicUri]],
    ["resources/subscribe", ["uri", publicUri]],
    ["resources/unsubscribe", ["uri", publicUri]],
    ["ui/download-file", ["contents", publicLinks]],
    ["ui/message", ["content", publicLinks]],
    ["ui/update-model-context", ["content", publicLinks]],
  ]);

  /**
   * The URI that each unanswered `resources/read` asked for, by request id.
   * @type {Map<unknown, unknown>}
   */
  const reads = new Map();

  /** @param {any} message */
  function outgoing(message) {
    const params = message?.params;
    const translation = translations.get(message?.method);
    if (!translation || !params?.[translation[0]]) return message;
    if (message.method === "resources/read") reads.set(message.id, params.uri);
    const [key, translate] = translation;
    return { ...message, params: { ...params, [key]: translate(params[key]) } };
  }

  /**
   * Gives back their own spelling to the names that a widget may compare with its constants.
   * @param {any} message
   */
  function restoreIncoming(message) {
    const tool = (message?.result?.hostContext ?? message?.params)?.toolInfo?.tool;
    if (ownNames.has(tool?.name)) tool.name = ownNames.get(tool.name);
    if (message?.method === "ui/notifications/tool-input") noteInput(message.params?.arguments);
    const result = message?.method === "ui/notifications/tool-result" ? message.params : message?.result;
    if (result?.content) noteResult([result.content, result.structuredContent, result._meta]);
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
