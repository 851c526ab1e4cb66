//! A result whose bulk is still the text that its server sent.

use std::collections::HashMap;

use serde_json::Value;

use crate::{
    Object,
    json::{self, Kind, Node, Text},
};

/// The parts of a result that are the team's own data, and so may be large.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Part {
    /// `structuredContent`.
    Data,
    /// `_meta`.
    Meta,
}

impl Part {
    fn key(self) -> &'static str {
        match self {
            Self::Data => "structuredContent",
            Self::Meta => "_meta",
        }
    }
}

/// Most results need no change, and building their data costs more than all else in a call. So a
/// stage first looks at a [`Part`] in place, and has it built if there may be something to change.
/// Only the built form is ever changed.
#[derive(Clone, Debug, Default)]
pub struct Payload {
    fields: Object,
    unbuilt: Option<Box<Unbuilt>>,
}

/// Each number is the index of a node of `text`.
#[derive(Clone, Debug)]
struct Unbuilt {
    text: Text<'static>,
    data: Option<usize>,
    meta: Option<usize>,
    /// The arrays and objects in `_meta`.
    in_meta: HashMap<String, usize>,
}

impl From<Object> for Payload {
    fn from(fields: Object) -> Self {
        Self { fields, unbuilt: None }
    }
}

impl Payload {
    /// The object that `find` picks out of a text, if it picks one.
    pub fn within(text: Text<'_>, find: impl FnOnce(Node<'_>) -> Option<Node<'_>>) -> Option<Self> {
        let result = find(text.root()).filter(|result| result.kind() == Kind::Object)?;
        // What is passed on must mean to the host what it meant to the checks.
        if result.has_repeated_key() {
            return Some(result.to_object(|_, value| value.to_value()).into());
        }
        let (mut data, mut meta, mut in_meta) = (None, None, HashMap::new());
        let fields = result.to_object(|key, part| {
            if key == Part::Data.key() && part.is_container() {
                data = Some(part.index());
                stand_in(part)
            } else if key == Part::Meta.key() && part.kind() == Kind::Object {
                Value::Object(part.to_object(|key, member| {
                    // Every result's `ui` is read, for the link to its widget.
                    if !member.is_container() || key == "ui" {
                        return member.to_value();
                    }
                    meta = Some(part.index());
                    in_meta.insert(key.to_owned(), member.index());
                    stand_in(member)
                }))
            } else {
                part.to_value()
            }
        });
        let unbuilt =
            data.or(meta).map(|_| Unbuilt { text: text.into_owned(), data, meta, in_meta });
        Some(Self { fields, unbuilt: unbuilt.map(Box::new) })
    }

    /// With an empty array or object standing in for each one that is not built.
    pub fn fields(&self) -> &Object {
        &self.fields
    }

    /// To remove or replace a stand-in is to do so with what it stands for.
    pub fn fields_mut(&mut self) -> &mut Object {
        &mut self.fields
    }

    /// A part as its server sent it, unless all of it is built.
    pub fn unbuilt(&self, part: Part) -> Option<Node<'_>> {
        let Unbuilt { text, data, meta, .. } = self.unbuilt.as_deref()?;
        (if part == Part::Data { data } else { meta }).map(|index| text.node(index))
    }

    /// Builds each part in which `may_change` finds something to change.
    pub fn build_if(&mut self, may_change: impl Fn(Part, Node<'_>) -> bool) {
        for part in [Part::Data, Part::Meta] {
            if self.unbuilt(part).is_some_and(|node| may_change(part, node)) {
                self.build(part);
            }
        }
    }

    pub fn build(&mut self, part: Part) {
        let Some(Unbuilt { text, data, meta, in_meta }) = self.unbuilt.as_deref_mut() else {
            return;
        };
        let fill = |place: Option<&mut Value>, index| {
            place
                .filter(|it| is_stand_in(it))
                .into_iter()
                .for_each(|it| *it = text.node(index).to_value());
        };
        let mut built = self.fields.get_mut(part.key());
        match part {
            Part::Data => data.take().into_iter().for_each(|index| fill(built.take(), index)),
            Part::Meta => {
                *meta = None;
                for (key, index) in in_meta.drain() {
                    fill(built.as_deref_mut().and_then(|meta| meta.get_mut(key)), index);
                }
            }
        }
        if data.or(*meta).is_none() {
            self.unbuilt = None;
        }
    }

    /// Its levels of arrays and objects, itself included.
    pub fn depth(&self) -> usize {
        let parts = [Part::Data, Part::Meta].into_iter().filter_map(|part| self.unbuilt(part));
        1 + parts.map(Node::depth).chain(self.fields.values().map(depth)).max().unwrap_or(0)
    }

    pub fn into_object(mut self) -> Object {
        self.build_if(|_, _| true);
        self.fields
    }

    /// Compact JSON.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Some(unbuilt) = &self.unbuilt else { return json::to_bytes(&self.fields) };
        let Unbuilt { text, data, in_meta, .. } = &**unbuilt;
        let write = |out: &mut Vec<u8>, value: &Value, index: Option<&usize>| match index {
            Some(&index) if is_stand_in(value) => text.node(index).write(out),
            _ => json::write(out, value),
        };
        // Portico adds little to a result.
        let mut out = Vec::with_capacity(text.byte_count() + 256);
        write_object(&mut out, &self.fields, |out, key, value| match value {
            Value::Object(meta) if key == Part::Meta.key() => {
                write_object(out, meta, |out, key, value| write(out, value, in_meta.get(key)));
            }
            _ => write(out, value, data.as_ref().filter(|_| key == Part::Data.key())),
        });
        out
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn stand_in(container: Node<'_>) -> Value {
    if container.kind() == Kind::Array { Vec::<Value>::new().into() } else { Object::new().into() }
}

fn is_stand_in(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Object::is_empty)
}

