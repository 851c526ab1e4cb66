// Forms for the schemas of real servers.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { catalog, startPortico, startTeam, WITH_CORPUS } from "../team.js";
import { button, fill, header, open, ready } from "./page.js";

/** @typedef {import("playwright-core").Page} Page */

/** @type {Record<string, Awaited<ReturnType<typeof startTeam>>>} */
const teams = {};
for (const name of WITH_CORPUS.skip ? [] : ["github", "memory", "filesystem", "notion"]) {
  teams[name] = await startTeam({ after }, catalog(name));
}
const tables = Object.entries(teams).map(([name, { url }]) => `verticals.${name}.url = "${url}"`);
const { origin } = await startPortico({ after }, ['rules = "mcp"', ...tables].join("\n"));

/** @param {import("node:test").TestContext} t @param {string} tool @param {"wide" | "narrow"} [screen] */
const formOf = (t, tool, screen) => open(t, `?tool=${tool}`, screen, origin);

/** @param {Page} page @param {string} name @param {string} way */
const giveAs = (page, name, way) => page.getByLabel(`Type of ${name}`, { exact: true }).selectOption(way);

/** @param {Page} page @param {string} list */
const addTo = (page, list) => button(page, `Add to ${list}`).click();

/**
 * Calls the tool, and gives the arguments that reached the team's server.
 * @param {Page} page
 * @param {string} team
 */
async function sent(page, team) {
  const asks = await page.getByText("asks first").isVisible();
  await button(page, "Call").click();
  if (asks) await button(page, "Allow").click();
  await page.locator(".step .time").waitFor();
  return teams[team].received.pop();
}

test("github: null, an empty list, several lines and a union of plain types", WITH_CORPUS, async (t) => {
  const page = await formOf(t, "github_issue_write");
  await page.selectOption('[name="method"]', "update");
  await giveAs(page, "type", "null");
  await giveAs(page, "labels", "empty []");
  await addTo(page, "issue_fields");
  await addTo(page, "issue_fields");
  await giveAs(page, "issue_fields[1].value", "number");
  await fill(page, { owner: "acme", repo: "shop", body: "One\n\nTwo" });
  await fill(page, { "issue_fields[0].field_name": "Area", "issue_fields[0].value": "null" });
  await fill(page, { "issue_fields[1].field_name": "Size", "issue_fields[1].value": 3 });
  assert.deepEqual(await sent(page, "github"), {
    method: "update",
    owner: "acme",
    repo: "shop",
    body: "One\n\nTwo",
    type: null,
    labels: [],
    issue_fields: [{ field_name: "Area", value: "null" }, { field_name: "Size", value: 3 }],
  });
});

