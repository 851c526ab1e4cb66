use crate::schema::Node;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "required_property_undefined",
    summary: "`required` names something that is not among the `properties`.",
    manual: "
The model is told to send an argument of which it knows nothing; usually a rename was left half
done. Where `additionalProperties` is false, no call can be valid (JSON Schema validation,
`required`), and that is an error. Otherwise it is a warning.",
    example: Example {
        bad: r#"{"inputSchema": {"type": "object", "properties": {"hotelId": {"type": "string"}}, "required": ["hotel_id"], "additionalProperties": false}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"hotelId": {"type": "string"}}, "required": ["hotelId"], "additionalProperties": false}}"#,
    },
    levels: Levels::PROTOCOL,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    // A branch of a union may require what its parent declares.
    let is_whole = |node: &&Node<'_>| {
        let is_branch = matches!(
            node.keyword,
            "allOf" | "anyOf" | "oneOf" | "then" | "else" | "dependentSchemas" | "dependencies"
        );
        let is_composed = ["$ref", "allOf", "anyOf", "oneOf", "patternProperties"]
            .iter()
            .any(|key| node.schema.get(key).is_some());
        let is_closed = node.schema["additionalProperties"] == false;
        let declares = node.depth == 0 || node.schema["properties"].is_object();
        !node.is_condition && !is_composed && (is_closed || (declares && !is_branch))
    };
    for Node { schema, path, .. } in tool.inputs.iter().filter(is_whole) {
        let declared =
            || schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key);
        for (index, name) in schema["required"].as_array().into_iter().flatten().enumerate() {
            let Some(name) = name.as_str().filter(|name| schema["properties"].get(name).is_none())
            else {
                continue;
            };
            let fix = match declared()
                .find(|key| strsim::jaro_winkler(&key.to_lowercase(), &name.to_lowercase()) > 0.9)
            {
                Some(key) => format!("Write `{key}`, as `properties` does."),
                None => {
                    format!("Declare `{name}` under `properties`, or remove it from `required`.")
                }
            };
            let is_closed = schema["additionalProperties"] == false;
            hits.at(
                format!("{path}/required/{index}"),
                format!("`{name}` is required, but is no property"),
            )
            .matched(name)
            .fix(fix)
            .at_most(if is_closed { Severity::Error } else { Severity::Warning });
        }
    }
}
