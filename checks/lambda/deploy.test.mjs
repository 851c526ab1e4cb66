// Deploys that go wrong. The tests build on one another.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { SCRATCH, rpc } from "./local.mjs";
import { Stack } from "./stack.mjs";
import { comesAfter, functions } from "./template.mjs";

const config = join(SCRATCH, "deploy.toml");
const GOOD = 'brand = "${BRAND}"\n[verticals.bahn]\nbuiltin = "bahn"\nsettings.key = "${BAHN_KEY}"\n';
writeFileSync(config, GOOD);
const stack = new Stack();
await stack.start(config);
stack.secret = { PORTICO_SECRET: "s".repeat(64), BRAND: "Acme", BAHN_KEY: "k", UNUSED: "u" };
const version = async () => JSON.parse(await stack.operate(["status", "--format", "json"])).catalogVersion;

test("nothing live changes before the check, and nothing writes before the endpoint is new", () => {
  const live = functions.filter((id) => id !== "CheckFunction");
  for (const id of [...live, "ReadSecretPolicy", "PagesPolicy"]) assert.ok(comesAfter(id, "ConfigCheck"), id);
  for (const id of live.filter((it) => it !== "RefreshFunction")) assert.ok(comesAfter("RefreshFunction", id), id);
  assert.ok(comesAfter("FirstPublish", "RefreshFunction"));
});

test("a first deploy waits for its new role", async () => {
  stack.secretRefusals = 2;
  assert.equal((await stack.deploy()).Status, "SUCCESS");
  assert.equal(stack.secretRefusals, 0);
  assert.equal((await rpc(`${stack.api}/mcp`, "tools/list")).tools.length, 2);
});

test("a wrong config fails the check, and the rollback succeeds whatever it finds", async () => {
  const before = await version();
  for (const [text, cause] of /** @type {const} */ ([
    ["brnd = 1", /did you mean `brand`/],
    ['[verticals.a]\nbuiltin = "energy"', /no built-in vertical `energy`/],
    ['[verticals.a]\ncommand = ["npx"]', /runs only locally/],
    // Only the refresh function knows the API's own URL.
    ['[access.oauth]\nissuer = "https://id.example"', /public_url/],
  ])) {
    writeFileSync(config, text);
    for (const step of ["ConfigCheck", "FirstPublish"]) {
      assert.match((await stack.tell(step, "Update", { Code: "2" })).Reason, cause);
      assert.equal((await stack.tell(step, "Update")).Status, "SUCCESS");
    }
  }
  writeFileSync(config, GOOD);
  assert.equal(await version(), before);
});

test("the check publishes nothing, and the step after it does", async () => {
  const before = await version();
  writeFileSync(config, `${GOOD}[verticals.flug]\nbuiltin = "flug"`);
  assert.equal((await stack.tell("ConfigCheck", "Update", { Code: "3" })).Status, "SUCCESS");
  assert.equal(await version(), before);
  assert.equal((await stack.tell("FirstPublish", "Update", { Code: "3" })).Status, "SUCCESS");
  assert.equal(await version(), before + 1);
});

test("the pages' secret follows a rotation, and has no vertical's credential", async () => {
  stack.secret.PORTICO_SECRET = "t".repeat(64);
  await stack.invoke("RefreshFunction", {});
  assert.deepEqual(stack.pagesSecret, { PORTICO_SECRET: "t".repeat(64), BRAND: "Acme" });
});
