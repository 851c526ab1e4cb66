use portico::{Call, Setup, SetupFailure, ToolError, ToolServer, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The config's `[verticals.NEW_VERTICAL.settings]`, and here all the state that calls share.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    unit_price_cents: u32,
}

pub fn server(setup: &Setup) -> Result<ToolServer<Settings>, SetupFailure> {
    Ok(ToolServer::new(setup.settings()?).tool(estimate_price))
}

#[derive(Deserialize, JsonSchema)]
struct Order {
    /// How many units are wanted. By default, one.
    #[schemars(range(min = 1))]
    quantity: Option<u32>,
}

#[derive(JsonSchema, Serialize)]
struct Estimate {
    /// The price of all units, in euro cents.
    total_cents: u32,
}

/// Estimates the price of some units of the NEW_VERTICAL product. It orders nothing.
#[tool(
    title = "Estimate a price",
    read_only = true,
    destructive = false,
    open_world = false
)]
async fn estimate_price(call: Call<Settings>, order: Order) -> Result<Estimate, ToolError> {
    let quantity = order.quantity.unwrap_or(1);
    match call.state().unit_price_cents.checked_mul(quantity) {
        Some(total_cents) => Ok(Estimate { total_cents }),
        None => Err(ToolError::new("That is too many units. Ask for fewer.")),
    }
}

#[cfg(test)]
mod tests {
    use portico::TestHost;
    use serde_json::json;

    #[tokio::test]
    async fn the_price_follows_the_quantity() {
        let table = "settings.unit_price_cents = 250";
        let host = TestHost::start("NEW_VERTICAL", super::server, table).await;

        let estimate = host.call("estimate_price", json!({"quantity": 4})).await;
        assert_eq!(estimate, Ok(json!({"total_cents": 1000})));

        let refusal = host.call("estimate_price", json!({"quantity": 0})).await;
        assert!(refusal.unwrap_err().contains("quantity"));
    }
}
