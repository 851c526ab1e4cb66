import assert from "node:assert/strict";
import { test } from "node:test";
import { SSEClientTransport } from "@modelcontextprotocol/client";
import { connect, LEGACY, MODERN, overHttp, overStdio, setting } from "../mcp.js";
import search from "./search.json" with { type: "json" };

const endpoint = `${setting("URL")}/mcp`;
const name = "hotel_searchHotels";

const transports = {
  HTTP: () => overHttp(endpoint),
  stdio: () => overStdio(setting("PORTICO"), "serve"),
};
const negotiations = /** @type {const} */ ([
  ["legacy", LEGACY],
  ["auto", MODERN],
  [{ pin: MODERN }, MODERN],
]);

/**
 * The client checks every reply against MCP's schema, and a result against the tool's own.
 * @param {import("@modelcontextprotocol/client").Client} client
 */
async function listAndCall(client) {
  const { tools } = await client.listTools();
  const names = tools.map((tool) => tool.name);
  assert.ok(names.includes(name) && !names.includes("versicherung_estimateInsuranceRisk"));

  const found = await client.callTool({ name, arguments: search });
  assert.ok(!found.isError);
  assert.match(JSON.stringify(found.structuredContent), /Berlin/);

  const refused = await client.callTool({ name, arguments: { ...search, checkOut: undefined } });
  assert.equal(refused.isError, true);
  assert.match(JSON.stringify(refused.content), /checkOut/);
  await assert.rejects(client.callTool({ name: "hotel_nothing" }), { code: -32602 });

  const { resources } = await client.listResources();
  assert.ok(resources.some(({ uri }) => uri.startsWith("ui://")));
  for (const { uri } of resources) {
    assert.equal((await client.readResource({ uri })).contents[0].uri, uri);
  }
}

for (const [transport, open] of Object.entries(transports)) {
  for (const [mode, version] of negotiations) {
    test(`the TypeScript client works over ${transport} in mode ${JSON.stringify(mode)}`, async (t) => {
      const client = await connect(t, open(), mode);
      assert.equal(client.getNegotiatedProtocolVersion(), version);
      await listAndCall(client);
    });
  }
}

test("the HTTP+SSE client works beside a Streamable HTTP client", async (t) => {
  const old = await connect(t, new SSEClientTransport(new URL(endpoint)));
  const current = await connect(t, overHttp(endpoint));
  await Promise.all([listAndCall(old), listAndCall(current), old.ping()]);
});
