// Shows the widget that the page describes in `data-preview`, and lists what it asks for.

import { WidgetHost } from "./widget-host.js";

const REQUESTS_SHOWN = 12;

const stage = document.querySelector("[data-preview]");
if (stage instanceof HTMLElement) show(stage);

/** @param {HTMLElement} stage */
function show(stage) {
  const { name, src, tool, input, result } = JSON.parse(stage.dataset.preview ?? "");
  const host = new WidgetHost(stage, {
    src,
    title: `The widget ${name}`,
    tool,
    input,
    result,
    callTool: async (name) => ({
      content: [{ type: "text", text: `A preview calls no tools. Try ${name} in the sandbox.` }],
      isError: true,
    }),
    readResource: () => Promise.reject(new Error("A preview reads no resources.")),
    onLink: () => {},
    onRequest: listRequest,
  });

  const theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  offer("theme", theme, (theme) => {
    stage.style.colorScheme = theme;
    host.setTheme(theme === "dark" ? "dark" : "light");
  });
  offer("width", "wide", (width) => stage.classList.toggle("phone", width === "phone"));
}

/**
 * Makes the buttons that have the attribute `data-<setting>` a choice of one.
 * @param {string} setting
 * @param {string} initial
 * @param {(value: string) => void} choose
 */
function offer(setting, initial, choose) {
  const attribute = `data-${setting}`;
  const buttons = document.querySelectorAll(`button[${attribute}]`);
  /** @param {string} value */
  const press = (value) => {
    for (const button of buttons) {
      button.setAttribute("aria-pressed", String(button.getAttribute(attribute) === value));
    }
  };
  press(initial);
  for (const button of buttons) {
    const value = button.getAttribute(attribute) ?? "";
    button.addEventListener("click", () => {
      press(value);
      choose(value);
    });
  }
}

/**
 * @param {string} method
 * @param {object} params
 */
function listRequest(method, params) {
  const list = document.getElementById("requests");
  const item = document.createElement("li");
  item.appendChild(document.createElement("strong")).textContent = method;
  if (method !== "ui/initialize") {
    item.appendChild(document.createElement("code")).textContent = JSON.stringify(params);
  }
  list?.prepend(item);
  list?.children[REQUESTS_SHOWN]?.remove();
}
