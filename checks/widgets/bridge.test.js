// The bridge's corners, tried from inside a widget that Portico served.
import assert from "node:assert/strict";
import { test } from "node:test";
import { before, stage, withOpenAi } from "./stage.js";

const { EXAMPLES_URL } = process.env;

/**
 * The frame of a widget that keeps the bridge, and has `body` in place of all else.
 * @param {import("node:test").TestContext} t
 * @param {{tool?: string, edit?: (html: string) => string, body?: string}} options
 */
async function frameOf(t, { tool = "clock_get-time", edit = (html) => html, body = "" } = {}) {
  const empty = (/** @type {string} */ html) => `${html.slice(0, html.indexOf("</script>"))}</script>${body}<p>Ready`;
  const { page, widget, calls } = await stage(t, EXAMPLES_URL, tool, { edit: (html) => edit(empty(html)) });
  await widget.getByText("Ready").waitFor();
  return { frame: page.frames()[1], calls };
}

/**
 * Runs in the widget: one request to the host, whose reply counts only if it comes from `parent`.
 * @param {{method: string, params: object}} request
 * @returns {Promise<any>}
 */
function ask(request) {
  const id = Math.random();
  return new Promise((resolve) => {
    addEventListener("message", ({ source, data }) => source === parent && data.id === id && resolve(data));
    parent.postMessage({ jsonrpc: "2.0", id, ...request }, "*");
  });
}

test("a widget reaches only its own vertical, by either spelling", async (t) => {
  const { frame, calls } = await frameOf(t);
  for (const name of ["get-time", "clock_get-time", "second-clock_get-time", "constructor"]) {
    await frame.evaluate(ask, { method: "tools/call", params: { name } });
  }
  assert.deepEqual(
    calls.map(({ name }) => name),
    ["clock_get-time", "clock_get-time", "clock_second-clock_get-time", "clock_constructor"],
  );
});

for (const [tool, own, published] of [
  ["clock_get-time", "ui://get-time/mcp-app.html", "ui://clock/get-time/mcp-app.html"],
  ["system-monitor_get-system-info", "ui://system-monitor/mcp-app.html", "ui://system-monitor/system-monitor/mcp-app.html"],
]) {
  test(`${own} is read by its own URI and by its public one`, async (t) => {
    const { frame } = await frameOf(t, { tool });
    for (const uri of [own, published]) {
      const { result } = await frame.evaluate(ask, { method: "resources/read", params: { uri } });
      assert.equal(result.contents[0].uri, uri);
    }
  });
}

test("only the team's URIs get its prefix, in every message that holds one", async (t) => {
  // Stands where the host's window does, and keeps what the bridge passes on.
  const spy = "window.sent = []; window.parent = { postMessage: (it) => sent.push(it.params) }";
  const { frame } = await frameOf(t, { edit: before(`${spy}; window.openai = {}`) });
  const sent = await frame.evaluate(() => {
    const { openai, sent } = /** @type {any} */ (window);
    const file = { resourceUri: "codex-file://opened" };
    Object.assign(openai, { toolInput: { file }, toolOutput: { file, exports: ["export://e-17"] } });
    const post = (/** @type {string} */ method, /** @type {object} */ params) => parent.postMessage({ method, params }, "*");
    for (const uri of ["host-resource://x", file.resourceUri, "export://e-18"]) post("resources/read", { uri });
    const link = { type: "resource_link", uri: "ui://a.html" };
    post("ui/download-file", { contents: [link, { type: "resource", resource: { uri: "ui://a.csv" } }] });
    post("ui/update-model-context", { content: [link] });
    return sent;
  });
  const link = { type: "resource_link", uri: "ui://clock/a.html" };
  assert.deepEqual(sent, [
    { uri: "host-resource://x" },
    { uri: "codex-file://opened" },
    { uri: "export://clock/e-18" },
    { contents: [link, { type: "resource", resource: { uri: "ui://a.csv" } }] },
    { content: [link] },
  ]);
});

test("a widget is told its tool's own name", async (t) => {
  const { frame } = await frameOf(t);
  const { result } = await frame.evaluate(ask, { method: "ui/initialize", params: {} });
  assert.equal(result.hostContext.toolInfo.tool.name, "get-time");
  assert.equal(await frame.evaluate("'openai' in window"), false);
});

test("window.openai.callTool reaches the vertical", async (t) => {
  const { frame, calls } = await frameOf(t, { edit: withOpenAi });
  const result = await frame.evaluate("openai.callTool('get-time', {})");
  assert.deepEqual(calls, [{ name: "clock_get-time", result }]);
});

test("a host's own listener still finds its messages coming from window.parent", async (t) => {
  const listener = "addEventListener('message', (event) => (window.sawParent = event.source === window.parent))";
  const { frame } = await frameOf(t, { edit: before(listener) });
  await frame.evaluate(ask, { method: "ping", params: {} });
  assert.equal(await frame.evaluate("sawParent"), true);
});

const ECHO = "{ theme: 'dark', callTool: (name) => name, requestModal: (options) => options.template }";
const USE = "<script>window.seen = [openai.callTool('get-time'), openai.requestModal({ template: 'ui://a.html' }), openai.theme]</script>";
for (const [when, options] of Object.entries({
  "before the bridge": { edit: before(`window.openai = ${ECHO}`), body: USE },
  "after the bridge": { body: `<script>window.openai = ${ECHO}</script>${USE}` },
  frozen: { edit: before(`window.openai = Object.freeze(${ECHO})`), body: USE },
})) {
  test(`window.openai is bridged when the host defines it ${when}`, async (t) => {
    const { frame } = await frameOf(t, options);
    assert.deepEqual(await frame.evaluate("seen"), ["clock_get-time", "ui://clock/a.html", "dark"]);
  });
}
