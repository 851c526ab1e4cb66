// `cargo lambda watch`, as CONTRIBUTING.md has it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { ROOT, SEARCH, freePort, rpc, start, startStore } from "./local.mjs";

test("one port serves the endpoint and the pages, and a call shows in /logs", async () => {
  const port = await freePort();
  const address = ["--invoke-address", "127.0.0.1", "--invoke-port", `${port}`];
  const env = { PORTICO_STORE: await startStore() };
  await start(["cargo-lambda", "lambda", "watch", "--ignore-changes", ...address], port, { cwd: ROOT, env });
  const origin = `http://127.0.0.1:${port}`;

  assert.ok((await rpc(`${origin}/mcp`, "tools/call", SEARCH)).structuredContent.hotels.length > 0);
  for (const path of ["/dashboard", "/sandbox"]) {
    const page = await fetch(origin + path, { headers: { accept: "application/json" } });
    assert.match(await page.text(), /hotel_searchHotels/, path);
  }

  // A large reply is lost now and then, if the function closes the connection that carried it.
  for (let lists = 0; lists < 500; lists++) await rpc(`${origin}/mcp`, "tools/list");

  // The record is written after the reply.
  let logs = "";
  for (let tries = 0; tries < 100 && !logs.includes(SEARCH.name); tries++) {
    await sleep(100);
    logs = await (await fetch(`${origin}/logs`, { headers: { accept: "application/json" } })).text();
  }
  assert.equal(JSON.parse(logs).calls[0].tool, SEARCH.name);
});
