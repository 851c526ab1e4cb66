//! The finder of the result guard, which takes only what is unmistakable.

use portico_privacy::{Finder, Sensitive};
use serde_json::{Value, json};

/// Made-up secrets are put in at run time, so that no scanner takes this file for a leak.
pub fn filled(text: &str) -> String {
    let jwt = ["eyJhbGciOiJIUzI1NiJ9", "eyJzdWIiOiIxIn0", "c2lnbmF0dXJl"].join(".");
    let text = text.replace("RANDOM", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8").replace("JWT", &jwt);
    text.replace("LUHN", "4739205816473024").replace("PEM", "PRIVATE KEY-----")
}

pub fn guard() -> Finder {
    Finder::new([Sensitive::Credential, Sensitive::Card])
}

/// The kinds found in JSON, which must be the same in its text.
fn found_in(finder: Finder, value: &Value) -> Vec<Sensitive> {
    let (text, mut kinds) = (filled(&value.to_string()), Vec::new());
    finder.redact_json(&mut text.parse().expect("JSON"), &mut kinds);
    assert_eq!(finder.find(&text).len(), kinds.len(), "as text: {value}");
    kinds
}

#[test]
fn what_is_unmistakable_goes() {
    for text in [
        "Authorization: Bearer «0f3a9c1d77e2b4»",
        "authorization: Basic «dXNlcjpwYXNzd29yZA==»",
        "Your token is «JWT».",
        "connect failed: postgres://app:«hunter2»@db.internal/shop",
        "amqp://guest:«guest»@queue",
        "GET https://api.example/?api_key=«abcdefgh»&page=2 failed",
        "https://shop.example/?k=«sk_live_RANDOM»",
        "key «AIzaRANDOM» is not valid",
        "DB_PASSWORD=«correcthorse»",
        "Server=db;Password=«letmein»;",
        "Password: «Summer2026!»",
        "client = Client(api_key=\"«RANDOM»\")",
        "aws_secret_access_key = «wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY»",
        "«-----BEGIN PEM\nRANDOMRANDOM» (cut short)",
        "Paid with «4739 2058 1647 3024».",
        "«4739-2058-1647-3024»",
        "Order 12, card number «LUHN»",
        "«LUHN», exp 12/29",
    ] {
        let (before, rest) = text.split_once('«').expect("a mark");
        let (secret, after) = rest.split_once('»').expect("a mark");
        let whole = filled(&[before, secret, after].concat());
        let found: Vec<_> = guard().find(&whole).into_iter().map(|it| &whole[it.range]).collect();
        assert_eq!(found, [filled(secret)], "{text}");
    }
}

#[test]
fn links_source_code_and_stand_ins_stay() {
    for text in [
        "Finish the order here: https://shop.example/checkout?cart=JWT",
        "[pay](https://shop.example/c/JWT/pay#access_token=RANDOM)",
        "/download?id=LUHN&secret=RANDOM",
        "https://maps.example/static?size=400x300&key=AIzaRANDOM",
        "client = Client(api_key=settings.shop_key)",
        "password = request.form.get(\"pw\")",
        "connect(user=user, password=password, secret=client_secret2)",
        "const apiKey = process.env.API_KEY; let secret = keys[0];",
        "interface Login { password: string; secret: Uint8Array; apiKey: ApiKeyCredentials }",
        "if password == other && secret::check(x) {",
        "api_key = \"YOUR_API_KEY\" or API_KEY=<key> or PASSWORD=${DB_PASSWORD} or SECRET=$SECRET",
        "postgres://user:password@host and redis://:${PASS}@host and amqp://u:***@host",
        "Authorization: Bearer YOUR_ACCESS_TOKEN, or Bearer ghp_xxxxxxxxxxxxxxxxxxxxxxxx",
        "Bearer resource_metadata=\"https://mcp.example/.well-known/x\"",
        "if pem.starts_with(\"-----BEGIN PEM\") { parse(pem) }",
        "Sheet LUHN has 3 rows. Payment reference LUHN. Gift card number 4739 2058 1647 3024",
        "order-sk-RANDOM",
    ] {
        assert_eq!(guard().redact(&filled(text)), filled(text));
    }
}

#[test]
fn a_fields_name_decides_what_its_form_leaves_open() {
    for value in [
        json!({"cardNumber": "LUHN"}),
        json!({"card": {"number": "LUHN"}}),
        json!({"password": "hunter2"}),
        json!({"clientSecret": "Tr0ub4dor"}),
        json!({"access_token": "RANDOM"}),
        json!({"sessionId": "JWT"}),
    ] {
        assert_eq!(found_in(guard(), &value).len(), 1, "{value}");
    }
    for value in [
        json!({"sheetId": "LUHN"}),
        json!({"cardId": "LUHN"}),
        json!({"order": {"number": "LUHN"}}),
        json!({"rows": ["LUHN"]}),
        json!({"nextCursor": "JWT", "cartToken": "JWT", "offerId": "JWT"}),
        json!({"password": "required", "apiKey": "SHOP_KEY_2", "secret": "/run/secrets/db1"}),
        json!({"authorization": "AUTH-839201", "clientSecret": "pi_3Nx_secret_RANDOM"}),
    ] {
        assert_eq!(found_in(guard(), &value), [], "{value}");
    }
}

#[test]
fn a_widget_keeps_a_browsers_tokens_and_gets_no_servers() {
    let widget = guard().for_widget();
    let meant = json!({"accessToken": "JWT", "apiKey": "AIzaRANDOM", "header": "Bearer RANDOM"});
    assert_eq!(found_in(widget, &meant), []);
    for leaked in [
        json!({"accessToken": "ghp_RANDOM"}),
        json!({"apiKey": "sk_live_RANDOM"}),
        json!({"db": "postgres://app:hunter2@db"}),
        json!({"password": "RANDOM"}),
        json!({"card": "LUHN"}),
    ] {
        assert_eq!(found_in(widget, &leaked).len(), 1, "{leaked}");
    }
}

/// Each piece is looked at and let pass. Read to its end each time, such a text would take minutes.
#[test]
fn near_misses_take_linear_time() {
    for piece in ["password=a.b_", "-----BEGIN PEM ", "/JWT.", "id LUHN ", "://a:", "bearer a"] {
        let piece = filled(piece);
        assert_eq!(guard().find(&piece.repeat((1 << 18) / piece.len())), [], "{piece}");
    }
}