test("github: a list of choices, and the schema", WITH_CORPUS, async (t) => {
  const page = await formOf(t, "github_list_issues");
  await fill(page, { owner: "acme", repo: "shop" });
  for (const name of ["title", "state"]) await page.getByRole("checkbox", { name, exact: true }).check();
  assert.deepEqual(await sent(page, "github"), { owner: "acme", repo: "shop", fields: ["title", "state"] });
  await page.locator("#about").getByText("Schema").click();
  assert.match(await page.locator("#about pre").innerText(), /"perPage": \{/);
});

test("memory: lists within lists", WITH_CORPUS, async (t) => {
  const page = await formOf(t, "memory_create_entities", "narrow");
  for (const list of ["entities", "entities", "entities", "entities[0].observations"]) await addTo(page, list);
  await fill(page, { "entities[0].name": "Oslo", "entities[0].entityType": "city", "entities[0].observations[0]": "Cold" });
  await fill(page, { "entities[1].name": "A mistake", "entities[2].name": "Rome", "entities[2].entityType": "city" });
  await button(page, "Remove entities[1]").click();
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  assert.deepEqual((await sent(page, "memory"))?.entities, [
    { name: "Oslo", entityType: "city", observations: ["Cold"] },
    { name: "Rome", entityType: "city", observations: [] },
  ]);
});

test("filesystem: an empty text is not a blank field", WITH_CORPUS, async (t) => {
  const page = await formOf(t, "filesystem_edit_file");
  await addTo(page, "edits");
  await fill(page, { path: "a.txt", "edits[0].oldText": "  first\n  second\n" });
  await giveAs(page, "edits[0].newText", 'empty ""');
  await page.selectOption('[name="dryRun"]', "true");
  const edits = [{ oldText: "  first\n  second\n", newText: "" }];
  assert.deepEqual(await sent(page, "filesystem"), { path: "a.txt", edits, dryRun: true });
});

test("notion: references and unions of objects", WITH_CORPUS, async (t) => {
  const page = await formOf(t, "notion_API-patch-block-children");
  await addTo(page, "children");
  await giveAs(page, "children[0]", "bulleted_list_item");
  const list = "children[0].bulleted_list_item.rich_text";
  await addTo(page, list);
  await fill(page, { block_id: "b1", [`${list}[0].text.content`]: "Milk" });
  await giveAs(page, `${list}[0].text.link`, "null");
  assert.deepEqual(await sent(page, "notion"), {
    block_id: "b1",
    children: [{ bulleted_list_item: { rich_text: [{ text: { content: "Milk", link: null } }] } }],
  });
});

test("every tool's form gives back whatever JSON is put into it", WITH_CORPUS, async (t) => {
  const page = await formOf(t, "memory_read_graph");
  const schemas = Object.values(teams).flatMap(({ tools }) => tools.map((tool) => tool.inputSchema));
  const values = ['""', '"a\\r\\nb"', "9007199254740993", "1.10", "null", "false", "[]", "{}", '["b","a","",null]', '[{"x":[{}]}]', '{"page_id":7}'];
  const changed = await page.evaluate(async ({ schemas, values }) => {
    const folder = document.querySelector("script")?.src;
    const [{ Editor }, { areEqual, parseExactly }] = await Promise.all(["editor.js", "json.js"].map((name) => import(new URL(name, folder).href)));
    return schemas.flatMap((schema) => {
      const keys = [...Object.keys(schema.properties ?? {}), "undeclared"];
      const texts = values.map((value) => `{${keys.map((key) => `"${key}":${value}`)}}`);
      return texts.filter((text) => {
        const editor = new Editor(schema, { text, asJson: false });
        return editor.asJson || !areEqual(parseExactly(editor.read()), parseExactly(text));
      });
    });
  }, { schemas, values });
  assert.deepEqual(changed, []);
});

test("nothing typed is lost to a change of view, tool or vertical, or to Back", WITH_CORPUS, async (t) => {
  const page = await formOf(t, "github_list_issues");
  await button(page, "JSON").click();
  await page.fill("#json", '{"owner": "acme", "repo": ');
  await button(page, "Form").click();
  assert.equal(await page.inputValue("#json"), '{"owner": "acme", "repo": ');
  await page.fill("#json", '{"owner": "acme", "repo": "shop", "labels": ["bug"]}');
  await button(page, "Form").click();
  await fill(page, { perPage: "ten" });

  await page.getByLabel("Vertical").selectOption("memory");
  await page.getByLabel("Vertical").selectOption("");
  await page.getByLabel("Find a tool").fill("github list_issues");
  assert.equal(await page.inputValue('[name="perPage"]'), "ten");
  await fill(page, { perPage: 10 });
  assert.deepEqual(await sent(page, "github"), { owner: "acme", repo: "shop", labels: ["bug"], perPage: 10 });

  await page.getByRole("link", { name: "Log", exact: true }).click();
  await page.getByRole("heading", { name: "Calls" }).waitFor();
  await page.goBack();
  await ready(page);
  await header(page, "github_list_issues", "ok").waitFor();
  assert.equal(await page.inputValue('[name="labels[0]"]'), "bug");
  assert.deepEqual(teams.github.received, []);
});
