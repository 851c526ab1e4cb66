//! The four lists, serialised once for a catalog and an audience.

use std::{borrow::Cow, collections::HashMap, sync::PoisonError};

use bytes::Bytes;
use portico_protocol::{Era, Fault, Object, RequestId, json::object_at};
use portico_releases::{Published, ServedVertical};
use serde::Serialize;
use serde_json::Value;

use crate::{
    Reply,
    catalog::{List, overview},
    exchange::Exchange,
    outbound::{Public, era, without_internal_meta},
    resources,
};

#[derive(Serialize)]
struct ListResult<'a> {
    #[serde(flatten)]
    items: HashMap<&'static str, Vec<Cow<'a, Value>>>,
    #[serde(flatten)]
    rest: Object,
}

impl List {
    pub(crate) fn reply(
        self,
        exchange: &Exchange<'_>,
        id: &RequestId,
        params: &Object,
    ) -> Result<Reply, Fault> {
        if params.get("cursor").is_some_and(|cursor| !cursor.is_null() && cursor != "") {
            return Err(Fault::InvalidParams("unknown cursor; lists come whole, so leave it out"));
        }
        Ok(Reply::result(id, &self.serialised(exchange)))
    }

    fn serialised(self, exchange: &Exchange<'_>) -> Public<Bytes> {
        // A widget's entry names its domain, which depends on who asks.
        if self == Self::Resources {
            return Public::own_json(&self.result(exchange));
        }
        let cache = &exchange.index.lists;
        let key = (self, exchange.era, exchange.scope.cloned(), exchange.context.access.clone());
        if let Some(text) = cache.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return text.clone();
        }
        let text = Public::own_json(&self.result(exchange));
        cache.write().unwrap_or_else(PoisonError::into_inner).insert(key, text.clone());
        text
    }

    fn result<'a>(self, exchange: &Exchange<'a>) -> ListResult<'a> {
        let Exchange { index, scope, era, context, .. } = *exchange;
        let verticals = index.verticals(scope);
        let as_is = |published: &'a Published| Cow::Borrowed(&published.definition);
        let (key, mut items): (_, Vec<_>) = match self {
            Self::Tools => {
                let tools = verticals.flat_map(ServedVertical::tools);
                ("tools", tools.map(|tool| for_era(&tool.definition.0, era)).collect())
            }
            Self::Prompts => {
                ("prompts", verticals.flat_map(ServedVertical::prompts).map(as_is).collect())
            }
            Self::Resources => {
                let entries = verticals.flat_map(|served| resources::entries(exchange, served));
                (
                    "resources",
                    entries.chain(overview::resources(index, scope)).map(Cow::Owned).collect(),
                )
            }
            Self::ResourceTemplates => (
                "resourceTemplates",
                verticals.flat_map(ServedVertical::templates).map(as_is).collect(),
            ),
        };
        for item in &mut items {
            without_internal_meta(item).into_iter().for_each(|it| *item = Cow::Owned(it));
        }
        let mut rest = Object::new();
        if self == Self::Tools {
            let conformance = overview::conformance(index, scope, &context.access);
            object_at(&mut rest, "_meta").insert("conformance".into(), conformance);
        }
        era::allow_caching(&mut rest, exchange.is_public());
        era::dress_for_host(&mut rest, era, index.app());
        ListResult { items: HashMap::from([(key, items)]), rest }
    }
}

/// A legacy client rejects the whole list over one output schema that is not of an object.
fn for_era(tool: &Value, era: Era) -> Cow<'_, Value> {
    let is_too_new =
        |schema: &Value| schema.is_null() || (era == Era::Legacy && schema["type"] != "object");
    match tool {
        Value::Object(fields) if fields.get("outputSchema").is_some_and(is_too_new) => {
            let mut fields = fields.clone();
            fields.shift_remove("outputSchema");
            Cow::Owned(fields.into())
        }
        _ => Cow::Borrowed(tool),
    }
}
