// Unpacks the company's bundle as Lambda would, by what its template says.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";

import { SCRATCH } from "../lambda/local.mjs";
import { functions, globals, resources } from "../lambda/template.mjs";

export const { COMPANY = "" } = process.env;

/** @returns {{ built: string, config: string }} the functions' folder, and the layer's config */
export function unpack() {
  const built = mkdtempSync(join(SCRATCH, "lambda-"));
  /** @type {(zip: string, folder: string) => void} */
  const unzip = (zip, folder) => void execFileSync("unzip", ["-q", join(COMPANY, "dist", zip), "-d", join(built, folder)]);
  for (const id of functions) unzip(resources[id].Properties.CodeUri, id);
  assert.equal(globals.Layers.length, 1);
  unzip(resources[globals.Layers[0].Ref].Properties.ContentUri, "opt");
  return { built, config: join(built, globals.Environment.Variables.PORTICO_CONFIG) };
}
