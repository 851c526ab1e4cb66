import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { connect, overHttp, setting } from "../mcp.js";
import { newHost, signIn } from "./host.js";

const [url, team] = [setting("URL"), setting("TEAM")];

/** @param {string[]} args */
const portico = (...args) => execFileSync(setting("PORTICO"), args, { encoding: "utf8" }).trim();

/**
 * The claims that the team's server verified.
 * @param {import("@modelcontextprotocol/client").Client} client
 * @param {string} name
 */
async function claimsSeenBy(client, name) {
  const result = await client.callTool({ name, arguments: {} });
  assert.ok(!result.isError, JSON.stringify(result));
  return /** @type {import("jose").JWTPayload} */ (result.structuredContent);
}

const preview = portico("preview", "shop", "--public-url", url);
for (const [kind, endpoint, resource, mode] of /** @type {const} */ ([
  ["merged", `${url}/mcp`, `${url}/mcp`, "auto"],
  ["scoped", `${url}/mcp/scope/shop`, `${url}/mcp/scope/shop`, "legacy"],
  ["/api", `${url}/api/mcp`, `${url}/api/mcp`, "legacy"],
  ["preview", preview, `${url}/mcp`, "legacy"],
])) {
  test(`a user signs in at the ${kind} URL, and the team learns who it is`, async (t) => {
    const host = newHost();
    const transport = new StreamableHTTPClientTransport(new URL(endpoint), { authProvider: host });
    const client = await connect(t, transport, mode);
    await assert.rejects(claimsSeenBy(client, "shop_get_orders"), UnauthorizedError);

    const [opened] = host.opened;
    const asked = Object.fromEntries(opened.searchParams);
    assert.equal(asked.client_id, (await host.clientInformation())?.client_id);
    assert.deepEqual([asked.code_challenge_method, asked.resource], ["S256", resource]);
    await transport.finishAuth(await signIn(opened, "ada"));

    const { iat, exp, ...claims } = await claimsSeenBy(client, "shop_get_orders");
    assert.deepEqual(claims, { iss: url, aud: `${team}/signed`, sub: "ada", email: "ada@example.com" });
    assert.ok(Number(exp) - Number(iat) <= 300);
  });
}

test("with nobody signed in, the JWT names nobody", async (t) => {
  const claims = await claimsSeenBy(await connect(t, overHttp(`${url}/mcp`)), "shop_get_items");
  assert.deepEqual(Object.keys(claims).sort(), ["aud", "exp", "iat", "iss"]);
});

test("a new key is published before it signs, and a command's probes are verified too", async (t) => {
  portico("rotate-key");
  const { verticals } = JSON.parse(portico("refresh", "--format", "json"));
  assert.deepEqual(verticals.filter((/** @type {{ down: unknown }} */ it) => it.down), []);
  await claimsSeenBy(await connect(t, overHttp(`${url}/mcp`)), "shop_get_items");
});

test("one token from the issuer serves many calls", async (t) => {
  const client = await connect(t, overHttp(`${url}/mcp`));
  const calls = Array.from({ length: 20 }, () => claimsSeenBy(client, "stock_get_items"));
  const seen = await Promise.all(calls);
  assert.deepEqual([seen[0].client_id, seen[0].scope], ["portico", "stock.read"]);
  assert.equal(new Set(seen.map((claims) => claims.jti)).size, 1);
});

test("doctor finds the issuer fit for hosts", () => {
  assert.match(portico("doctor", url), /^ok +OAuth/m);
});
