import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { connect, overHttp, setting } from "../mcp.js";

const VERTICALS = ["typescript", "opened", "python"];
const SERVERS = [
  { program: "node", file: "server.js", port: setting("TYPESCRIPT_PORT") },
  { program: "python", file: "server.py", port: setting("PYTHON_PORT") },
];

/** @type {import("node:child_process").ChildProcess[]} */
let running = [];

async function stop() {
  await Promise.all(running.map((server) => server.kill("SIGKILL") && once(server, "exit")));
}
after(stop);

/** @param {string[]} changes */
async function deploy(changes) {
  await stop();
  const env = { ...process.env, CHANGES: changes.join() };
  running = SERVERS.map(({ program, file }) =>
    spawn(program, [`${import.meta.dirname}/${file}`], { env, stdio: "ignore" }),
  );
  for (const [index, { file, port }] of SERVERS.entries()) {
    while (!(await fetch(`http://127.0.0.1:${port}/`).catch(() => null))) {
      assert.equal(running[index]?.exitCode, null, `${file} has ended`);
      await setTimeout(100);
    }
  }
}

/**
 * Runs a command, and waits until the proxy serves what it has written.
 * @param {string[]} command
 */
async function portico(...command) {
  const target = ["--config", `${import.meta.dirname}/portico.toml`, "--data", `${setting("SCRATCH")}/proxy.data`];
  const output = execFileSync(setting("PORTICO"), [...command, ...target, "--format", "json"]);
  const outcome = JSON.parse(output.toString());
  for (;;) {
    const health = await (await fetch(`${setting("URL")}/health`)).json();
    if (health.catalog_version === outcome.catalogVersion && health.last_refresh === outcome.refreshedAt) {
      return outcome;
    }
    await setTimeout(50);
  }
}

test("no change fails a call of a client that listed before it", { timeout: 300_000 }, async (t) => {
  /** @type {(() => Promise<void>)[]} */
  const callers = [];
  // The client holds each result against the output schema that it was listed.
  const list = async () => {
    const client = await connect(t, overHttp(`${setting("URL")}/mcp`));
    const { tools } = await client.listTools();
    for (const name of VERTICALS.map((vertical) => `${vertical}_search`)) {
      const [argument] = tools.find((tool) => tool.name === name)?.inputSchema.required ?? [];
      assert.ok(argument, `${name} is not listed`);
      callers.push(async () => {
        const result = await client.callTool({ name, arguments: { [argument]: "sofa" } });
        const [block] = result.content;
        assert.ok(!result.isError && block?.type === "text", JSON.stringify(result));
        assert.deepEqual(JSON.parse(block.text), result.structuredContent);
        assert.equal(JSON.parse(block.text).items[0].name, "sofa");
      });
    }
    return tools;
  };
  const callAll = () => Promise.all(callers.map((call) => call()));

  const changes = ["first"];
  await deploy(changes);
  await portico("refresh");
  for (const change of ["result field", "optional argument", "renamed argument"]) {
    await list();
    changes.push(change);
    await deploy(changes);
    // Only an adapter has to be seen first.
    if (change !== "renamed argument") await callAll();
    await portico("refresh");
    await callAll();
  }

  await portico("publish", "opened");
  await portico("publish", "python");
  const listed = (await list()).filter((tool) => tool.name.endsWith("_search"));
  await callAll();
  const has = (/** @type {string} */ word) => listed.map((tool) => JSON.stringify(tool).includes(word));
  assert.deepEqual([has("inStock"), has("query")], [[false, true, true], [false, true, true]]);

  await deploy([...changes, "zod 4"]);
  const { verticals } = await portico("refresh");
  assert.deepEqual(verticals[1].held, []);
  await callAll();
});
