// The page: the choice of vertical and tool, the form, and the chat if there is a model.

import { listTools, parseExactly } from "./api.js";
import { Chat } from "./chat.js";
import { badge, element, find, messageOf, show } from "./dom.js";
import { formFor } from "./fields.js";
import { Steps } from "./step.js";

const verticalChoice = find("#vertical", HTMLSelectElement);
const toolChoice = find("#tool", HTMLSelectElement);
const fieldsView = find("#fields", HTMLElement);
const jsonInput = find("#json", HTMLTextAreaElement);
const problem = find("#form-problem", HTMLElement);
const callButton = find("#call .primary", HTMLButtonElement);

const tools = await listTools().catch((error) => {
  show(element("p", { className: "notice bad" }, `The tools cannot be listed. ${messageOf(error)}`));
  return [];
});
const verticals = [...new Set(tools.map((tool) => tool.vertical))];
const steps = new Steps(tools, {
  onMessage: (text) => chat?.propose(text),
  onContext: (widget, context) => chat?.remember(widget, context),
});
/** @type {Chat | null} */
const chat = document.querySelector("#chat") && new Chat(steps, () => verticalChoice.value);
let form = formFor({});

/** @param {string} wanted */
function showTools(wanted) {
  const shown = verticalChoice.value ? [verticalChoice.value] : verticals;
  const groups = shown.map((label) => {
    const names = tools.filter((tool) => tool.vertical === label).map((tool) => tool.definition.name);
    const options = names.map((name) => new Option(name, name, false, name === wanted));
    return element("optgroup", { label }, ...options);
  });
  toolChoice.replaceChildren(...groups);
  showForm();
}

function showForm() {
  const tool = tools.find(({ definition }) => definition.name === toolChoice.value);
  callButton.disabled = !tool;
  const about = find("#about", HTMLElement);
  if (!tool) return about.replaceChildren("No tool is published for you to call.");

  const { name, description = "", annotations, inputSchema } = tool.definition;
  const effect = annotations?.readOnlyHint === true ? badge("read-only", "good") : badge("asks first", "warn");
  about.replaceChildren(
    element("div", { className: "row" }, effect, tool.widget ? badge("widget", "info") : ""),
    element("p", { className: "muted small" }, description),
  );
  form = formFor(inputSchema ?? {});
  fieldsView.replaceChildren(form.view);
  jsonInput.value = "{}";
  problem.hidden = true;
  const query = new URLSearchParams({ ...(verticalChoice.value && { vertical: verticalChoice.value }), tool: name });
  history.replaceState(null, "", `?${query}`);
}

/** The arguments as JSON text; nothing, once the reason is shown, if they cannot be read. */
function readArguments() {
  problem.hidden = true;
  try {
    return JSON.stringify(fieldsView.hidden ? parseExactly(jsonInput.value.trim() || "{}") : form.read(), null, 2);
  } catch (error) {
    Object.assign(problem, { hidden: false, textContent: messageOf(error) });
    return undefined;
  }
}

/** @param {boolean} asJson */
function setMode(asJson) {
  if (asJson && !fieldsView.hidden) jsonInput.value = readArguments() ?? jsonInput.value;
  fieldsView.hidden = asJson;
  find("#json-field", HTMLElement).hidden = !asJson;
  find("#as-json", HTMLElement).ariaPressed = String(asJson);
  find("#as-form", HTMLElement).ariaPressed = String(!asJson);
}

const inUrl = new URLSearchParams(location.search);
verticalChoice.append(...verticals.map((name) => new Option(name, name, false, name === inUrl.get("vertical"))));
showTools(inUrl.get("tool") ?? "");

verticalChoice.addEventListener("change", () => showTools(toolChoice.value));
toolChoice.addEventListener("change", showForm);
find("#as-form", HTMLElement).addEventListener("click", () => setMode(false));
find("#as-json", HTMLElement).addEventListener("click", () => setMode(true));
find("#restart", HTMLElement).addEventListener("click", () => location.reload());
find("#call", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  const text = readArguments();
  // The step shows its own failure.
  if (text) steps.run({ tool: toolChoice.value, arguments: text, by: "user" }, verticalChoice.value).catch(() => {});
});
