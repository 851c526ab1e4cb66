//! What a schema says about one place in a value: which keys it declares, and which values.

use serde_json::{Map, Value};

use crate::placeholder;

/// Bounds the work on a schema with `$ref` cycles or huge unions.
const MOST_BRANCHES: usize = 64;

/// Every subschema that may apply at one place.
pub struct Subschemas<'a> {
    root: &'a Value,
    branches: Vec<&'a Map<String, Value>>,
}

impl<'a> Subschemas<'a> {
    pub fn root(schema: Option<&'a Value>) -> Self {
        Self::of(schema.unwrap_or(&Value::Null), schema)
    }

    fn of(root: &'a Value, schemas: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut branches: Vec<_> = schemas.into_iter().filter_map(Value::as_object).collect();
        let mut next = 0;
        while let Some(&branch) = branches.get(next).filter(|_| branches.len() < MOST_BRANCHES) {
            for (keyword, value) in branch {
                match (keyword.as_str(), value) {
                    ("allOf" | "anyOf" | "oneOf", Value::Array(parts)) => {
                        branches
                            .extend(parts.iter().filter_map(Value::as_object).take(MOST_BRANCHES));
                    }
                    ("then" | "else", Value::Object(part)) => branches.push(part),
                    ("$ref", Value::String(target)) => branches.extend(
                        target.strip_prefix('#').and_then(|path| root.pointer(path)?.as_object()),
                    ),
                    _ => {}
                }
            }
            next += 1;
        }
        Self { root, branches }
    }

    fn keyword(&self, name: &'static str) -> impl Iterator<Item = &'a Value> {
        self.branches.iter().filter_map(move |branch| branch.get(name))
    }

    /// Every keyword here with its value, through references and unions.
    pub fn keywords(&self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.branches
            .iter()
            .flat_map(|branch| branch.iter())
            .map(|(name, value)| (name.as_str(), value))
    }

    /// `None` for a key that the schema does not name.
    pub fn property(&self, name: &str) -> Option<Self> {
        let mut schemas = self.keyword("properties").filter_map(|all| all.get(name)).peekable();
        let is_declared = schemas.peek().is_some()
            || self
                .keyword("required")
                .filter_map(Value::as_array)
                .flatten()
                .any(|key| key == name);
        is_declared.then(|| Self::of(self.root, schemas))
    }

    /// Whether `name` is a declared key in another case or with other joints, as `check_in` is of
    /// `checkIn`. Such a key tells a team what the model gets wrong, and is not free text.
    pub(crate) fn has_respelling(&self, name: &str) -> bool {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
        }
        let mut declared =
            self.keyword("properties").filter_map(Value::as_object).flat_map(Map::keys);
        declared.any(|key| name.len() <= 2 * key.len() && letters(key).eq(letters(name)))
    }

    pub fn items(&self) -> Self {
        let schemas = self.keyword("items").chain(self.keyword("prefixItems"));
        Self::of(self.root, schemas.flat_map(each))
    }

    pub(crate) fn has_items(&self) -> bool {
        self.keyword("items").chain(self.keyword("prefixItems")).next().is_some()
    }

    /// Below a key that is not declared.
    pub fn unknown(&self) -> Self {
        Self::of(self.root, self.keyword("additionalProperties"))
    }

    /// Whether the schema spells out this very value.
    pub(crate) fn lists(&self, value: &Value) -> bool {
        self.listed().any(|option| option == value)
    }

    /// Every value of this JSON Schema type that may stand here, if they can be counted.
    pub fn choices(&self, kind: &str) -> Option<Vec<Value>> {
        const NARROWING: [&str; 6] = ["enum", "const", "$ref", "allOf", "anyOf", "oneOf"];
        let admits = |name: &Value| name == kind || name == "number" && kind == "integer";
        let is_open = |branch: &&Map<String, Value>| {
            !NARROWING.iter().any(|keyword| branch.contains_key(*keyword))
                && branch.get("type").is_none_or(|types| each(types).iter().any(admits))
        };
        let is_of_kind = |value: &&Value| placeholder::kind_of(value) == kind;
        let listed: Vec<_> = self.listed().filter(is_of_kind).cloned().collect();
        if listed.is_empty() || self.branches.iter().any(is_open) {
            return (kind == "boolean").then(|| vec![true.into(), false.into()]);
        }
        Some(listed)
    }

    fn listed(&self) -> impl Iterator<Item = &'a Value> {
        self.keyword("enum").filter_map(Value::as_array).flatten().chain(self.keyword("const"))
    }
}

/// For keywords that take one value or a list of them.
fn each(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
