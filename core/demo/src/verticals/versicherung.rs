//! Insurance. `estimateInsuranceRisk` has no input schema on purpose, and is withheld for it.

use portico::{Call, Setup, SetupFailure, ToolServer, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    demo_server,
    dice::Dice,
    offers::{Answer, cheapest_first, priced, word},
};

const INSURERS: [&str; 5] =
    ["Eichenschild", "Nordanker", "Alpenwacht", "Hanse Obhut", "Lindwurm Direkt"];

pub(crate) fn server(_: &Setup) -> Result<ToolServer, SetupFailure> {
    let server = demo_server("versicherung", ());
    Ok(server.tool(get_insurance_quote).tool(compare_insurance).tool(estimate_insurance_risk))
}

/// What is insured.
#[derive(Clone, Copy, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
enum Product {
    Travel,
    Liability,
    Household,
    Car,
    Legal,
}

impl Product {
    /// Its usual yearly premium, the sum it covers at the basic level, and three benefits.
    fn terms(self) -> (u32, u32, [&'static str; 3]) {
        match self {
            Self::Travel => {
                (48, 5_000, ["Trip cancellation", "Lost luggage", "Missed connections"])
            }
            Self::Liability => {
                (52, 5_000_000, ["Damage to others", "Lost keys", "Cover worldwide"])
            }
            Self::Household => {
                (84, 40_000, ["Fire, water and burglary", "Bicycle theft", "Natural hazards"])
            }
            Self::Car => {
                (410, 50_000_000, ["Third-party liability", "Glass and theft", "Own damage"])
            }
            Self::Legal => (190, 300_000, ["Private disputes", "Traffic law", "Employment law"]),
        }
    }
}

/// How much is covered.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
enum Coverage {
    Basic,
    #[default]
    Comfort,
    Premium,
}

/// A German postal code, which sets the regional rate.
#[derive(Deserialize, JsonSchema)]
struct PostalCode(#[schemars(pattern("^[0-9]{5}$"))] String);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Inquiry {
    product_type: Product,
    postal_code: Option<PostalCode>,
    coverage_level: Coverage,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Cheapest {
    quote: Quote,
}

/// Gets one non-binding quote, the cheapest, for a kind of insurance at a coverage level. To see
/// several insurers side by side, use compareInsurance.
#[tool(
    name = "getInsuranceQuote",
    title = "Get an insurance quote",
    read_only = true,
    destructive = false,
    open_world = false
)]
async fn get_insurance_quote(_: Call, inquiry: Inquiry) -> Answer<Cheapest> {
    let Inquiry { product_type, postal_code, coverage_level } = inquiry;
    priced(Cheapest { quote: quotes(product_type, postal_code, coverage_level).remove(0) })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Comparison {
    product_type: Product,
    postal_code: Option<PostalCode>,
    #[serde(default)]
    coverage_level: Coverage,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Compared {
    /// Cheapest first.
    quotes: Vec<Quote>,
}

/// Compares five insurers' premiums, deductibles and benefits for a kind of insurance, cheapest
/// first.
#[tool(
    name = "compareInsurance",
    title = "Compare insurers",
    read_only = true,
    destructive = false,
    open_world = false
)]
async fn compare_insurance(_: Call, comparison: Comparison) -> Answer<Compared> {
    let Comparison { product_type, postal_code, coverage_level } = comparison;
    priced(Compared { quotes: quotes(product_type, postal_code, coverage_level) })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Region {
    postal_code: Option<PostalCode>,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Risk {
    /// 1 is the lowest risk.
    #[schemars(range(min = 1, max = 5))]
    risk_class: u32,
}

/// Estimates how often claims occur in a region, as a class from 1 to 5.
#[tool(
    name = "estimateInsuranceRisk",
    title = "Estimate a regional risk",
    read_only = true,
    destructive = false,
    open_world = false,
    edit = drop_input_schema,
)]
async fn estimate_insurance_risk(_: Call, region: Region) -> Answer<Risk> {
    priced(Risk { risk_class: risk_class(region.postal_code) })
}

fn drop_input_schema(definition: &mut Value) {
    definition.as_object_mut().map(|keys| keys.shift_remove("inputSchema"));
}

fn risk_class(postal_code: Option<PostalCode>) -> u32 {
    postal_code.map_or(3, |PostalCode(code)| Dice::new(&code).roll(1..=5))
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Quote {
    /// Identifies the quote.
    quote_id: String,
    /// Who offers it.
    insurer: &'static str,
    product_type: Product,
    coverage_level: Coverage,
    /// The price for one year.
    annual_premium: u32,
    /// What the customer pays of each claim.
    deductible: u32,
    /// The most that is paid for one claim.
    sum_insured: u32,
    /// What is covered.
    benefits: Vec<&'static str>,
    /// What the insurer pays for a contract.
    #[serde(rename = "_internal_brokerFee")]
    broker_fee: u32,
}

fn quotes(product: Product, postal_code: Option<PostalCode>, coverage: Coverage) -> Vec<Quote> {
    let (usual_premium, sum_insured, benefits) = product.terms();
    let (tier, percent, deductible) = match coverage {
        Coverage::Basic => (0, 70, 300),
        Coverage::Comfort => (1, 100, 150),
        Coverage::Premium => (2, 145, 0),
    };
    let regional_percent = 88 + 4 * risk_class(postal_code);
    let quote = |number: u32| {
        let mut dice = Dice::new(&format!("{} {number}", word(product)));
        let premium =
            usual_premium * dice.roll(82..=125) * percent / 100 * regional_percent / 10_000;
        Quote {
            quote_id: format!("versicherung_{}_{}_{number}", word(product), word(coverage)),
            insurer: INSURERS[number as usize % INSURERS.len()],
            product_type: product,
            coverage_level: coverage,
            annual_premium: premium,
            deductible,
            sum_insured: sum_insured << tier,
            benefits: benefits[..=tier].into(),
            broker_fee: premium / 6,
        }
    };
    cheapest_first(|quote: &Quote| quote.annual_premium, quote)
}
