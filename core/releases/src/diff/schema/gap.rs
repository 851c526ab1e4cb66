//! What keeps one schema from fitting inside another, and how that is said.

use portico_protocol::{Tool, json::pointer_to};

use crate::{Change, ChangeKind};

/// Which way values travel, and so which version of the schema is the narrow one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flow {
    /// Old calls must fit the new schema.
    Arguments,
    /// New results must fit the old schema.
    Results,
}

impl Flow {
    pub(crate) fn schema_key(self) -> &'static str {
        match self {
            Self::Arguments => "inputSchema",
            Self::Results => "outputSchema",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Gap {
    /// From the inside out: each level of the comparison adds its step on the way back.
    steps: Vec<Segment>,
    problem: Problem,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Segment {
    Property(String),
    OtherKeys,
    Item(usize),
    OtherItems,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Problem {
    /// Values that only the narrow schema has, as a noun phrase.
    Lost(String),
    Required,
    Undeclared,
    Forbidden,
    Unproven(String),
}

impl From<Problem> for Gap {
    fn from(problem: Problem) -> Self {
        Self { steps: Vec::new(), problem }
    }
}

impl Gap {
    pub(super) fn lost(what: impl Into<String>) -> Self {
        Problem::Lost(what.into()).into()
    }

    pub(crate) fn unproven(reason: impl Into<String>) -> Self {
        Problem::Unproven(reason.into()).into()
    }

    pub(crate) fn too_complex() -> Self {
        Self::unproven("the schemas expand to too many alternatives or levels")
    }

    pub(super) fn inside(mut self, place: Segment) -> Self {
        self.steps.push(place);
        self
    }

    pub(crate) fn into_change(self, tool: &Tool, flow: Flow) -> Change {
        let mut path = pointer_to("", flow.schema_key());
        let mut field = String::new();
        for place in self.steps.iter().rev() {
            let dot = if field.is_empty() { "" } else { "." };
            let (pointer, name) = match place {
                Segment::Property(name) => {
                    (pointer_to("/properties", name), format!("{dot}{name}"))
                }
                Segment::OtherKeys => ("/additionalProperties".into(), format!("{dot}*")),
                Segment::Item(index) => (format!("/prefixItems/{index}"), format!("[{index}]")),
                Segment::OtherItems => ("/items".into(), "[]".into()),
            };
            path += &pointer;
            field += &name;
        }
        Change::new(tool, ChangeKind::Breaking, path, self.problem.in_words(flow, &field))
    }
}

impl Problem {
    fn in_words(&self, flow: Flow, field: &str) -> String {
        let subject = match (flow, field) {
            (Flow::Arguments, "") => "the input".into(),
            (Flow::Arguments, _) => format!("argument `{field}`"),
            (Flow::Results, "") => "the result".into(),
            (Flow::Results, _) => format!("result field `{field}`"),
        };
        match (self, flow) {
            (Self::Lost(what), Flow::Arguments) => format!("{subject} no longer accepts {what}"),
            (Self::Lost(what), Flow::Results) => format!("{subject} may now be {what}"),
            (Self::Required, Flow::Arguments) => format!("{subject} is now required"),
            (Self::Required, Flow::Results) => format!("{subject} may now be missing"),
            (Self::Undeclared, _) => format!("{subject} is gone"),
            (Self::Forbidden, Flow::Arguments) => format!("{subject} is no longer allowed"),
            (Self::Forbidden, Flow::Results) => {
                format!("{subject} may now be sent, and the old schema does not allow it")
            }
            (Self::Unproven(reason), _) => {
                format!("{subject} cannot be shown to be compatible: {reason}")
            }
        }
    }
}

/// "a, b or c", cut short where it would fill a screen.
pub(super) fn one_of(items: impl IntoIterator<Item = impl ToString>) -> String {
    const SHOWN: usize = 8;
    let mut items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > SHOWN + 1 {
        let more = items.split_off(SHOWN).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
