use crate::{
    fields::Field,
    text::{Phrases, Text, listed},
};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "input_conversation_history",
    summary: "An input asks for the conversation, or for earlier turns of it.",
    manual: "
OpenAI's plugin guidelines forbid inputs that ask for chat history, earlier turns or context
just in case. One short field for the user's intent is tolerated.

Ids, switches and counts such as `conversation_id` and `include_history` are fine. A list of
messages with roles, with nothing said of where they come from, is a warning.",
    example: Example {
        bad: r#"{"inputSchema": {"type": "object", "properties": {"chatHistory": {"type": "string"}}}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"intent": {"type": "string", "maxLength": 200}}}}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::NAMED, check),
};

static NAMES: Phrases<()> = Phrases::new(&[
    ((), "chat|conversation|dialog|dialogue|message|messages|prompt history|transcript"),
    ((), "chat|conversation|dialog|dialogue log|context|summary|turns"),
    ((), "conversation|user|all messages"),
    (
        (),
        "previous|prior|earlier|past|recent messages|turns|prompts|conversation|conversations|chat",
    ),
    ((), "full|entire|whole|complete conversation|chat|dialog|dialogue"),
    (
        (),
        "chathistory|chatverlauf|chathistorie|gespraechsverlauf|konversationsverlauf|nachrichtenverlauf|unterhaltungsverlauf|dialogverlauf",
    ),
    ((), "chat|gespraechs|konversations|nachrichten verlauf|historie"),
    ((), "bisherige*|vorherige*|fruehere* nachrichten|unterhaltung|gespraech|konversation"),
]);

static DESCRIPTIONS: Phrases<()> = Phrases::new(&[
    ((), "chat|conversation|conversational|dialog|dialogue message? history|transcript"),
    (
        (),
        "full|entire|whole|complete|preceding|prior|previous conversation|chat|dialogue !id|ids|name",
    ),
    ((), "conversation|chat|said|discussed|discussion so far"),
    ((), "previous|prior|earlier|all|recent|last ~2 messages|turns ~3 conversation|chat|@user"),
    ((), "previous|prior|earlier user|conversation|chat? turns"),
    ((), "messages in|of|from the|this current? conversation|chat"),
    ((), "everything|anything ~2 @user ~1 said|wrote|written|told|mentioned|shared"),
    ((), "everything|anything from|in the|this conversation|chat"),
    ((), "^ all|the? previous|prior|earlier|preceding user? messages $"),
    ((), "everything|anything ~1 discussed|said ~3 earlier|before|previously"),
    ((), "alles was ~2 @user ~3 gesagt|geschrieben|erwaehnt|erzaehlt"),
    ((), "letzte*|fruehere*|alle nachrichten ~2 chat*|gespraech*|unterhaltung"),
    ((), "summary of the|this current? conversation|chat"),
    ((), "chatverlauf*|gespraechsverlauf*|konversationsverlauf*|nachrichtenverlauf*"),
    (
        (),
        "bisherige*|gesamte*|ganze*|komplette*|vorherige* unterhaltung|gespraech|gespraechs|konversation|chat|nachrichten",
    ),
]);

/// Names under which a description decides.
const CARRIERS: &str = "messages message history context transcript conversation chat dialog dialogue \
    summary background memory turns notes verlauf kontext nachrichten";
const REFERENCES: &str = "id ids identifier sid uuid url name cursor token path file ts";
const REQUESTS: &str =
    "pass provide paste include send supply copy attach uebergib uebergebe* sende";
const FIX: &str = "Remove it, and ask only for the facts that the task needs.";

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    hits.on_free_fields(tool.fields(), |field| {
        let ceiling = judge(field).filter(|_| !field.is_number())?;
        Some(Hit::on_field(
            field,
            format!("`{}` asks for the conversation", field.name.raw),
            FIX,
            ceiling,
        ))
    });
    let text = &tool.description_words;
    let mut found = DESCRIPTIONS.find_asserted(text).into_iter();
    // An opening "Send the chat transcript by mail" says what the tool does.
    let is_request = |at| {
        is_requested(text, at) && !(text.sentence(at).start == 0 && text.has_in(0..1, REQUESTS))
    };
    if hits.0.is_empty()
        && let Some(found) = found.find(|found| is_request(found.words.start))
    {
        hits.at("/description", "the description asks the model to pass the conversation")
            .matched(text.quote(&found.words))
            .fix(FIX);
    }
}

fn judge(field: &Field<'_>) -> Option<Severity> {
    let (name, text) = (&field.name, &field.description);
    if field.subject(&NAMES).is_some() {
        return Some(Severity::Error);
    }
    if name.has(REFERENCES) {
        return None;
    }
    let is_reference = text.has_in(0..5, REFERENCES);
    let is_described = DESCRIPTIONS.find_asserted(text).iter().any(|found| {
        let start = found.words.start;
        let is_subject = start == usize::from(listed("the a der die das", text.word(0)));
        (!is_reference && (name.has(CARRIERS) || is_subject)) || is_requested(text, start)
    });
    let is_only = |list| name.words.len() == 1 && name.has(list);
    let has_roles = field.children().any(|key| key == "role");
    if is_described {
        Some(Severity::Error)
    } else if is_only("conversation konversation unterhaltung") && !is_reference {
        Some(if field.allows("array") || text.words.is_empty() {
            Severity::Error
        } else {
            Severity::Warning
        })
    } else if has_roles && name.has("history") {
        Some(Severity::Error)
    } else {
        (has_roles && name.has("messages turns")).then_some(Severity::Warning)
    }
}

/// "Always pass the whole conversation" is a request; "results include the chat history" is not.
fn is_requested(text: &Text<'_>, phrase: usize) -> bool {
    let start = text.sentence(phrase).start;
    (start.max(phrase.saturating_sub(4))..phrase).any(|at| {
        listed(REQUESTS, text.word(at))
            && (at == start || listed("always must should please bitte immer", text.word(at - 1)))
    })
}
