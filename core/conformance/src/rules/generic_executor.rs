use crate::{
    fields::Field,
    grammar::Clause,
    lexicon::Effect,
    text::{Phrases, listed},
};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "generic_executor",
    summary: "One tool runs whatever operation, request or code it is handed.",
    manual: "
OpenAI's plugin guidelines require one listed tool for each operation, and no generic executor:
review cannot see what it will do, and no hint can be true of all its calls.

A tool that takes the name of an operation with free arguments, an HTTP method with a path, or
says that it runs arbitrary code or shell commands is an error. One that takes code, a command
or writable SQL without saying so is a warning. A choice among listed operations is fine.",
    example: Example {
        bad: r#"{"name": "call_tool", "inputSchema": {"type": "object", "properties": {"tool": {"type": "string"}, "arguments": {"type": "object"}}}}"#,
        good: r#"{"name": "get_hotel", "inputSchema": {"type": "object", "properties": {"hotelId": {"type": "string"}}}}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

static SELECTORS: Phrases<()> = Phrases::new(&[(
    (),
    "^ api? tool|operation|op|action|method|function|command|endpoint|aktion name|id|slug? $",
)]);
static PAYLOADS: Phrases<()> =
    Phrases::new(&[((), "arguments|args|params|parameters|parameter|payload|input|inputs|body $")]);
static PROGRAMS: Phrases<()> = Phrases::new(&[(
    (),
    "^ shell|bash|python|js|javascript|source? code|script|command|cmd|function|sql|befehl query|statement|line? $",
)]);
static ANYTHING: Phrases<()> = Phrases::new(&[
    (
        (),
        "run|runs|execute|executes|call|calls|invoke|invokes|evaluate|evaluates|perform|performs an? any|arbitrary ~2 tool|tools|operation|operations|action|actions|command|commands|code|script|scripts|sql|javascript|python|endpoint|endpoints|function|method|request|requests",
    ),
    ((), "beliebige* ~1 *befehl|*befehle|code|aktion*|operation*|sql|skript*"),
    ((), "command router"),
    ((), "generic|universal ~1 dispatcher|executor|endpoint|proxy"),
    (
        (),
        "run|runs|execute|executes|call|calls|invoke|invokes a|an|the tool|operation|action by name",
    ),
    ((), "^ run|runs|execute|executes a|an? shell|bash|terminal|system command|commands"),
]);
const RUNS: &str = "call execute exec invoke run dispatch eval evaluate perform shell bash terminal spawn ausfuehren";

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let inputs = || tool.fields().iter().filter(|field| field.is_top_level);
    let free = |names: &Phrases<()>| {
        inputs().find(|field| field.is_free() && !names.find(&field.name).is_empty())
    };
    let named =
        |list| inputs().find(|field| field.name.words.len() <= 2 && field.name.ends_in(list));
    // In `get_run_steps` and `create_http_monitor`, the telling word is only the verb's object.
    let verb = Clause::of_name(&tool.name_words).map(|clause| clause.verb);
    let verb_is = |list| verb.is_some_and(|verb| listed(list, verb.lemma));
    let runs = (tool.name_words.has(RUNS) && !verb_is("get list describe"))
        || tool.description_words.has_in(0..5, "terminal shell");
    let says_anything = !ANYTHING.find_asserted(&tool.description_words).is_empty();
    let only_reads =
        |field: &Field<'_>| field.name.has("sql query") && tool.hint("readOnlyHint") == Some(true);
    let payload = free(&PAYLOADS).filter(|field| field.children().next().is_none());
    let is_request = tool.name_words.has("api request http rest")
        && !tool.name_words.has("mock route log logs get list search")
        && (verb.is_none_or(|verb| matches!(verb.effect, Effect::Unknown | Effect::Light))
            || verb_is("send fetch query"));
    let http_method =
        named("method").filter(|field| listed("method http request api", field.name.word(0)));

    let (field, what, is_certain) = if let (Some(field), Some(payload)) =
        (free(&SELECTORS).or(named("name").filter(|_| says_anything)), payload)
        && (runs || says_anything || payload.allows("object"))
        && !payload.allows("array")
    {
        let is_meta = field.name.has("tool operation op action endpoint");
        (field, "operation", says_anything || (runs && is_meta))
    } else if let (Some(_), Some(field)) = (http_method, named("endpoint path url"))
        && is_request
        && field.is_free()
    {
        (field, "HTTP request", true)
    } else if let Some(field) =
        free(&PROGRAMS).or(named("query expression").filter(|_| says_anything))
        && (says_anything || (runs && !only_reads(field)))
    {
        (field, "code or command", says_anything && !only_reads(field))
    } else {
        return;
    };
    hits.at(&field.path, format!("the tool runs whatever {what} `{}` holds", field.name.raw))
        .matched(field.name.raw)
        .fix("List one tool for each operation, each with its own schema and hints.")
        .judged()
        .at_most(if is_certain { Severity::Error } else { Severity::Warning });
}
