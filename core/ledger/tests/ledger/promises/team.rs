//! A team's server on the TypeScript SDK's defaults, which notes whose code it runs.

use std::sync::Mutex;

use async_trait::async_trait;
use portico_protocol::{
    Method, Object, Payload, RpcError, Server, Vertical, VerticalError, VerticalFailure,
    VerticalRequest, json::into_object,
};
use portico_testkit::tool;
use serde_json::{Value, json};
use tokio::time::Instant;

/// One piece of the team's code, under whatever name.
#[derive(Clone, Debug, Default)]
pub struct Feature {
    /// Each name that it has had, the current one last. No name is used twice.
    pub names: Vec<String>,
    pub argument: String,
    /// The argument that the declared adapter renames.
    pub adapted_from: Option<String>,
    pub optional_arguments: usize,
    pub result_fields: usize,
    pub wording: usize,
    pub declares_sign_in: bool,
    pub is_removed: bool,
}

#[derive(Default)]
pub struct Team(pub Mutex<Deployed>);

#[derive(Default)]
pub struct Deployed {
    pub features: Vec<Feature>,
    /// Probes fail. Calls still arrive, so a protection has something to hold against.
    pub is_down: bool,
    pub ran: Option<usize>,
}

impl Feature {
    pub fn name(&self) -> &str {
        self.names.last().unwrap()
    }

    fn definition(&self) -> Value {
        let closed = |required: Vec<String>, optional: Vec<String>| {
            let all = required.iter().chain(&optional);
            let properties: Object =
                all.map(|it| (it.clone(), json!({"type": "string"}))).collect();
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
        };
        let optional = (0..self.optional_arguments).map(|n| format!("option{n}"));
        let mut tool = tool(self.name());
        tool["description"] = format!("Looks up one record, in wording {}.", self.wording).into();
        tool["inputSchema"] = closed(vec![self.argument.clone()], optional.collect());
        tool["outputSchema"] = closed(self.fields().collect(), Vec::new());
        let mut adapter = json!({});
        if let [.., earlier, _] = self.names.as_slice() {
            adapter["renamed_from"] = earlier.as_str().into();
        }
        if let Some(earlier) = &self.adapted_from {
            adapter["rename_arguments"] = json!({earlier: self.argument});
        }
        tool["_meta"] = json!({"portico/adapter": adapter});
        if self.declares_sign_in {
            tool["securitySchemes"] = json!([{"type": "oauth2", "scopes": ["team"]}]);
        }
        tool
    }

    fn fields(&self) -> impl Iterator<Item = String> {
        (0..=self.result_fields).map(|n| format!("field{n}"))
    }
}

#[async_trait]
impl Vertical for Team {
    async fn describe(&self, _: Instant) -> Result<Server, VerticalError> {
        if self.0.lock().unwrap().is_down {
            Err(VerticalError::Timeout)
        } else {
            Ok(Server::default())
        }
    }

    async fn request(&self, request: VerticalRequest) -> Result<Payload, VerticalFailure> {
        let Deployed { features, ran, .. } = &mut *self.0.lock().unwrap();
        let mut offered = features.iter().enumerate().filter(|(_, it)| !it.is_removed);
        if request.method == Method::ListTools {
            let tools: Vec<_> = offered.map(|(_, feature)| feature.definition()).collect();
            return Ok(into_object(json!({"tools": tools})).into());
        }
        let (name, arguments) = (&request.params["name"], &request.params["arguments"]);
        let called = offered.find(|(_, it)| *name == it.name() && arguments[&it.argument] == "x");
        let (index, feature) = called.ok_or(VerticalError::Rpc(RpcError::new(-32602, "No")))?;
        *ran = Some(index);
        let fields: Value = feature.fields().map(|field| (field, "y")).collect();
        let text = json!({"type": "text", "text": fields.to_string()});
        Ok(into_object(json!({"content": [text], "structuredContent": fields})).into())
    }
}
