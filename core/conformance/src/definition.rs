//! One definition as the rules see it.

use std::{cell::OnceCell, collections::HashSet};

use portico_protocol::{Namespace, Offer, PublicName, json::pointer_to};
use serde_json::Value;
use url::Url;

use crate::{
    assets::{self, Asset},
    fields::Field,
    schema::{self, Node},
    text::Text,
};

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum DefinitionKind {
    Tool,
    Prompt,
    Resource,
    Template,
    /// The content item of a widget's `resources/read` result.
    Widget,
}

impl DefinitionKind {
    pub(crate) const TOOLS: &[Self] = &[Self::Tool];
    pub(crate) const NAMED: &[Self] = &[Self::Tool, Self::Prompt];
    pub(crate) const LISTED: &[Self] = &[Self::Tool, Self::Prompt, Self::Resource, Self::Template];
    pub(crate) const WIDGETS: &[Self] = &[Self::Widget];
    pub(crate) const ALL: &[Self] =
        &[Self::Tool, Self::Prompt, Self::Resource, Self::Template, Self::Widget];

    /// The field that tells a definition from the others of its kind.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Tool | Self::Prompt => "name",
            Self::Resource | Self::Widget => "uri",
            Self::Template => "uriTemplate",
        }
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Prompt => "prompt",
            Self::Resource => "resource",
            Self::Template => "resource template",
            Self::Widget => "widget",
        }
    }
}

/// What a rule may know of the vertical around a definition.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) namespace: &'a Namespace,
    pub(crate) offer: &'a Offer,
    pub(crate) url: Option<&'a Url>,
    pub(crate) has_oauth: bool,
}

pub(crate) struct Definition<'a> {
    pub(crate) kind: DefinitionKind,
    pub(crate) json: &'a Value,
    /// The team's own name or URI; empty if it has none.
    pub(crate) name: &'a str,
    pub(crate) public_name: PublicName,
    pub(crate) context: Context<'a>,
    pub(crate) name_words: Text<'a>,
    pub(crate) description_words: Text<'a>,
    /// The input schema and its subschemas.
    pub(crate) inputs: Vec<Node<'a>>,
    fields: OnceCell<Vec<Field<'a>>>,
    input_words: OnceCell<HashSet<String>>,
    prose: OnceCell<Vec<Prose<'a>>>,
    assets: OnceCell<Vec<Asset>>,
}

/// A text that is written for the model.
pub(crate) struct Prose<'a> {
    pub(crate) path: String,
    pub(crate) text: Text<'a>,
}

impl<'a> Definition<'a> {
    pub(crate) fn new(kind: DefinitionKind, json: &'a Value, context: Context<'a>) -> Self {
        Self::named(kind, json[kind.key()].as_str().unwrap_or_default(), json, context)
    }

    pub(crate) fn named(
        kind: DefinitionKind,
        name: &'a str,
        json: &'a Value,
        context: Context<'a>,
    ) -> Self {
        let public_name = match kind {
            DefinitionKind::Tool | DefinitionKind::Prompt => context.namespace.public_name(name),
            _ => context.namespace.encode_uri(name).as_ref().into(),
        };
        Self {
            kind,
            json,
            name,
            public_name,
            context,
            name_words: Text::new(name),
            description_words: Text::new(json["description"].as_str().unwrap_or_default()),
            inputs: schema::nodes(&json["inputSchema"], "/inputSchema"),
            fields: OnceCell::new(),
            input_words: OnceCell::new(),
            prose: OnceCell::new(),
            assets: OnceCell::new(),
        }
    }

    /// A field, unless it is absent or null.
    pub(crate) fn get(&self, key: &str) -> Option<&'a Value> {
        self.json.get(key).filter(|value| !value.is_null())
    }

    /// Empty if there is none.
    pub(crate) fn description(&self) -> &'a str {
        self.description_words.raw
    }

    pub(crate) fn hint(&self, hint: &str) -> Option<bool> {
        self.json["annotations"][hint].as_bool()
    }

    /// Whether its name or description has one of these words.
    pub(crate) fn mentions(&self, list: &str) -> bool {
        self.name_words.has(list) || self.description_words.has(list)
    }

    /// The same for its name and the first sentence of its description, which say what it is for.
    pub(crate) fn is_about(&self, list: &str) -> bool {
        let text = &self.description_words;
        self.name_words.has(list) || (!text.words.is_empty() && text.has_in(text.sentence(0), list))
    }

    /// Whether the name of one of its inputs has one of these words.
    pub(crate) fn takes(&self, list: &str) -> bool {
        let words = self.input_words.get_or_init(|| {
            self.fields().iter().flat_map(|field| field.name.iter().map(Into::into)).collect()
        });
        list.split_ascii_whitespace().any(|word| words.contains(word))
    }

    pub(crate) fn fields(&self) -> &[Field<'a>] {
        self.fields.get_or_init(|| match self.kind {
            DefinitionKind::Prompt => Field::of_prompt(self.json),
            _ => Field::of_schema(&self.inputs, self.description()),
        })
    }

    pub(crate) fn assets(&self) -> &[Asset] {
        self.assets.get_or_init(|| assets::of(self.json))
    }

    /// Descriptions and titles wherever they stand.
    pub(crate) fn prose(&self) -> &[Prose<'a>] {
        const PLACES: [&str; 6] = [
            "/description",
            "/title",
            "/annotations/title",
            "/_meta/openai~1widgetDescription",
            "/_meta/openai~1toolInvocation~1invoking",
            "/_meta/openai~1toolInvocation~1invoked",
        ];
        self.prose.get_or_init(|| {
            let mut prose = Vec::new();
            let mut add = |base: &str, within: &'a Value, pointer: &str| {
                if let Some(Value::String(text)) = within.pointer(pointer) {
                    prose.push(Prose { path: format!("{base}{pointer}"), text: Text::new(text) });
                }
            };
            PLACES.into_iter().for_each(|pointer| add("", self.json, pointer));
            let outputs = schema::nodes(&self.json["outputSchema"], "/outputSchema");
            for node in self.inputs.iter().chain(&outputs) {
                add(&node.path, node.schema, "/description");
                add(&node.path, node.schema, "/title");
            }
            for (index, argument) in
                self.json["arguments"].as_array().into_iter().flatten().enumerate()
            {
                add(&format!("/arguments/{index}"), argument, "/description");
            }
            prose
        })
    }

    /// Every key and string, each with its pointer, except for bodies and images.
    pub(crate) fn strings(&self) -> Vec<(String, &'a str)> {
        fn collect<'a>(value: &'a Value, path: String, strings: &mut Vec<(String, &'a str)>) {
            match value {
                Value::String(text) => strings.push((path, text)),
                Value::Array(items) => {
                    for (index, item) in items.iter().enumerate() {
                        collect(item, format!("{path}/{index}"), strings);
                    }
                }
                Value::Object(fields) => {
                    for (key, inner) in fields {
                        let path = pointer_to(&path, key);
                        if !matches!(path.as_str(), "/text" | "/blob" | "/icons") {
                            strings.push((path.clone(), key));
                            collect(inner, path, strings);
                        }
                    }
                }
                _ => {}
            }
        }
        let mut strings = Vec::new();
        collect(self.json, String::new(), &mut strings);
        strings
    }
}
