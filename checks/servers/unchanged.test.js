import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, overHttp, overStdio, setting } from "../mcp.js";

const servers = [
  {
    prefix: "everything",
    open: () => overStdio("mcp-server-everything", "stdio"),
    calls: [
      { name: "echo", arguments: { message: 'Grüße 😀 "quoted"\n' } },
      { name: "get-sum", arguments: { a: 0.1, b: 0.2 } },
      { name: "get-tiny-image", arguments: {} },
      { name: "get-annotated-message", arguments: { messageType: "error", includeImage: true } },
      { name: "get-structured-content", arguments: { location: "Chicago" } },
      { name: "get-resource-links", arguments: { count: 2 } },
    ],
  },
  {
    prefix: "clock",
    open: () => overStdio("mcp-server-time", "--local-timezone", "UTC"),
    calls: [
      {
        name: "convert_time",
        arguments: { source_timezone: "UTC", time: "12:00", target_timezone: "Asia/Tokyo" },
      },
      { name: "get_current_time", arguments: { timezone: "Nowhere/Land" } },
    ],
  },
  {
    prefix: "budget",
    open: () => overHttp(setting("BUDGET_URL")),
    calls: [{ name: "get-budget-data", arguments: {} }],
  },
];

/**
 * Takes the prefix out of names and URIs.
 * @param {string} prefix
 * @param {unknown} value
 * @returns {unknown}
 */
function unprefixed(prefix, value) {
  const text = JSON.stringify(value);
  return JSON.parse(text.replaceAll(`${prefix}_`, "").replaceAll(`://${prefix}/`, "://"));
}

/**
 * @param {string} prefix
 * @param {string} uri
 */
function publicUri(prefix, uri) {
  return uri.replace("://", `://${prefix}/`);
}

/**
 * Takes out what the proxy adds to a widget: the bridge script and a domain.
 * @param {{ uri: string, text?: string, _meta?: Record<string, unknown> }} item
 */
function withoutHostParts(item) {
  if (!item.uri.startsWith("ui://")) return item;
  const meta = Object.entries(item._meta ?? {}).filter(([key]) => key !== "openai/widgetDomain");
  return {
    ...item,
    text: item.text?.replace(/<script data-portico-bridge>.*?<\/script>/s, ""),
    _meta: meta.length > 0 ? Object.fromEntries(meta) : undefined,
  };
}

for (const { prefix, open, calls } of servers) {
  test(`${prefix} is the same behind the proxy`, async (t) => {
    const direct = await connect(t, open());
    const proxied = await connect(t, overHttp(`${setting("URL")}/mcp`));
    /** @type {(viaProxy: unknown, original: unknown) => void} */
    const assertSame = (viaProxy, original) =>
      assert.deepEqual(unprefixed(prefix, viaProxy), JSON.parse(JSON.stringify(original)));
    /** @param {{ name: string }} entry */
    const isOurs = ({ name }) => name.startsWith(`${prefix}_`);

    await t.test("tools", async () => {
      const { tools } = await proxied.listTools();
      assertSame(tools.filter(isOurs), (await direct.listTools()).tools);
    });

    for (const call of calls) {
      await t.test(`a call of ${call.name}`, async () => {
        const result = await proxied.callTool({ ...call, name: `${prefix}_${call.name}` });
        assertSame(result, await direct.callTool(call));
      });
    }

    if (prefix === "everything") {
      await t.test("prompts and their completion", async () => {
        const { prompts } = await proxied.listPrompts();
        assertSame(prompts.filter(isOurs), (await direct.listPrompts()).prompts);
        /** @type {(client: typeof direct, start: string) => Promise<unknown>} */
        const use = async (client, start) => [
          await client.getPrompt({ name: `${start}args-prompt`, arguments: { city: "Oslo" } }),
          await client.complete({
            ref: { type: "ref/prompt", name: `${start}completable-prompt` },
            argument: { name: "department", value: "E" },
          }),
        ];
        assertSame(await use(proxied, `${prefix}_`), await use(direct, ""));
      });
    }

    if (direct.getServerCapabilities()?.resources) {
      await t.test("resources", async () => {
        const { resources } = await direct.listResources();
        const listed = (await proxied.listResources()).resources;
        assertSame(listed.filter(({ uri }) => uri.includes(`://${prefix}/`)), resources);
        for (const { uri } of resources) {
          const read = await proxied.readResource({ uri: publicUri(prefix, uri) });
          assertSame({ ...read, contents: read.contents.map(withoutHostParts) }, await direct.readResource({ uri }));
        }
      });
    }
  });
}
