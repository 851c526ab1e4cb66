// The page: the choice of vertical and tool, the form, and the chat if there is a model.

import { request } from "./api.js";
import { Chat, showSaid } from "./chat.js";
import { badge, element, find, messageOf } from "./dom.js";
import { Editor } from "./editor.js";
import { fold } from "./result.js";
import { save, session, startOver } from "./session.js";
import { Steps } from "./step.js";

/** @typedef {{tool: import("./api.js").Tool, about: HTMLElement, editor: Editor}} Sheet */

const verticalChoice = find("#vertical", HTMLSelectElement);
const toolChoice = find("#tool", HTMLSelectElement);
const search = find("#search", HTMLInputElement);
const form = find("#call", HTMLFormElement);
const problem = find("#form-problem", HTMLElement);
const callButton = find("#call .primary", HTMLButtonElement);

const verticals = [...toolChoice.querySelectorAll("optgroup")].map((group) => ({
  label: group.label,
  names: [...group.querySelectorAll("option")].map((option) => option.value),
}));
const steps = new Steps({
  onMessage: (text) => chat?.propose(text),
  onContext: (widget, context) => chat?.remember(widget, context),
});
/** @type {Chat | null} */
const chat = document.querySelector("#chat") && new Chat(steps, () => verticalChoice.value);
/** Each tool's form stays as it was left. @type {Map<string, Sheet>} */
const sheets = new Map();
/** @type {Sheet | undefined} */
let sheet;
/** The tool and arguments of the call that is under way. */
let running = "";

/** @param {string} wanted */
function showTools(wanted) {
  const words = search.value.toLowerCase().split(/\s+/);
  const groups = verticals
    .filter(({ label }) => [label, ""].includes(verticalChoice.value))
    .map(({ label, names }) => {
      const found = names.filter((name) => words.every((word) => name.toLowerCase().includes(word)));
      return element("optgroup", { label }, ...found.map((name) => new Option(name, name, false, name === wanted)));
    });
  toolChoice.replaceChildren(...groups.filter((group) => group.childElementCount > 0));
  showChosenTool();
}

async function showChosenTool() {
  const name = toolChoice.value;
  const vertical = toolChoice.selectedOptions[0]?.closest("optgroup")?.label;
  const query = new URLSearchParams({ ...(verticalChoice.value && { vertical: verticalChoice.value }), tool: name });
  history.replaceState(null, "", `?${query}`);
  showSheet(sheets.get(name), vertical ? "Loading…" : search.value ? "No tool has such a name." : "No tool is published for you to call.");
  if (sheet || !vertical) return;
  try {
    const tool = JSON.parse(await request(`/tool?${new URLSearchParams({ vertical, name })}`));
    if (!sheets.has(name)) sheets.set(name, sheetFor(tool));
    if (toolChoice.value === name) showSheet(sheets.get(name));
  } catch (error) {
    if (toolChoice.value === name) showSheet(undefined, messageOf(error));
  }
}

/** @param {import("./api.js").Tool} tool @returns {Sheet} */
function sheetFor(tool) {
  const { name, description = "", annotations, inputSchema = {} } = tool.definition;
  const effect = annotations?.readOnlyHint === true ? badge("read-only", "good") : badge("asks first", "warn");
  const about = element(
    "div",
    { className: "stack tight" },
    element("div", { className: "row" }, effect, tool.widget ? badge("widget", "info") : ""),
    element("p", { className: "muted small" }, description),
    fold("Schema", inputSchema),
  );
  return { tool, about, editor: new Editor(inputSchema, session.drafts[name]) };
}

/** @param {Sheet | undefined} next @param {string} [instead] */
function showSheet(next, instead = "") {
  sheet = next;
  callButton.disabled = !sheet;
  problem.hidden = true;
  find("#about", HTMLElement).replaceChildren(sheet?.about ?? instead);
  find("#fields", HTMLElement).replaceChildren(sheet?.editor.view ?? "");
  showMode();
}

function showMode() {
  find("#as-json", HTMLElement).ariaPressed = String(sheet?.editor.asJson ?? false);
  find("#as-form", HTMLElement).ariaPressed = String(!sheet?.editor.asJson);
}

/**
 * Runs `action` on the tool that is shown, and says why if its arguments cannot be read.
 * @param {(sheet: Sheet) => void} action
 */
function attempt(action) {
  problem.hidden = true;
  try {
    if (sheet) action(sheet);
  } catch (error) {
    Object.assign(problem, { hidden: false, textContent: messageOf(error) });
  }
  showMode();
}

/** @param {Sheet} sheet */
function call({ tool: { vertical, definition }, editor }) {
  const text = editor.read();
  const wanted = definition.name + text;
  if (running === wanted) return;
  running = wanted;
  steps.run({ vertical, tool: definition.name, arguments: text, by: "user" }).finally(() => {
    if (running === wanted) running = "";
  });
}

function keepDraft() {
  if (!sheet) return;
  session.drafts[sheet.tool.definition.name] = sheet.editor.draft();
  save();
}

for (const entry of session.transcript) {
  if ("call" in entry) steps.restore(entry);
  else showSaid(entry);
}
const inUrl = new URLSearchParams(location.search);
verticalChoice.append(...verticals.map(({ label }) => new Option(label, label, false, label === inUrl.get("vertical"))));
const linked = inUrl.get("tool") ?? "";
showTools(linked);
if (linked && linked !== toolChoice.value) {
  form.parentElement?.before(element("p", { className: "notice warn" }, `No tool "${linked}" is published for you.`));
}

verticalChoice.addEventListener("change", () => showTools(toolChoice.value));
search.addEventListener("input", () => showTools(toolChoice.value));
// Enter in a text field would call the tool.
search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
toolChoice.addEventListener("change", showChosenTool);
find("#as-form", HTMLElement).addEventListener("click", () => attempt(({ editor }) => editor.showAs(false)));
find("#as-json", HTMLElement).addEventListener("click", () => attempt(({ editor }) => editor.showAs(true)));
find("#restart", HTMLElement).addEventListener("click", startOver);
for (const change of ["input", "change", "click"]) form.addEventListener(change, keepDraft);
// The second click of a double click may come after the reply.
callButton.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.requestSubmit();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(call);
});
