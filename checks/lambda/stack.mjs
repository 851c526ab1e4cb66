// The built functions, set up as template.yaml has it, behind stand-ins for API Gateway, IAM,
// Secrets Manager, Lambda's Invoke and CloudFormation.

import { emulate, portico, serve, startStore } from "./local.mjs";
import { functionFor, functions, grantsOf, tables } from "./template.mjs";

/** @typedef {import("./local.mjs").Answer} Answer */
/** @typedef {import("./local.mjs").Incoming} Incoming */

export class Stack {
  /** @type {Map<string, Awaited<ReturnType<typeof emulate>>>} */
  running = new Map();
  /** What each function has asked of DynamoDB, in the form of `grantsOf`. */
  asked = new Map(functions.map((id) => [id, /** @type {Set<string>} */ (new Set())]));
  /** @type {Record<string, string>} */
  secret = {};
  /** @type {any[]} */
  toldCloudFormation = [];
  /** @type {Map<string, Record<string, string>>} */
  #environments = new Map();
  store = "";
  aws = "";
  api = "";

  /** @param {string} config the path of the config that the functions run with */
  async start(config) {
    this.store = await startStore();
    // Any read makes the code create its tables.
    await portico(["logs", "--store", this.store]);
    this.aws = await serve((request, body) => this.#answerAsAws(request, body));
    this.api = await serve((request, body) => this.#answerAsGateway(request, body));
    const [control, telemetry] = tables.keys();
    for (const id of functions) {
      const env = {
        AWS_ACCESS_KEY_ID: id,
        AWS_ENDPOINT_URL: this.aws,
        PORTICO_CONFIG: config,
        PORTICO_STACK: "portico",
        PORTICO_CONTROL_TABLE: control,
        PORTICO_TELEMETRY_TABLE: telemetry,
        PORTICO_SECRET_ID: "the-secret",
        PORTICO_PUBLIC_URL: id === "RefreshFunction" ? this.api : "",
      };
      this.#environments.set(id, env);
      this.running.set(id, await this.anotherInstance(id));
    }
  }

  /**
   * The gateway sends to whichever instance is in `running`.
   * @param {string} id
   */
  anotherInstance(id) {
    return emulate(id, this.#environments.get(id) ?? {});
  }

  /**
   * @param {string} id
   * @param {unknown} event
   */
  invoke(id, event) {
    return this.running.get(id)?.invoke(event);
  }

  /**
   * Runs `portico ARGS --stack portico`.
   * @param {string[]} args
   * @param {Record<string, string>} env
   */
  operate(args, env = {}) {
    return portico([...args, "--stack", "portico"], { AWS_ENDPOINT_URL: this.aws, ...env });
  }

  /**
   * @param {string} operation
   * @param {string} body
   */
  askStore(operation, body) {
    const target = `DynamoDB_20120810.${operation}`;
    const headers = { "x-amz-target": target, "content-type": "application/x-amz-json-1.0" };
    return fetch(this.store, { method: "POST", headers, body });
  }

  /** @type {(request: Incoming, body: Buffer) => Promise<Answer>} */
  async #answerAsAws(request, body) {
    const input = JSON.parse(body.toString());
    if (request.url === "/cloudformation") {
      this.toldCloudFormation.push(input);
      return { body: "" };
    }
    const caller = request.headers.authorization?.match(/Credential=(\w+)\//)?.[1];
    if (!caller) return refusal("MissingAuthenticationTokenException");
    if (request.url === "/2015-03-31/functions/portico-refresh/invocations") {
      return { body: JSON.stringify(await this.invoke("RefreshFunction", input)) };
    }
    const operation = request.headers["x-amz-target"]?.toString().split(".")[1];
    if (!operation) return { status: 404, body: "{}" };
    if (operation === "GetSecretValue") {
      return { body: JSON.stringify({ SecretString: JSON.stringify(this.secret) }) };
    }
    const asked = this.asked.get(caller);
    if (asked) {
      const needed = grantsNeeded(operation, input);
      needed.forEach((grant) => asked.add(grant));
      const allowed = grantsOf(caller);
      if (!needed.every((it) => allowed.includes(it))) return refusal("AccessDeniedException");
    }
    const reply = await this.askStore(operation, body.toString());
    return { status: reply.status, body: await reply.text() };
  }

  /** @type {(request: Incoming, body: Buffer) => Promise<Answer>} */
  async #answerAsGateway({ method = "", url = "", headers: { cookie, ...headers } }, body) {
    const [rawPath, rawQueryString = ""] = url.split("?");
    const reply = await this.invoke(functionFor(method, rawPath), {
      version: "2.0",
      rawPath,
      rawQueryString,
      cookies: cookie?.split("; "),
      headers: { ...headers, "x-forwarded-proto": "http" },
      requestContext: { stage: "$default", timeEpoch: Date.now(), http: { method } },
      body: body.toString("base64"),
      isBase64Encoded: true,
    });
    if (!reply?.statusCode) return { status: 500, body: JSON.stringify(reply ?? "no route") };
    return {
      status: reply.statusCode,
      headers: { ...reply.headers, "set-cookie": reply.cookies ?? [] },
      body: Buffer.from(reply.body ?? "", reply.isBase64Encoded ? "base64" : "utf8"),
    };
  }
}

/** @param {string} type */
function refusal(type) {
  return { status: 400, body: JSON.stringify({ __type: type, message: "refused by the stand-in" }) };
}

/**
 * IAM judges a transaction by the actions inside it, and a query of an index by that index.
 * @param {string} operation
 * @param {any} input
 * @returns {string[]}
 */
function grantsNeeded(operation, input) {
  if (input.TransactItems) {
    const steps = input.TransactItems.flatMap(Object.entries);
    return steps.flatMap((/** @type {[string, any]} */ [kind, it]) => grantsNeeded(`${kind}Item`, it));
  }
  const names = input.RequestItems ? Object.keys(input.RequestItems) : [input.TableName];
  return names.map((name) => `${operation} ${tables.get(name)}${input.IndexName ? "/index" : ""}`);
}
