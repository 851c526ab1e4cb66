// Holds template.yaml against the code, by running a stack from its deploy on. The tests build on
// one another, and the last judges all that the others made the functions do.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT, SCRATCH, SEARCH, portico, rpc, serve } from "./local.mjs";
import { Stack } from "./stack.mjs";
import { binaryOf, functionFor, functions, grantsOf, isForSessions, resources, tables } from "./template.mjs";

const config = join(SCRATCH, "stack.toml");
const demo = readFileSync(join(ROOT, "portico.toml"), "utf8");
const additions = 'openai_apps_challenge = "${CHALLENGE}"\nlimits.calls_per_minute = 600\n';
writeFileSync(config, additions + demo);

const stack = new Stack();
await stack.start(config);

test("every route in the code is mapped to its function", () => {
  for (const id of functions.filter((it) => binaryOf(it) !== "refresh")) {
    const source = readFileSync(join(ROOT, "functions", binaryOf(id), "src/lib.rs"), "utf8");
    const paths = [...source.matchAll(/(?:^ +\(|\.route\()"(\/[^"]*)",/gm)].map(([, it]) => it);
    assert.ok(paths.length > 0, `no route was found for ${id}`);
    for (const path of paths) {
      assert.equal(functionFor("POST", path.replaceAll(/\{.*?\}/g, "x")), id, path);
    }
  }
});

test("the tables are the ones that the code creates", async () => {
  for (const [TableName, id] of tables) {
    /** @type {(operation: string) => Promise<any>} */
    const ask = async (it) => (await stack.askStore(it, JSON.stringify({ TableName }))).json();
    const { TimeToLiveDescription } = await ask("DescribeTimeToLive");
    const declared = resources[id].Properties;
    assert.deepEqual(shapeOf(declared), shapeOf((await ask("DescribeTable")).Table));
    assert.equal(declared.TimeToLiveSpecification?.AttributeName, TimeToLiveDescription.AttributeName);
  }
});

/** @param {any} table */
function shapeOf({ KeySchema, AttributeDefinitions, GlobalSecondaryIndexes = [] }) {
  const indexes = GlobalSecondaryIndexes.map((/** @type {any} */ it) => [it.IndexName, it.KeySchema, it.Projection]);
  return { KeySchema, attributes: new Set(AttributeDefinitions), indexes: new Set(indexes) };
}

test("a deploy whose secret lacks a key fails and names it, and can be rolled back", async () => {
  stack.secret = { PORTICO_SECRET: "s".repeat(64) };
  const told = await stack.deploy();
  assert.equal(told.Status, "FAILED");
  assert.match(told.Reason, /CHALLENGE is not set/);
  assert.equal((await stack.tell("ConfigCheck", "Delete")).Status, "SUCCESS");
});

test("a deploy ends with the demo published, and the secret's values in the config", async () => {
  stack.secret.CHALLENGE = "from-the-secret";
  assert.equal((await stack.deploy()).Status, "SUCCESS");
  const challenge = await fetch(`${stack.api}/.well-known/openai-apps-challenge`);
  assert.equal(await challenge.text(), "from-the-secret");
  assert.equal((await stack.invoke("RefreshFunction", {})).catalogVersion, 1);
  assert.equal((await stack.tell("ConfigCheck", "Update", { Code: "2" })).Status, "SUCCESS");
});

test("a refresh reports the metric that its alarm waits for", () => {
  const { MetricName } = resources.StaleRefreshAlarm.Properties;
  const metric = new RegExp(`"Namespace":"Portico/portico".*"${MetricName}":1`);
  assert.match(stack.running.get("RefreshFunction")?.log() ?? "", metric);
});

test("a call is logged and stored, and a widget is served", async () => {
  const mcp = `${stack.api}/mcp`;
  await rpc(mcp, "tools/call", { ...SEARCH, _meta: { "openai/session": "a-conversation" } });
  const refused = { jsonrpc: "2.0", method: "tools/call", params: { name: SEARCH.name } };
  await fetch(mcp, { method: "POST", body: JSON.stringify([1, 2].map((id) => ({ id, ...refused }))) });
  const uri = "ui://hotel/widget/hotel-results.html";
  assert.match((await rpc(mcp, "resources/read", { uri })).contents[0].text, /<html/);
  await rpc(`${mcp}/v/1`, "tools/list");

  const stored = (await stack.operate(["logs", "--format", "json"])).split("\n");
  assert.deepEqual(stored.map((line) => JSON.parse(line).status).sort(), ["blocked", "blocked", "ok"]);
  assert.match(stack.running.get("McpFunction")?.log() ?? "", /"Namespace":"Portico\/portico"/);
});

test("the pages are closed, and with a token every link on them leads somewhere", async () => {
  const headers = { authorization: `Bearer ${await stack.operate(["token"])}`, accept: "text/html" };
  const paths = new Set(["/dashboard", "/logs", "/logs?status=blocked", "/sandbox"]);
  for (const path of paths) assert.equal((await fetch(stack.api + path)).status, 401, path);
  paths.add("/logs?conversation=a-conversation");

  // A set also walks what is added to it on the way.
  const seen = new Set();
  for (const path of paths) {
    const reply = await fetch(stack.api + path, { headers });
    assert.equal(reply.status, 200, path);
    for (const [, link] of (await reply.text()).matchAll(/(?:href|src)="(\/[^"#]*)/g)) {
      const [route] = link.split("?");
      if (!seen.has(route)) paths.add(link.replaceAll(/&(amp|#38);/g, "&"));
      seen.add(route);
    }
  }
  assert.ok(paths.has("/logs/insights") && paths.has("/versioning"), [...paths].join());
});

test("the sandbox reaches the endpoint through the gateway", async () => {
  const headers = { authorization: `Bearer ${await stack.operate(["token"])}`, accept: "application/json" };
  assert.match(await (await fetch(`${stack.api}/sandbox`, { headers })).text(), /hotel_searchHotels/);
});

test("the pages and the refresh see failing calls, and every function's pages show a freeze", async () => {
  const call = { name: "flug_getFlightDetails", arguments: { flightId: "none" } };
  for (let n = 0; n < 5; n++) assert.ok((await rpc(`${stack.api}/mcp`, "tools/call", call)).isError);
  const headers = { authorization: `Bearer ${await stack.operate(["token"])}` };
  const page = async (/** @type {string} */ path) => (await fetch(stack.api + path, { headers })).text();
  assert.match(await page("/dashboard"), /flug has been failing since/);
  assert.equal((await stack.invoke("RefreshFunction", {})).catalogVersion, 1);

  await stack.operate(["freeze"]);
  for (const path of ["/dashboard", "/logs", "/sandbox"]) assert.match(await page(path), /Frozen by/, path);
  await stack.operate(["unfreeze"]);
});

test("--stack operates the stack, and --remote gives a team its preview", async () => {
  assert.equal(JSON.parse(await stack.operate(["refresh", "--format", "json"])).catalogVersion, 1);
  assert.match(await stack.operate(["status"]), /hotel/);
  assert.match(await stack.operate(["list"]), /hotel_searchHotels/);

  const env = { PORTICO_TOKEN: await stack.operate(["token", "--vertical", "flug"]) };
  // Doctor's one complaint is true: the stand-in is on loopback.
  const stdout = /^error +public_url .*takes yours\n\nErrors: 1\. /ms;
  await assert.rejects(stack.operate(["doctor"], env), { stdout });
  const { PORTICO_SECRET, ...unsigned } = stack.secret;
  stack.secret = unsigned;
  await assert.rejects(stack.operate(["doctor"], env), { stdout: /^error +PORTICO_SECRET /m });
  stack.secret = { ...unsigned, PORTICO_SECRET };
  const preview = await portico(["preview", "flug", "--remote", stack.api], env);
  assert.equal((await rpc(preview, "tools/list")).tools.length, 3);

  const elsewhere = portico(["status", "--stack", "absent"], { AWS_ENDPOINT_URL: stack.aws });
  await assert.rejects(elsewhere, /no Portico stack named absent/);
});

test("an operator's keys may be in a profile, and a function's at an address", async () => {
  const file = join(SCRATCH, "credentials");
  writeFileSync(file, "[operator]\naws_access_key_id = dummy\naws_secret_access_key = dummy\n");
  const profile = { AWS_ACCESS_KEY_ID: "", AWS_PROFILE: "operator", AWS_SHARED_CREDENTIALS_FILE: file };
  assert.match(await stack.operate(["status"], profile), /hotel/);

  const keys = { AccessKeyId: "McpFunction", SecretAccessKey: "dummy", Token: "dummy" };
  const address = await serve(async () => ({ body: JSON.stringify({ ...keys, Expiration: "2100-01-01T00:00:00Z" }) }));
  const env = { AWS_ACCESS_KEY_ID: "", AWS_CONTAINER_CREDENTIALS_FULL_URI: address };
  stack.running.set("McpFunction", await stack.anotherInstance("McpFunction", env));
  assert.match(JSON.stringify(await rpc(`${stack.api}/mcp`, "tools/list")), /hotel_searchHotels/);
});

test("a team plans and writes with a named token, which opens the pages until it is revoked", async () => {
  const token = await stack.operate(["token", "--name", "bahn-ci", "--vertical", "bahn", "--write"]);
  /** @param {string[]} args */
  const team = (...args) => portico([...args, "--remote", stack.api], { PORTICO_TOKEN: token });
  const saved = join(SCRATCH, "bahn.json");
  writeFileSync(saved, await portico(["list", "--vertical", "bahn", "--format", "json"]));
  assert.match(await team("plan", "bahn", saved), /No call that works today would fail/);
  for (const command of [["refresh"], ["suspend", "bahn"], ["resume", "bahn"]]) await team(...command);
  assert.match(await team("audit"), /suspend bahn, by bahn-ci \(verified\)/);

  const headers = { authorization: `Bearer ${token}` };
  for (const path of ["/dashboard", "/logs", "/sandbox"]) {
    assert.equal((await fetch(stack.api + path, { headers })).status, 200, path);
  }
  await stack.operate(["revoke", "bahn-ci"]);
  await assert.rejects(team("suspend", "bahn"), /revoked/);
});

test("after many commits, a refresh removes what nothing refers to", async () => {
  const count = async () => {
    const scanned = await stack.askStore("Scan", JSON.stringify({ TableName: "portico-control", Select: "COUNT" }));
    return /** @type {any} */ (await scanned.json()).Count;
  };
  for (let round = 0; round < 12; round++) await stack.operate([round % 2 ? "resume" : "suspend", "bahn"]);
  const before = await count();
  await stack.invoke("RefreshFunction", {});
  assert.ok((await count()) < before);
});

test("a refresh moves the minutes of a past hour into one item", async () => {
  const [TableName, now] = ["portico-telemetry", Math.floor(Date.now() / 1000)];
  const hour = now - (now % 3600) - 3 * 3600;
  for (const start of [hour, hour + 60]) {
    const key = { pk: { S: "M#hotel#0" }, sk: { S: `${String(start).padStart(12, "0")}#2` } };
    const Item = { ...key, fmt: { N: "2" }, exp: { N: String(now + 3600) }, tok: { S: "a" }, calls: { N: "3" } };
    await stack.askStore("PutItem", JSON.stringify({ TableName, Item }));
  }
  await stack.invoke("RefreshFunction", {});
  const query = { TableName, KeyConditionExpression: "pk = :pk", ExpressionAttributeValues: { ":pk": { S: "H#hotel#0" } } };
  const { Items } = /** @type {any} */ (await (await stack.askStore("Query", JSON.stringify(query))).json());
  assert.deepEqual(Items.map((/** @type {any} */ it) => it.calls.N), ["6"]);
});

// sessions.test.mjs does the same for what sessions need.
for (const id of functions) {
  test(`${id} may do exactly what it did`, () => {
    assert.deepEqual(new Set(grantsOf(id, (it) => !isForSessions(it))), stack.asked.get(id));
  });
}
