//! The arguments that a tool or prompt asks for, at any depth.

use std::collections::HashMap;

use serde_json::Value;

use crate::{
    grammar::noun_phrase,
    lexicon,
    schema::Node,
    text::{Found, Phrases, Text, listed},
};

/// Words that may follow a name's subject without changing what is asked for.
const FILLERS: &str = "value values text string str raw plain full data json array list input \
    number no nr num code digits line lines confirm confirmation repeat new old current b base \
    optional details info information wert nummer";

/// A first word that makes a switch or a count of the rest: `include_history`.
const SWITCHES: &str = "include exclude is has use with show hide enable disable no skip require \
    num count mask redact";

/// A name that ends in one of these stands for something else than what its description names.
const POINTERS: &str = "id ids ref reference name type kind url uri path file arn env var field \
    column query filter method format";
/// Names that leave it to their tool to say what they hold: `number` in `add_credit_card`.
const BLAND: &str = "number nr no nummer value wert";

/// Where a field says what it holds.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Said {
    /// By its name, alone or after its parent's.
    InName,
    InDescription,
}

pub(crate) struct Field<'a> {
    pub(crate) name: Text<'a>,
    pub(crate) description: Text<'a>,
    pub(crate) path: String,
    pub(crate) is_top_level: bool,
    /// The name of the property or definition that it is part of; empty at the top.
    pub(crate) parent: Text<'a>,
    /// The noun that its description opens with, in the order of a name: "passport number" for
    /// "The number of the passport". Empty if the description is a sentence.
    label: String,
    /// Its schema, and those that this refers to or offers as alternatives.
    variants: Vec<&'a Value>,
}

impl<'a> Field<'a> {
    /// Every property among a schema's nodes. One with no description of its own may have a line
    /// in its tool's, as Python's docstrings give it.
    pub(crate) fn of_schema(nodes: &[Node<'a>], docstring: &'a str) -> Vec<Self> {
        let documented: HashMap<_, _> = docstring.lines().filter_map(documented_argument).collect();
        let properties =
            nodes.iter().filter(|node| node.keyword == "properties" && !node.is_condition);
        let fields = properties.map(|node| {
            let (name, is_top_level) = (node.key.unwrap_or_default(), node.depth == 1);
            let variants = variants(node.schema, nodes[0].schema);
            let own = variants.iter().find_map(|schema| schema["description"].as_str());
            // Pydantic makes a title of every name.
            let title = node.schema["title"].as_str().filter(|title| {
                !Text::new(title)
                    .iter()
                    .flat_map(str::chars)
                    .eq(Text::new(name).iter().flat_map(str::chars))
            });
            let description =
                own.or(documented.get(name).copied().filter(|_| is_top_level)).or(title);
            let field = Self::new(name, description.unwrap_or_default(), node.path.clone());
            Self { is_top_level, parent: Text::new(node.owner), variants, ..field }
        });
        fields.collect()
    }

    pub(crate) fn of_prompt(prompt: &'a Value) -> Vec<Self> {
        let arguments = prompt["arguments"].as_array().into_iter().flatten().enumerate();
        let fields = arguments.map(|(index, argument)| {
            let text = |key| argument[key].as_str().unwrap_or_default();
            Self::new(text("name"), text("description"), format!("/arguments/{index}"))
        });
        fields.collect()
    }

    fn new(name: &'a str, description: &'a str, path: String) -> Self {
        let (name, description) = (Text::new(name), Text::new(description));
        let label = if name.ends_in(POINTERS) { String::new() } else { label(&description) };
        let parent = Text::default();
        Self { name, description, path, is_top_level: true, parent, label, variants: Vec::new() }
    }

    pub(crate) fn allows(&self, kind: &str) -> bool {
        self.variants.iter().any(|schema| has_type(schema, kind))
    }

    pub(crate) fn is_number(&self) -> bool {
        (self.allows("number") || self.allows("integer")) && !self.allows("string")
    }

    /// Whether the caller fills it in freely. A switch or a choice can hold no number or address.
    pub(crate) fn is_free(&self) -> bool {
        let is_choice = |schema: &&Value| {
            [*schema, &schema["items"]].iter().any(|s| s.get("enum").or(s.get("const")).is_some())
        };
        let is_switch = self.allows("boolean") && !self.allows("string");
        let is_named_so = self.name.words.len() > 1 && listed(SWITCHES, self.name.word(0));
        !is_switch && !is_named_so && !self.variants.iter().any(is_choice)
    }

    /// The names of its own properties, or of its items'.
    pub(crate) fn children(&self) -> impl Iterator<Item = &'a str> {
        let schemas = self.variants.iter().flat_map(|&schema| [schema, &schema["items"]]);
        schemas
            .filter_map(|schema| schema["properties"].as_object())
            .flatten()
            .map(|(key, _)| key.as_str())
    }

