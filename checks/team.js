// What the browser checks set up for themselves: a team's server that does as it is told, and a Portico in front of it.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { LEGACY, setting } from "./mcp.js";

/**
 * @typedef {Record<string, any>} Json
 * @typedef {{after: (cleanUp: () => unknown) => void}} Owner A test, or the module of all tests.
 */

const CORPUS = process.env.PORTICO_CORPUS ?? join(import.meta.dirname, "../../shared/corpus");

/** The options of a test that reads the corpus. */
export const WITH_CORPUS = { skip: !existsSync(CORPUS) && "PORTICO_CORPUS names no folder" };

/**
 * A real server's tools, without the links to widgets that the corpus does not have.
 * @param {string} name
 * @returns {Json[]}
 */
export function catalog(name) {
  const { tools } = JSON.parse(readFileSync(join(CORPUS, `catalogs/${name}.json`), "utf8"));
  return tools.map((/** @type {Json} */ tool) => ({ ...tool, _meta: undefined }));
}

/** @param {string} name @param {Json} more */
export const tool = (name, more = {}) => ({
  name,
  description: `Does what ${name} says, for a check.`,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
  ...more,
});

/**
 * Answers HTTP on loopback until its owner ends.
 * @param {Owner} owner
 * @param {(body: Json) => [status: number, body?: unknown]} answer
 */
export async function serve(owner, answer) {
  const server = createServer(async (request, response) => {
    const [status, body] = request.method === "POST" ? answer(/** @type {Json} */ (await json(request))) : [405];
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  owner.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/mcp`;
}

/**
 * An MCP server whose fields can be changed while it runs.
 * @param {Owner} owner
 * @param {Json[]} tools
 */
export async function startTeam(owner, tools) {
  const team = {
    url: "",
    tools,
    version: "1.0.0",
    /** The HTTP status of every tool call. */
    status: 200,
    /** @type {Json} */
    result: { content: [{ type: "text", text: "Done." }] },
    /** HTML by URI. @type {Record<string, string>} */
    widgets: {},
    /** The arguments of each call. @type {Json[]} */
    received: [],
  };
  const mimeType = "text/html;profile=mcp-app";
  team.url = await serve(owner, ({ id, method, params }) => {
    if (id === undefined) return [202];
    if (method === "tools/call") team.received.push(params.arguments);
    if (method === "tools/call" && team.status !== 200) return [team.status];
    /** @type {Json} */
    const results = {
      initialize: { protocolVersion: LEGACY, capabilities: { tools: {}, resources: {} }, serverInfo: { name: "team", version: team.version } },
      "tools/list": { tools: team.tools },
      "tools/call": team.result,
      "resources/list": { resources: Object.keys(team.widgets).map((uri) => ({ uri, name: uri, mimeType })) },
      "resources/read": { contents: [{ uri: params?.uri, mimeType, text: team.widgets[params?.uri] }] },
    };
    const outcome = method in results ? { result: results[method] } : { error: { code: -32601, message: "No such method" } };
    return [200, { jsonrpc: "2.0", id, ...outcome }];
  });
  return team;
}

/**
 * Runs `portico dev` with this config.
 * @param {Owner} owner
 * @param {string} config
 */
export async function startPortico(owner, config) {
  const [program, folder] = [setting("PORTICO"), mkdtempSync(join(setting("SCRATCH"), "portico-"))];
  writeFileSync(join(folder, "portico.toml"), config);
  const child = spawn(program, ["dev", "--port", "0"], { cwd: folder });
  const ended = once(child, "exit");
  owner.after(() => child.kill() && ended);
  let output = "";
  /** @type {string} */
  const origin = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        output = (output + text).slice(-10_000);
        const found = output.match(/(http:\/\/127\.0\.0\.1:\d+)\/dashboard/);
        if (found) resolve(found[1]);
      });
    }
    ended.then(() => reject(new Error(output)));
  });
  return {
    origin,
    /**
     * Runs a line that starts with `portico` in a shell, by default in the config's folder.
     * @param {string} line
     */
    run: (line, cwd = folder) => promisify(execFile)("sh", ["-c", line.replace(/^portico/, '"$PORTICO"')], { cwd }),
    /** @param {string} name @param {Json} args */
    async call(name, args = {}, path = "/mcp") {
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } });
      return (await (await fetch(origin + path, { method: "POST", body })).json()).result;
    },
  };
}
