use portico_privacy::{Masker, Mode};
use serde_json::{Value, json};

pub const SHAPES: Masker = Masker { mode: Mode::Shapes, longest_text: 200 };
const CHOICES: Masker = Masker { mode: Mode::Choices, longest_text: 200 };
pub const MASKED: Masker = Masker { mode: Mode::Masked, longest_text: 200 };

pub fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "destination": {"type": "string"},
            "checkIn": {"type": "string"},
            "board": {"anyOf": [{"$ref": "#/$defs/board"}, {"type": "null"}]},
            "guests": {"type": "array", "items": {"properties": {"name": {}, "age": {}}}},
            "pets": {"type": "boolean"},
            "latitude": {"type": "number"},
            "password": {"type": "string"},
            "loop": {"$ref": "#/properties/loop"},
        },
        "$defs": {"board": {"enum": ["half", "full"]}},
    })
}

fn arguments() -> Value {
    json!({
        "destination": "Rome, write to jane@example.com",
        "check_in": "2026-06-01",
        "board": "half",
        "guests": [{"name": "Jane", "age": 41}],
        "pets": true,
        "latitude": 41.9,
        "password": "hunter",
        "loop": 4111111111111111_u64,
        "Jane is ill": "yes",
    })
}

#[test]
fn shapes_keep_keys_and_types_and_choices_add_enums_and_booleans() {
    let mut expected = json!({
        "destination": "<string>",
        "check_in": "<string>",
        "board": "half",
        "guests": [{"name": "<string>", "age": "<integer>"}],
        "pets": true,
        "latitude": "<number>",
        "password": "<string>",
        "loop": "<integer>",
        "<undeclared>": 1,
    });
    assert_eq!(CHOICES.arguments(&arguments(), Some(&schema()), &[]), expected);
    (expected["board"], expected["pets"]) = (json!("<string>"), json!("<boolean>"));
    assert_eq!(SHAPES.arguments(&arguments(), Some(&schema()), &[]), expected);
    let refused = json!({"board": "whatever Jane likes"});
    assert_eq!(CHOICES.arguments(&refused, Some(&schema()), &[]), json!({"board": "<string>"}));
    assert_eq!(SHAPES.arguments(&arguments(), None, &[]), json!({"<undeclared>": 9}));
}

#[test]
fn masked_keeps_values_without_secrets_personal_data_or_coordinates() {
    let expected = json!({
        "destination": "Rome, write to [redacted email]",
        "check_in": "2026-06-01",
        "board": "half",
        "guests": [{"name": "Jane", "age": 41}],
        "pets": true,
        "latitude": "<number>",
        "password": "[redacted credential]",
        "loop": "<integer>",
        "Jane is ill": "yes",
    });
    assert_eq!(MASKED.arguments(&arguments(), Some(&schema()), &[]), expected);
}

#[test]
fn a_kept_field_is_masked_and_its_neighbours_stay_shapes() {
    let keep = ["destination", "guests[].age", "pets", "latitude", "password"].map(String::from);
    let recorded = SHAPES.arguments(&arguments(), Some(&schema()), &keep);
    assert_eq!(recorded["destination"], "Rome, write to [redacted email]");
    assert_eq!((&recorded["pets"], &recorded["board"]), (&json!(true), &json!("<string>")));
    assert_eq!(recorded["guests"], json!([{"name": "<string>", "age": 41}]));
    assert_eq!(
        (&recorded["latitude"], &recorded["password"]),
        (&json!("<number>"), &json!("<string>"))
    );
}

#[test]
fn a_text_is_redacted_before_it_is_cut() {
    let masker = Masker { longest_text: 12, ..MASKED };
    assert_eq!(masker.text("Für 4111 1111 1111 1111"), "Für [redacte…");
    assert_eq!(masker.text("zwölf Äpfel!"), "zwölf Äpfel!");
}

#[test]
fn a_field_names_only_declared_keys() {
    let field = |pointer| SHAPES.field(pointer, Some(&schema()));
    assert_eq!(field("/guests/3/age"), "guests[].age");
    assert_eq!(field("/guests/3/Jane is ill"), "guests[].<undeclared>");
    assert_eq!(field("/01711234567"), "<undeclared>");
    assert_eq!(field(""), "");
}

#[test]
fn huge_arguments_give_a_small_record() {
    let row: Value =
        (0..50).map(|n| (format!("{n}{}", "k".repeat(300)), json!("v".repeat(300)))).collect();
    let wide = json!({"guests": vec![vec![row.clone(); 50]; 10]});
    let deep = (0..7).fold(row.clone(), |inner, _| {
        let mut outer = row.clone();
        *outer.as_object_mut().unwrap().values_mut().next().unwrap() = inner;
        outer
    });
    for (masker, huge) in [(SHAPES, &wide), (MASKED, &wide), (MASKED, &deep)] {
        assert!(masker.arguments(huge, Some(&schema()), &[]).to_string().len() < 20_000);
    }
}
