use portico_conformance::{Listed, check_all};
use portico_protocol::Tool;
use serde_json::{Value, json};

use crate::{Team, tool};

fn team(id: &str, name: &str, description: &str, arguments: &str) -> Team {
    let properties = Value::from_iter(arguments.split_whitespace().map(|key| (key, json!({}))));
    let schema = json!({"type": "object", "properties": properties});
    Team::new(id, [tool(json!({"name": name, "description": description, "inputSchema": schema}))])
}

fn are_confused(a: &Team, b: &Team) -> bool {
    let verdicts = check_all(&[a.subject(), b.subject()], &[]);
    let [a, b] = [0, 1].map(|at| !verdicts[at].tools[0].confused_with.is_empty());
    assert_eq!(a, b);
    a
}

#[test]
fn names_descriptions_or_arguments_can_each_confuse() {
    let shop = team(
        "shop",
        "search_products",
        "Searches the furniture range by keyword and price.",
        "query",
    );
    assert!(are_confused(&shop, &team("b", "findProduct", "Looks for groceries.", "term")));
    assert!(are_confused(
        &shop,
        &team("b", "browse", "Browses furniture by keyword, price range.", "text")
    ));
    assert!(!are_confused(
        &shop,
        &team("b", "search_tickets", "Searches support tickets.", "query")
    ));
    assert!(!are_confused(
        &shop,
        &team("b", "create_product", "Adds furniture to the range.", "price")
    ));

    let route = "origin destination departureDate passengers";
    let ferry = team("ferry", "search_crossings", "Searches ferries between two ports.", route);
    assert!(are_confused(
        &ferry,
        &team("coach", "find_rides", "Finds coaches between two towns.", route)
    ));
}

#[test]
fn a_vertical_that_is_down_is_still_confusable() {
    let up = Team::with_tool(json!({}));
    let definition: Tool = tool(json!({"name": "inn_search_hotels"}));
    let listed =
        Listed { vertical: &"inn".into(), source: "search_hotels", definition: &definition };
    let verdicts = check_all(&[up.subject()], &[listed]);
    assert_eq!(verdicts[0].tools[0].confused_with, ["inn_search_hotels".into()]);
}

#[test]
fn a_twin_is_found_among_many_tools_that_share_its_words() {
    let word = |n: usize| {
        format!("{}{}x", (b'a' + (n / 26) as u8) as char, (b'a' + (n % 26) as u8) as char)
    };
    let many = |id| {
        Team::new(id, (0..300).map(|n| tool(json!({"name": format!("get_hotel_{}", word(n))}))))
    };
    let (a, b) = (many("a"), many("b"));
    let verdicts = check_all(&[a.subject(), b.subject()], &[]);
    for (tool, outcome) in a.offer.tools.iter().zip(&verdicts[0].tools) {
        assert_eq!(*outcome.confused_with[0], format!("b_{}", tool.name()));
    }
}
