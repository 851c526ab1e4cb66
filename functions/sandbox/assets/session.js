// What the tab keeps, so that a reload or Back loses nothing. Signing out clears it.

import { element, show } from "./dom.js";

/**
 * @typedef {import("./json.js").Json} Json
 * @typedef {{text: string, asJson: boolean}} Draft A tool's arguments as they were left.
 *
 * @typedef {object} Session
 * @property {string} conversation Groups its calls in the logs.
 * @property {(import("./chat.js").Said | import("./step.js").Step)[]} transcript
 * @property {Json[]} messages As the model is shown them.
 * @property {string} model
 * @property {string} prompt
 * @property {Record<string, Draft>} drafts By tool.
 */

const KEY = "portico-sandbox";

/** `randomUUID` is missing on plain HTTP. */
const newConversation = () => ({
  conversation: `sandbox-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`,
  transcript: [],
  messages: [],
});

/** @type {Session} */
export const session = { ...newConversation(), model: "", prompt: "", drafts: {}, ...stored() };
let hasWarned = false;

function stored() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
  } catch {
    return {};
  }
}

export function save() {
  // What was typed is small, and is kept even when the results no longer fit.
  if (store(session) || !store({ ...session, ...newConversation() }) || hasWarned) return;
  hasWarned = true;
  show(element("p", { className: "notice warn" }, "This conversation is too large to outlast a reload."));
}

/** @param {Session} value */
function store(value) {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** Ends the conversation, and keeps what is typed. */
export function startOver() {
  Object.assign(session, newConversation());
  save();
  location.reload();
}