fn write_object(
    out: &mut Vec<u8>,
    object: &Object,
    write_value: impl Fn(&mut Vec<u8>, &str, &Value),
) {
    out.push(b'{');
    for (position, (key, value)) in object.iter().enumerate() {
        if position > 0 {
            out.push(b',');
        }
        json::write(out, key);
        out.push(b':');
        write_value(out, key, value);
    }
    out.push(b'}');
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn payload(text: &str) -> Payload {
        Payload::within(Text::read(text.as_bytes(), 8).unwrap(), |root| Some(root)).unwrap()
    }

    fn written(payload: &Payload) -> String {
        String::from_utf8(payload.to_bytes()).unwrap()
    }

    #[test]
    fn data_goes_out_on_one_line_with_its_order_and_digits() {
        let sent =
            "{\"structuredContent\": {\n \"z\": [1.10, 1E400, {}],\r\n \"\\u00e9\": \"\\n\\/\"}}";
        let payload = payload(sent);
        assert_eq!(payload.fields()["structuredContent"], json!({}));
        assert_eq!(written(&payload), r#"{"structuredContent":{"z":[1.10,1E400,{}],"é":"\n/"}}"#);
    }

    #[test]
    fn what_is_done_to_a_stand_in_is_done_to_its_data() {
        let mut payload = payload(r#"{"structuredContent":[1],"_meta":{"a":[2],"b":[3],"c":[4]}}"#);
        payload.fields_mut().shift_remove("structuredContent");
        payload.fields_mut()["_meta"]["a"] = json!({"new": true});
        payload.fields_mut()["_meta"].as_object_mut().unwrap().shift_remove("b");
        let expected = r#"{"_meta":{"a":{"new":true},"c":[4]}}"#;
        assert_eq!(written(&payload), expected);
        assert_eq!(Value::from(payload.into_object()).to_string(), expected);
    }

    #[test]
    fn depth_counts_what_is_not_built() {
        for (text, depth) in
            [("{}", 1), (r#"{"structuredContent":[[{}]]}"#, 4), (r#"{"_meta":{"a":[[1]]}}"#, 4)]
        {
            let payload = payload(text);
            let built = Payload::from(payload.clone().into_object());
            assert_eq!([payload.depth(), built.depth()], [depth; 2], "{text}");
        }
    }

    #[test]
    fn a_key_that_came_twice_goes_out_once() {
        let payload = payload(r#"{"structuredContent":[{"a":"hidden","b":0,"\u0061":1}]}"#);
        assert_eq!(written(&payload), r#"{"structuredContent":[{"a":1,"b":0}]}"#);
    }
}
