// What template.yaml says of routes, roles and tables.

import { readFileSync } from "node:fs";

/** @type {Record<string, any>} */
export const resources = JSON.parse(readFileSync(process.env.TEMPLATE_JSON ?? "", "utf8")).Resources;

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

/** @param {any} arn `!GetAtt X.Arn`, or `!Sub "${X.Arn}/index/*"` */
function logicalId(arn) {
  if (arn["Fn::GetAtt"]) return String(arn["Fn::GetAtt"][0]);
  return String(arn["Fn::Sub"]).replace(/^\$\{(\w+)\.Arn\}\/index\/\*$/, "$1/index");
}
