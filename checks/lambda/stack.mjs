// The built functions, set up as template.yaml has it, behind stand-ins for API Gateway, IAM,
// Secrets Manager, Lambda's Invoke and CloudFormation.

import { emulate, portico, serve, startStore } from "./local.mjs";
import { functionFor, functions, grantsOf, mayUseSecret, resources, tables, variablesOf } from "./template.mjs";

/** @typedef {import("./local.mjs").Answer} Answer */
/** @typedef {import("./local.mjs").Incoming} Incoming */

export class Stack {
  /** @type {Map<string, Awaited<ReturnType<typeof emulate>>>} */
  running = new Map();
  /** What each function has asked of DynamoDB, in the form of `grantsOf`. */
  asked = new Map(functions.map((id) => [id, /** @type {Set<string>} */ (new Set())]));
  /** @type {Record<string, string>} */
  secret = {};
  /** @type {Record<string, string>} */
  pagesSecret = {};
  /** So many of the next reads of a secret are refused, as they are while a role is new. */
  secretRefusals = 0;
  /** @type {any[]} */
  toldCloudFormation = [];
  /** @type {Map<string, Record<string, string>>} */
  #environments = new Map();
  /** @type {Map<string, string>} */
  #physicalIds = new Map();
  /** @type {string | undefined} */
  #built;
  store = "";
  aws = "";
  api = "";

  /**
   * @param {string} config the path of the config that the functions run with
   * @param {string} [built] where the functions are, if not where `sam build` put them
   */
  async start(config, built) {
    this.#built = built;
    this.store = await startStore();
    // Any read makes the code create its tables.
    await portico(["logs", "--store", this.store]);
    this.aws = await serve((request, body) => this.#answerAsAws(request, body));
    this.api = await serve((request, body) => this.#answerAsGateway(request, body));
    const [control, telemetry] = tables.keys();
    for (const id of functions) {
      const env = {
        ...variablesOf(id),
        AWS_ACCESS_KEY_ID: id,
        AWS_ENDPOINT_URL: this.aws,
        PORTICO_CONFIG: config,
        PORTICO_STACK: "portico",
        PORTICO_CONTROL_TABLE: control,
        PORTICO_TELEMETRY_TABLE: telemetry,
        PORTICO_PUBLIC_URL: id === "RefreshFunction" ? this.api : "",
      };
      this.#environments.set(id, env);
      this.running.set(id, await this.anotherInstance(id));
    }
  }

  /**
   * The gateway sends to whichever instance is in `running`.
   * @param {string} id
   * @param {Record<string, string>} env
   */
  anotherInstance(id, env = {}) {
    return emulate(id, { ...this.#environments.get(id), ...env }, this.#built);
  }

  /**
   * @param {string} id
   * @param {unknown} event
   */
  invoke(id, event) {
    return this.running.get(id)?.invoke(event);
  }

  /**
   * Sends a custom resource's request as CloudFormation does, and gives the answer.
   * @param {string} LogicalResourceId
   * @param {string} RequestType
   * @param {object} changed the properties that are not those of the first deploy
   */
  async tell(LogicalResourceId, RequestType, changed = {}) {
    const { ServiceToken, Step } = resources[LogicalResourceId].Properties;
    await this.invoke(ServiceToken["Fn::GetAtt"][0], {
      StackId: "stack",
      RequestId: "request",
      RequestType,
      LogicalResourceId,
      PhysicalResourceId: RequestType === "Create" ? undefined : this.#physicalIds.get(LogicalResourceId),
      ResourceProperties: { Step, Code: "1", DomainName: "", ...changed },
      ResponseURL: `${this.aws}/cloudformation`,
    });
    const answer = this.toldCloudFormation.pop();
    this.#physicalIds.set(LogicalResourceId, answer.PhysicalResourceId);
    return answer;
  }

  /** Creates the stack, and gives the last answer that CloudFormation got. */
  async deploy() {
    const checked = await this.tell("ConfigCheck", "Create");
    return checked.Status === "SUCCESS" ? this.tell("FirstPublish", "Create") : checked;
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
    if (operation.endsWith("SecretValue")) return this.#answerAsSecretsManager(caller, operation, input);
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

  /** @type {(caller: string, operation: string, input: any) => Answer} */
  #answerAsSecretsManager(caller, operation, { SecretId, SecretString }) {
    const isAllowed = !functions.includes(caller) || mayUseSecret(caller, operation, SecretId);
    if (!isAllowed || (this.secretRefusals > 0 && this.secretRefusals--)) return refusal("AccessDeniedException");
    if (operation === "PutSecretValue") this.pagesSecret = JSON.parse(SecretString);
    const secret = SecretId === "PagesSecret" ? this.pagesSecret : this.secret;
    return { body: JSON.stringify({ SecretString: JSON.stringify(secret) }) };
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
