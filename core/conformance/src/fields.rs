//! The arguments that a tool or prompt asks for, at any depth.

use serde_json::Value;

use crate::{
    hits::{Hit, Hits},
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

pub(crate) struct Field<'a> {
    pub(crate) name: Text<'a>,
    pub(crate) description: Text<'a>,
    pub(crate) path: String,
    pub(crate) is_top_level: bool,
    /// Its schema, and those that this refers to or offers as alternatives.
    variants: Vec<&'a Value>,
}

impl<'a> Field<'a> {
    /// Every property among a schema's nodes.
    pub(crate) fn of_schema(nodes: &[Node<'a>]) -> Vec<Self> {
        let properties =
            nodes.iter().filter(|node| node.keyword == "properties" && !node.is_condition);
        let fields = properties.map(|node| {
            let variants = variants(node.schema, nodes[0].schema);
            let description = variants.iter().find_map(|schema| schema["description"].as_str());
            Self {
                name: Text::new(node.key.unwrap_or_default()),
                description: Text::new(description.unwrap_or_default()),
                path: node.path.clone(),
                is_top_level: node.depth == 1,
                variants,
            }
        });
        fields.collect()
    }

    pub(crate) fn of_prompt(prompt: &'a Value) -> Vec<Self> {
        let arguments = prompt["arguments"].as_array().into_iter().flatten().enumerate();
        let fields = arguments.map(|(index, argument)| Self {
            name: Text::new(argument["name"].as_str().unwrap_or_default()),
            description: Text::new(argument["description"].as_str().unwrap_or_default()),
            path: format!("/arguments/{index}"),
            is_top_level: true,
            variants: Vec::new(),
        });
        fields.collect()
    }

    pub(crate) fn allows(&self, kind: &str) -> bool {
        self.variants.iter().any(|schema| has_type(schema, kind))
    }

    pub(crate) fn is_number(&self) -> bool {
        (self.allows("number") || self.allows("integer")) && !self.allows("string")
    }

    /// Whether the caller fills it in freely. A switch or a choice can carry nobody's data.
    pub(crate) fn is_free(&self) -> bool {
        let is_choice = |schema: &&Value| {
            [*schema, &schema["items"]].iter().any(|s| s.get("enum").or(s.get("const")).is_some())
        };
        let is_switch = self.allows("boolean") && !self.allows("string");
        !is_switch && !self.variants.iter().any(is_choice) && !listed(SWITCHES, self.name.word(0))
    }

    /// The names of its own properties, or of its items'.
    pub(crate) fn children(&self) -> impl Iterator<Item = &'a str> {
        let schemas = self.variants.iter().flat_map(|&schema| [schema, &schema["items"]]);
        schemas
            .filter_map(|schema| schema["properties"].as_object())
            .flatten()
            .map(|(key, _)| key.as_str())
    }

    /// The name of the property or definition that it is part of; empty at the top.
    pub(crate) fn parent(&self) -> Text<'_> {
        let outer = self.path.rsplit_once("/properties/").filter(|_| !self.is_top_level);
        let mut steps = outer.into_iter().flat_map(|(outer, _)| outer.rsplit('/'));
        let is_keyword =
            |step: &&str| listed("items anyOf oneOf allOf", step) || step.parse::<u8>().is_ok();
        Text::new(steps.find(|step| !is_keyword(step)).unwrap_or_default())
    }

    pub(crate) fn format(&self) -> Option<&'a str> {
        self.variants.iter().find_map(|&schema| schema["format"].as_str())
    }

    /// The phrase that its name is about: `password` in `admin_password`, but not in
    /// `password_length`.
    pub(crate) fn subject<T: Copy>(&self, phrases: &Phrases<T>) -> Option<Found<T>> {
        let is_filler = |word: &str| listed(FILLERS, word) || word.starts_with(char::is_numeric);
        let mut found = phrases.find(&self.name).into_iter();
        found.find(|found| self.name.iter().skip(found.words.end).all(is_filler))
    }

    /// Whether its name or description has one of these words.
    pub(crate) fn mentions(&self, list: &str) -> bool {
        self.name.has(list) || self.description.has(list)
    }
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

/// Reports what `judge` holds against each free field. An object is left out if one of its own
/// properties is reported, since that is where the fix goes.
pub(crate) fn report(
    fields: &[Field<'_>],
    hits: &mut Hits,
    judge: impl Fn(&Field<'_>) -> Option<Hit>,
) {
    let free = fields.iter().filter(|field| field.is_free());
    let mut judged = free.filter_map(|field| Some((field, judge(field)?))).peekable();
    while let Some((field, hit)) = judged.next() {
        let inside = format!("{}/", field.path);
        if judged.peek().is_none_or(|(next, _)| !next.path.starts_with(&inside)) {
            hits.0.push(hit);
        }
    }
}
