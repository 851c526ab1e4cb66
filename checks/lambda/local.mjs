// Servers and processes on loopback. Each is stopped when the test file ends.

import { execFile, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

/** @typedef {import("node:http").IncomingMessage} Incoming */
/** @typedef {{ status?: number, headers?: Record<string, string | string[]>, body: string | Buffer }} Answer */

export const { ROOT = "", SCRATCH = "", PORTICO = "", FUNCTIONS = "", RIE = "" } = process.env;

/** @type {(() => unknown)[]} */
const stops = [];
after(() => Promise.all(stops.map((stop) => stop())));

/**
 * @param {(request: Incoming, body: Buffer) => Promise<Answer>} answer
 * @returns {Promise<string>} its origin
 */
export async function serve(answer) {
  const server = createServer(async (request, response) => {
    const { status = 200, headers, body } = await answer(request, await buffer(request));
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  stops.push(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${portOf(server)}`;
}

/** @param {import("node:http").Server} server */
function portOf(server) {
  return /** @type {import("node:net").AddressInfo} */ (server.address()).port;
}

// Below the ports that the system hands out, any of which a connection may take before the server starts.
let nextPort = randomInt(20_000, 30_000);

/** @returns {Promise<number>} */
export async function freePort() {
  const port = nextPort++;
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === "EADDRINUSE") return freePort();
    throw error;
  }
  await once(server.close(), "close");
  return port;
}

/**
 * Starts a program and waits until it listens on `port`.
 * @param {string[]} command
 * @param {number} port
 * @param {{ cwd?: string, env?: Record<string, string> }} options
 * @returns {Promise<(() => string) & { stop: () => Promise<unknown> }>} gives what it has printed so far
 */
export async function start([program, ...args], port, { cwd = SCRATCH, env = {} } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env } });
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (printed += text));
  const ended = once(child, "exit");
  const stop = () => (child.kill(), ended);
  stops.push(stop);
  while (child.exitCode === null) {
    const socket = connect(port, "127.0.0.1");
    const isOpen = await once(socket, "connect").then(Boolean, () => false);
    socket.destroy();
    if (isOpen) return Object.assign(() => printed, { stop });
    await sleep(50);
  }
  throw new Error(`${program} ended:\n${printed}`);
}

/** Starts an empty `portico store`, and gives its URL. */
export async function startStore() {
  const port = await freePort();
  await start([PORTICO, "store", "--port", `${port}`, "--data", join(SCRATCH, `${port}`)], port);
  return `http://127.0.0.1:${port}`;
}

/**
 * Runs a built function under AWS's runtime emulator.
 * @param {string} id its logical id in the template
 * @param {Record<string, string>} env
 * @param {string} built the folder that has a folder for each function
 */
export async function emulate(id, env, built = FUNCTIONS) {
  const [port, runtimePort] = [await freePort(), await freePort()];
  const addresses = [
    ["--runtime-interface-emulator-address", `127.0.0.1:${port}`],
    ["--runtime-api-address", `127.0.0.1:${runtimePort}`],
  ];
  const bootstrap = join(built, id, "bootstrap");
  const log = await start([RIE, ...addresses.flat(), bootstrap], port, { env });
  const url = `http://127.0.0.1:${port}/2015-03-31/functions/function/invocations`;
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  /** @type {(event: unknown) => Promise<any>} */
  const invoke = (event) => {
    // The emulator takes one invocation at a time.
    queue = queue.then(async () => {
      const reply = await (await fetch(url, { method: "POST", body: JSON.stringify(event) })).text();
      return reply.startsWith("{") ? JSON.parse(reply) : { errorMessage: `${reply}\n${log()}` };
    });
    return queue;
  };
  return { invoke, log };
}

/**
 * Runs `portico`, which must succeed, and gives its output.
 * @param {string[]} args
 * @param {Record<string, string>} env
 */
export async function portico(args, env = {}, input = "") {
  const options = { cwd: SCRATCH, env: { ...process.env, ...env } };
  const run = promisify(execFile)(PORTICO, args, options);
  run.child.stdin?.end(input || undefined);
  return (await run).stdout.trim();
}

/**
 * Sends one MCP request, and gives its result.
 * @param {string} url
 * @param {string} method
 * @param {object} params
 * @returns {Promise<any>}
 */
export async function rpc(url, method, params = {}) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  const reply = await (await fetch(url, { method: "POST", body })).text();
  const { result } = JSON.parse(reply);
  if (!result) throw new Error(`${method}: ${reply}`);
  return result;
}

export const SEARCH = {
  name: "hotel_searchHotels",
  arguments: { destination: "Berlin", checkIn: "2026-06-01", checkOut: "2026-06-04", adults: 2 },
};
