// What template.yaml says of routes, roles and tables.

import { readFileSync } from "node:fs";

const template = JSON.parse(readFileSync(process.env.TEMPLATE_JSON ?? "", "utf8"));
/** @type {Record<string, any>} */
export const resources = template.Resources;
/** @type {any} */
export const globals = template.Globals.Function;

export const functions = Object.keys(resources).filter(
  (id) => resources[id].Type === "AWS::Serverless::Function",
);

/** The logical ids of the tables, by the names that the code gives them locally. */
export const tables = new Map([
  ["portico-control", "ControlTable"],
  ["portico-telemetry", "TelemetryTable"],
]);

/** @param {string} id */
export function binaryOf(id) {
  return String(resources[id].Metadata.BuildProperties.Binary);
}

const routes = functions.flatMap((id) =>
  Object.values(resources[id].Properties.Events ?? {})
    .filter((event) => event.Type === "HttpApi")
    .map((event) => ({ id, method: event.Properties.Method, path: String(event.Properties.Path) })),
);

/**
 * The function that an HTTP API sends a request to: by exact path, else greedy path, else $default.
 * @param {string} method
 * @param {string} path
 */
export function functionFor(method, path) {
  const open = routes.filter((route) => ["ANY", method].includes(route.method));
  const greedy = open.find((route) => {
    const [prefix, variable] = route.path.split("{");
    return variable?.endsWith("+}") && path.startsWith(prefix) && path !== prefix;
  });
  const exact = open.find((route) => route.path === path);
  return (exact ?? greedy ?? open.find((route) => route.path === "$default"))?.id ?? "no function";
}

/**
 * What a function's role allows on DynamoDB, each as "GetItem ControlTable" or "Query Table/index".
 * @param {string} id
 * @param {(statement: any) => boolean} counts
 * @returns {string[]}
 */
export function grantsOf(id, counts = () => true) {
  const role = resources[logicalId(resources[id].Properties.Role)].Properties;
  /** @type {any[]} */
  const statements = role.Policies.flatMap((/** @type {any} */ it) => it.PolicyDocument.Statement);
  return statements.filter(counts).flatMap((statement) => {
    const actions = [statement.Action ?? []].flat().filter((it) => it.startsWith("dynamodb:"));
    return actions.flatMap((action) =>
      [statement.Resource].flat().map((arn) => `${action.split(":")[1]} ${logicalId(arn)}`),
    );
  });
}

/** @param {any} statement */
export const isForSessions = (statement) => JSON.stringify(statement).includes("SESSION#");

/**
 * Whether a function's role allows this action of Secrets Manager on the secret with this logical id.
 * @type {(id: string, action: string, secret: string) => boolean}
 */
export function mayUseSecret(id, action, secret) {
  const role = resources[logicalId(resources[id].Properties.Role)].Properties;
  const managed = (role.ManagedPolicyArns ?? []).flatMap((/** @type {any} */ it) => resources[it.Ref]?.Properties ?? []);
  return [...role.Policies, ...managed]
    .flatMap((policy) => policy.PolicyDocument.Statement)
    .some((it) => [it.Action].flat().includes(`secretsmanager:${action}`) && logicalId(it.Resource) === secret);
}

/**
 * The variables of a function's own that are a plain text or a secret's logical id.
 * @param {string} id
 * @returns {Record<string, string>}
 */
export function variablesOf(id) {
  const all = Object.entries({ ...globals.Environment.Variables, ...resources[id].Properties.Environment?.Variables });
  const isSecret = (/** @type {any} */ value) => resources[logicalId(value)]?.Type === "AWS::SecretsManager::Secret";
  const known = all.filter(([, value]) => typeof value === "string" || isSecret(value));
  return Object.fromEntries(known.map(([name, value]) => [name, typeof value === "string" ? value : logicalId(value)]));
}

/**
 * Whether CloudFormation updates `later` only after `earlier`, whatever the parameters are.
 * @type {(later: string, earlier: string) => boolean}
 */
export function comesAfter(later, earlier) {
  const { DependsOn = [], Properties } = resources[later];
  const needed = [DependsOn, Properties.ServiceToken ? logicalId(Properties.ServiceToken) : []].flat();
  return needed.some((id) => id === earlier || comesAfter(id, earlier));
}

/**
 * With the default parameters, under which the stack makes its own tables and secret.
 * @param {any} value `!Ref X`, `!GetAtt X.Arn`, `!Sub "${X.Arn}/index/*"`, or an `!If` around one
 * @returns {string}
 */
function logicalId(value) {
  if (value["Fn::If"]) return logicalId(value["Fn::If"][1]);
  const name = value.Ref ?? value["Fn::GetAtt"]?.[0];
  return name ?? String(value["Fn::Sub"]).replace(/^\$\{(\w+)\.Arn\}\/index\/\*$/, "$1/index");
}
