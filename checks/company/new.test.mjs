// The functions of the crate that `new` wrote, from their bundle.

import assert from "node:assert/strict";
import { test } from "node:test";

import { rpc } from "../lambda/local.mjs";
import { Stack } from "../lambda/stack.mjs";
import { unpack } from "./unpack.mjs";

test("the stack serves the crate's tool, and shows it", async () => {
  const stack = new Stack();
  const { built, config } = unpack();
  await stack.start(config, built);
  stack.secret = { PORTICO_SECRET: "s".repeat(64) };
  assert.equal((await stack.deploy()).Status, "SUCCESS");

  const result = await rpc(`${stack.api}/mcp`, "tools/call", { name: "energy_estimate_price" });
  assert.deepEqual(result.structuredContent, { total_cents: 250 });
  const headers = { authorization: `Bearer ${await stack.operate(["token"])}` };
  assert.match(await (await fetch(`${stack.api}/dashboard`, { headers })).text(), /car-hire_estimate_price/);
});
