//! Insurance. `estimateInsuranceRisk` has no input schema on purpose, and is withheld for it.

use serde_json::{Value, json};

use crate::{
    arguments::Arguments,
    destination::cheapest_first,
    dice::Dice,
    schema::*,
    server::DemoServer,
    tool::{Answer, DemoTool},
};

/// The product, its usual yearly premium, the sum it covers at the basic level, and three benefits.
const PRODUCTS: [(&str, u32, u32, [&str; 3]); 5] = [
    ("travel", 48, 5_000, ["Trip cancellation", "Lost luggage", "Missed connections"]),
    ("liability", 52, 5_000_000, ["Damage to others", "Lost keys", "Cover worldwide"]),
    ("household", 84, 40_000, ["Fire, water and burglary", "Bicycle theft", "Natural hazards"]),
    ("car", 410, 50_000_000, ["Third-party liability", "Glass and theft", "Own damage"]),
    ("legal", 190, 300_000, ["Private disputes", "Traffic law", "Employment law"]),
];
/// The level, its premium in percent, and its deductible.
const LEVELS: [(&str, u32, u32); 3] =
    [("basic", 70, 300), ("comfort", 100, 150), ("premium", 145, 0)];
const INSURERS: [&str; 5] =
    ["Eichenschild", "Nordanker", "Alpenwacht", "Hanse Obhut", "Lindwurm Direkt"];

pub(crate) fn server() -> DemoServer {
    DemoServer::new("versicherung", || vec![quote_tool(), comparison_tool(), risk_tool()])
}

fn product_type() -> Field {
    ("productType", one_of("What is insured.", &PRODUCTS.map(|(product, ..)| product)))
}

fn coverage_level() -> Value {
    one_of("How much is covered.", &LEVELS.map(|(level, ..)| level))
}

fn postal_code() -> Field {
    let description = text("A German postal code, which sets the regional rate.");
    ("postalCode?", with(description, json!({"pattern": "^[0-9]{5}$"})))
}

fn quote_schema() -> Value {
    object([
        ("quoteId", text("Identifies the quote.")),
        ("insurer", text("Who offers it.")),
        product_type(),
        ("coverageLevel", coverage_level()),
        ("annualPremium", integer("The price for one year.")),
        ("deductible", integer("What the customer pays of each claim.")),
        ("sumInsured", integer("The most that is paid for one claim.")),
        ("benefits", texts("What is covered.")),
        ("_internal_brokerFee", integer("What the insurer pays for a contract.")),
    ])
}

fn quote_tool() -> DemoTool {
    DemoTool::new("getInsuranceQuote", "Get an insurance quote", quote)
        .description(
            "Gets one non-binding quote, the cheapest, for a kind of insurance at a coverage \
             level. To see several insurers side by side, use compareInsurance.",
        )
        .input([product_type(), postal_code(), ("coverageLevel", coverage_level())])
        .priced_output([("quote", quote_schema())])
}

fn comparison_tool() -> DemoTool {
    let level = with(coverage_level(), json!({"default": "comfort"}));
    DemoTool::new("compareInsurance", "Compare insurers", compare)
        .description(
            "Compares five insurers' premiums, deductibles and benefits for a kind of insurance, \
             cheapest first.",
        )
        .input([product_type(), postal_code(), ("coverageLevel?", level)])
        .priced_output([("quotes", list("Cheapest first.", quote_schema()))])
}

fn risk_tool() -> DemoTool {
    DemoTool::new("estimateInsuranceRisk", "Estimate a regional risk", estimate_risk)
        .description("Estimates how often claims occur in a region, as a class from 1 to 5.")
        .priced_output([("riskClass", count("1 is the lowest risk.", 1..=5))])
}

fn risk_class(args: Arguments) -> u32 {
    match args.text("postalCode") {
        "" => 3,
        postal_code => Dice::new(postal_code).roll(1..=5),
    }
}

fn quotes(args: Arguments) -> Vec<Value> {
    let product = PRODUCTS.into_iter().find(|(name, ..)| *name == args.text("productType"));
    let (product, premium, sum_insured, benefits) = product.unwrap_or(PRODUCTS[0]);
    let tier = LEVELS.iter().position(|(name, ..)| *name == args.text("coverageLevel"));
    let tier = tier.unwrap_or(1);
    let (level, level_percent, deductible) = LEVELS[tier];
    let regional_percent = 88 + 4 * risk_class(args);
    cheapest_first("annualPremium", |number| {
        let mut dice = Dice::new(&format!("{product} {number}"));
        let premium =
            premium * dice.roll(82..=125) * level_percent / 100 * regional_percent / 10_000;
        json!({
            "quoteId": format!("versicherung_{product}_{level}_{number}"),
            "insurer": INSURERS[number as usize % INSURERS.len()],
            "productType": product,
            "coverageLevel": level,
            "annualPremium": premium,
            "deductible": deductible,
            "sumInsured": sum_insured << tier,
            "benefits": benefits[..=tier],
            "_internal_brokerFee": premium / 6,
        })
    })
}

fn quote(args: Arguments) -> Answer {
    Ok(json!({"quote": quotes(args).first()}))
}

fn compare(args: Arguments) -> Answer {
    Ok(json!({"quotes": quotes(args)}))
}

fn estimate_risk(args: Arguments) -> Answer {
    Ok(json!({"riskClass": risk_class(args)}))
}
