// Stateful servers on the official SDKs, behind two instances of the endpoint's function. The tests
// build on one another.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { connect, overHttp } from "../mcp.js";
import { ROOT, SCRATCH, freePort, rpc, start } from "./local.mjs";
import { Stack } from "./stack.mjs";
import { grantsOf, isForSessions } from "./template.mjs";

/** @type {(program: string, script: string) => Promise<{ origin: string, restart: () => Promise<void> }>} */
async function shop(program, script) {
  const port = await freePort();
  const run = () => start([program, join(ROOT, "checks/lambda/baskets", script), `${port}`], port);
  let server = await run();
  const restart = async () => void (server = await server.stop().then(run));
  return { origin: `http://127.0.0.1:${port}`, restart };
}

const shops = { ts: await shop("node", "server.mjs"), py: await shop(`${process.env.TOOLS}/python/bin/python`, "server.py") };
const config = join(SCRATCH, "sessions.toml");
/** @param {string} limits */
const configure = (limits) =>
  writeFileSync(
    config,
    `rules = "off"
     limits = { ${limits} }
     verticals.ts.url = "${shops.ts.origin}/mcp"
     verticals.py.url = "${shops.py.origin}/mcp"
     verticals.sse.url = "${shops.ts.origin}/sse"`,
  );
configure("sessions = 4");

const stack = new Stack();
stack.secret = { PORTICO_SECRET: "s".repeat(64) };
await stack.start(config);
assert.equal((await stack.deploy()).Status, "SUCCESS");
const instances = [await stack.anotherInstance("McpFunction"), await stack.anotherInstance("McpFunction")];
const useInstance = (/** @type {number} */ n) => stack.running.set("McpFunction", instances[n]);

/**
 * The basket of `user` at `shop`, through one of the instances, after adding `item` if there is one.
 * @type {(instance: number, shop: string, user?: string, item?: string) => Promise<string>}
 */
async function basket(instance, shop, user, item) {
  useInstance(instance);
  const name = `${shop}_${item ? "add_item" : "get_basket"}`;
  const result = await rpc(`${stack.api}/mcp`, "tools/call", { name, arguments: { item }, _meta: { "openai/subject": user } });
  assert.ok(!result.isError, JSON.stringify(result));
  return result.content[0].text;
}

for (const [name, { restart }] of Object.entries(shops)) {
  test(`${name}: two users' baskets stay apart, on both instances and after a restart`, async () => {
    for (const round of ["before", "after"]) {
      assert.equal(await basket(0, name, "ann", "lamp"), "lamp", round);
      assert.equal(await basket(1, name, "bob"), "", round);
      assert.equal(await basket(0, name, "bob", "desk"), "desk", round);
      assert.equal(await basket(1, name, "ann", "bulb"), "lamp,bulb", round);
      assert.equal(await basket(1, name, "bob"), "desk", round);
      assert.equal(await basket(0, name, undefined, "vase"), "vase", round);
      assert.equal(await basket(0, name), "", round);
      await restart();
    }
  });

  test(`${name}: a host that names no user keeps its basket for as long as it is connected`, async (t) => {
    const hosts = [await connect(t, overHttp(`${stack.api}/mcp`)), await connect(t, overHttp(`${stack.api}/mcp`))];
    const texts = [];
    for (const [host, instance, item] of /** @type {const} */ ([[0, 0, "lamp"], [1, 0, "desk"], [0, 1, "bulb"]])) {
      useInstance(instance);
      const { content } = await hosts[host].callTool({ name: `${name}_add_item`, arguments: { item } });
      texts.push(content[0].type === "text" && content[0].text);
    }
    assert.deepEqual(texts, ["lamp", "desk", "lamp,bulb"]);
  });
}

test("over HTTP+SSE baskets stay apart too, and a restart costs no call", async () => {
  for (const round of ["before", "after"]) {
    assert.equal(await basket(0, "sse", "ann", "lamp"), "lamp", round);
    assert.equal(await basket(0, "sse", "bob"), "", round);
    assert.equal(await basket(0, "sse", "ann"), "lamp", round);
    await shops.ts.restart();
  }
});

/** @param {number} count */
async function untilTheServerHas(count) {
  const deadline = Date.now() + 30_000;
  for (let open; (open = await (await fetch(`${shops.ts.origin}/sessions`)).json()) !== count; await sleep(100)) {
    assert.ok(Date.now() < deadline, `it has ${open} sessions`);
  }
}

test("the endpoint ends the sessions that are too many, and a refresh those that are idle", async () => {
  for (let user = 0; user < 10; user++) await basket(user % 2, "ts", `user ${user}`);
  await untilTheServerHas(4);
  configure('session_idle = "1ms"');
  await stack.invoke("RefreshFunction", {});
  await untilTheServerHas(0);
});

for (const id of ["McpFunction", "RefreshFunction"]) {
  test(`${id} needed all that it may do with sessions`, () => {
    assert.deepEqual(grantsOf(id, isForSessions).filter((it) => !stack.asked.get(id)?.has(it)), []);
  });
}
