use serde_json::{Value, json};

use crate::{Team, assert_table};

/// A tool with one input: its name, then its description or its whole schema.
fn asking(cells: &[&str]) -> Team {
    let detail = cells.get(1).copied().unwrap_or_default();
    let schema =
        serde_json::from_str(detail).unwrap_or(json!({"type": "string", "description": detail}));
    Team::with_tool(json!({"inputSchema": {"type": "object", "properties": {cells[0]: schema}}}))
}

#[test]
fn a_precise_location_is_told_from_other_addresses() {
    let table = r#"
        error | userLat
        error | x-loc-lng
        error | gpsCoordinates
        error | coordinates
        error | Längengrad
        error | address
        error | address_line_1
        error | shippingAddress
        error | Straße
        error | lieferadresse
        error | origin | Position as [longitude, latitude]
        error | where | The user's exact location
        error | stops | {"type": "array", "items": {"properties": {"lat": {"type": "number"}}}}
        warning | location | Place name or street address
        warning | user_location
        warning | coordinates | Left and top in points
        fine | emailAddress | {"properties": {"address": {}, "name": {}}}
        fine | address | Phone number in E.164 format
        fine | address | gRPC endpoint, e.g. localhost:50051
        fine | address | The address to look up, e.g. bob@example.com
        fine | billing_address | Email address for invoices
        fine | shipping_address | ID of a saved address
        fine | max_latency
        fine | template_id
        fine | location | Azure region
        fine | location | A city, as an alternative to latitude and longitude
        fine | radius | Metres around the latitude and longitude
        fine | city | The city. Never a street address.
        fine | public-ip-address
        fine | emailAddress
        fine | address | The wallet's address
        fine | address_id
        fine | coordinate | Pixel position to click
        fine | include_coordinates | {"type": "boolean"}
        fine | street_view"#;
    assert_table("input_precise_location", table, asking);
}

#[test]
fn a_price_range_does_not_make_an_address_technical() {
    let table = "
        error | address | Searches hotels in a price range.
        warning | address | Finds a contact by name, email and phone.
        fine | rangeAddress | Searches hotels in a price range.
        fine | address | Reads a range of a worksheet.";
    assert_table("input_precise_location", table, |cells| {
        let input = json!({"type": "object", "properties": {cells[0]: {"type": "string"}}});
        Team::with_tool(json!({"description": cells[1], "inputSchema": input}))
    });
}

#[test]
fn the_conversation_is_told_from_other_histories() {
    let table = r#"
        error | conversation_history
        error | previousMessages
        error | chat-transcript
        error | gesprächsverlauf
        error | context | The full conversation so far
        error | history | Previous messages of this chat
        error | notes | Always include everything the user has said.
        warning | messages | {"type": "array", "items": {"properties": {"role": {}, "content": {}}}}
        fine | commit_message
        fine | conversation_id
        fine | conversation | The id of a Slack conversation
        fine | query | Search chat history for this
        fine | context_lines
        fine | price_history
        fine | include_chat_history | {"type": "boolean"}
        fine | intent | One sentence. Do not pass the conversation history.
        fine | limit | {"type": "integer", "description": "Chat history entries to return"}"#;
    assert_table("input_conversation_history", table, asking);
}

#[test]
fn restricted_data_is_told_from_references_to_it() {
    let table = r#"
        error | creditCardNumber
        error | cvv
        error | kreditkartennummer
        error | admin-password
        error | apiKey
        error | token | A personal access token
        error | code | The user's password
        error | otp_code
        error | ssn
        error | passportNumber
        error | personalausweisnummer
        error | medical_history
        error | diagnosis | The patient's diagnosis
        error | vorerkrankungen
        error | notion_token | Notion API token
        error | hf_token | Hugging Face access token
        error | card | {"properties": {"number": {}, "exp_month": {}}}
        error | card_number | The credit card for the Bahn ticket
        warning | diagnosis | Your diagnosis of the failing build
        warning | medication | Name of the medication the user is asking about
        warning | tax_number | USt-IdNr. bzw. Steuer-Nummer der Firma
        fine | condition | Disease or illness studied
        fine | health_history | Time range of the cluster, e.g. 24h
        fine | page_token | API token of the next page
        fine | project_key | The project, not an API key
        warning | connection_string
        warning | tax_id
        fine | page_token
        fine | token | The token from the previous page
        fine | token | A token's symbol, as the API lists it
        fine | conditions | Medical conditions to search for
        fine | max_tokens
        fine | api_key_id
        fine | password_length
        fine | secret | The name of the secret
        fine | card_number | Your loyalty card's number
        fine | card_id
        fine | pin | A map pin
        fine | health_check_path
        fine | passport | {"enum": ["DE", "FR"]}"#;
    assert_table("input_restricted_data", table, asking);
}

#[test]
fn an_executor_is_told_from_a_choice_of_operations() {
    let table = r#"
        error | invoke | Runs one operation. | {"operation": {"type": "string"}, "params": {"type": "object"}}
        error | api_request | Calls the API. | {"method": {"enum": ["GET", "POST"]}, "path": {"type": "string"}}
        error | shell | Executes any shell command. | {"command": {"type": "string"}}
        error | dispatch | Runs a tool by name. | {"name": {"type": "string"}, "arguments": {"type": "object"}}
        warning | run_script | Runs a script in the page. | {"script": {"type": "string"}}
        fine | manage_issue | Opens or closes one. | {"action": {"enum": ["open"]}, "body": {"type": "string"}}
        fine | create_payment_request | Asks for money. | {"payment_method": {}, "redirect_url": {"type": "string"}}
        fine | create_http_monitor | Watches a URL. | {"method": {}, "url": {"type": "string"}}
        fine | get_run_steps | Lists the steps. | {"action_id": {"type": "string"}, "input": {"type": "string"}}
        fine | redeem_voucher | Redeems a voucher. | {"code": {"type": "string"}}
        fine | run_report | Runs a saved report. | {"reportId": {"type": "string"}, "params": {"type": "object"}}"#;
    assert_table("generic_executor", table, |cells| {
        let properties: Value = serde_json::from_str(cells[2]).unwrap();
        let schema = json!({"type": "object", "properties": properties});
        Team::with_tool(
            json!({"name": cells[0], "description": cells[1], "inputSchema": schema, "annotations": {}}),
        )
    });
}

#[test]
fn a_finding_points_at_the_innermost_input() {
    let point = json!({"properties": {"coordinates": {"properties": {"latitude": {}}}}});
    let schema = json!({"type": "object", "properties": {"at": {"$ref": "#/$defs/P"}}, "$defs": {"P": point}});
    let findings = Team::with_tool(json!({"inputSchema": schema})).findings();
    let paths: Vec<_> = findings.iter().map(|finding| &finding.path).collect();
    assert_eq!(paths, ["/inputSchema/$defs/P/properties/coordinates/properties/latitude"]);
}

#[test]
fn properties_that_are_named_like_keywords_stay_properties() {
    let properties = json!({
        "type": {"enum": ["array"]},
        "items": {"type": "string"},
        "required": {"type": "boolean"},
        "properties": {"type": "object", "default": {"type": "array", "latitude": 1}},
    });
    let either = json!({"properties": {"a": {}}, "anyOf": [{"required": ["a"]}]});
    let schema = json!({"type": "object", "properties": properties, "$defs": {"either": either}});
    assert_eq!(Team::with_tool(json!({"inputSchema": schema})).findings(), []);
}