    pub(crate) fn format(&self) -> Option<&'a str> {
        self.variants.iter().find_map(|&schema| schema["format"].as_str())
    }

    /// The phrase that its name is about: `password` in `admin_password`, but not in
    /// `password_length`.
    pub(crate) fn subject<T: Copy>(&self, phrases: &Phrases<T>) -> Option<Found<T>> {
        head(&self.name, phrases)
    }

    /// The same, read with its parent, with its tool's name, and at last from its description.
    pub(crate) fn meaning<T: Copy>(
        &self,
        phrases: &Phrases<T>,
        tool: &Text<'_>,
    ) -> Option<(T, Said)> {
        self.meanings(phrases, tool).next()
    }

    /// What its name says, and then what its description does.
    pub(crate) fn meanings<T: Copy>(
        &self,
        phrases: &Phrases<T>,
        tool: &Text<'_>,
    ) -> impl Iterator<Item = (T, Said)> {
        let after = |outer: &Text<'_>| {
            let outer = outer.iter().filter(|word| !listed(FILLERS, word));
            let words: Vec<_> = outer.chain(self.name.iter()).collect();
            head(&Text::new(&words.join(" ")), phrases)
        };
        let is_bland = self.is_top_level && self.name.words.len() == 1 && self.name.has(BLAND);
        let named = self
            .subject(phrases)
            .or_else(|| (!self.parent.words.is_empty()).then(|| after(&self.parent))?)
            .or_else(|| is_bland.then(|| after(tool))?);
        let described =
            head(&Text::new(&self.label), phrases).map(|it| (it.value, Said::InDescription));
        named.map(|found| (found.value, Said::InName)).into_iter().chain(described)
    }

    /// Whether its name or description has one of these words.
    pub(crate) fn mentions(&self, list: &str) -> bool {
        self.name.has(list) || self.description.has(list)
    }
}

/// The phrase that a name ends in, but for fillers.
fn head<T: Copy>(name: &Text<'_>, phrases: &Phrases<T>) -> Option<Found<T>> {
    let mut found = phrases.find(name).into_iter();
    found.find(|found| name.iter().skip(found.words.end).all(is_filler))
}

fn is_filler(word: &str) -> bool {
    listed(FILLERS, word) || word.starts_with(char::is_numeric)
}

fn label(description: &Text<'_>) -> String {
    let start = usize::from(listed("enter provide optional required", description.word(0)));
    let phrase = noun_phrase(description, start);
    let words = |phrase: std::ops::Range<usize>| phrase.map(|at| description.word(at));
    let is_sentence = lexicon::verb_in_prose(description.word(start))
        .is_some_and(|it| !it.is_noun_too)
        || words(phrase.clone())
            .any(|word| listed("whether only no not never kein* nur ob include", word));
    if is_sentence {
        return String::new();
    }
    // "Nummer des Ausweises" has no preposition to end its first noun.
    let of =
        (phrase.start..=phrase.end).find(|&at| listed("of on des der auf", description.word(at)));
    let first = phrase.start..of.unwrap_or(phrase.end);
    let is_number =
        words(first.clone()).next_back().is_some_and(|it| listed("number *nummer digits", it));
    let label: Vec<_> = match of.filter(|_| is_number) {
        Some(of) => words(noun_phrase(description, of + 1)).chain(["number"]).collect(),
        None => words(first).collect(),
    };
    label.join(" ")
}

/// `lat: Latitude`, `- lat (float): Latitude` or `:param lat: Latitude`.
fn documented_argument(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches([' ', '\t', '-', '*']);
    let (name, text) = line.strip_prefix(":param ").unwrap_or(line).split_once(':')?;
    let name = name.split_once('(').map_or(name, |(name, _)| name);
    Some((name.trim_matches([' ', '`', '*']), text.trim()))
}

pub(crate) fn has_type(schema: &Value, kind: &str) -> bool {
    match &schema["type"] {
        Value::Array(kinds) => kinds.iter().any(|one| one == kind),
        one => one == kind,
    }
}

pub(crate) fn variants<'a>(schema: &'a Value, root: &'a Value) -> Vec<&'a Value> {
    const MOST: usize = 16;
    let mut variants = vec![schema];
    let mut next = 0;
    while let Some(&schema) = variants.get(next) {
        let target = schema["$ref"].as_str().and_then(|to| root.pointer(to.strip_prefix('#')?));
        let unions =
            ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array());
        variants.extend(target.into_iter().chain(unions.flatten()).take(MOST - variants.len()));
        next += 1;
    }
    variants
}
