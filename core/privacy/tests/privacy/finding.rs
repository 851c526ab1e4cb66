use portico_privacy::{Finder, IdHasher, Sensitive};
use serde_json::json;

/// Made-up values. Tokens are joined here so that no secret scanner takes this file for a leak.
pub fn sensitive() -> Vec<(Sensitive, String)> {
    let random = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
    let prefixes = ["ghp_", "github_pat_", "sk-", "sk-proj-", "sk-ant-api03-", "sk_live_", "AIza"];
    let tokens = prefixes.into_iter().chain(["xoxb-1234567890-", "glpat-"]);
    let mut values: Vec<_> = tokens.map(|prefix| format!("{prefix}{random}")).collect();
    values.push(["AKIA", "IOSFODNN7EXAMPLE"].concat());
    values.push(["eyJhbGciOiJIUzI1NiJ9", "eyJzdWIiOiIxIn0", "c2lnbmF0dXJl"].join("."));
    values.push(["ptc1_eyJhbGciOiJIUzI1NiJ9", "eyJzdWIiOiIxIn0", "c2lnbmF0dXJl"].join("."));
    values.push(format!("-----BEGIN RSA {0}-----\nMIIB\n-----END RSA {0}-----", "PRIVATE KEY"));
    let others = [
        (Sensitive::Card, "4111111111111111"),
        (Sensitive::Card, "4111 1111 1111 1111"),
        (Sensitive::Card, "5555-5555-5555-4444"),
        (Sensitive::Card, "378282246310005"),
        (Sensitive::Card, "3782 822463 10005"),
        (Sensitive::Card, "6011111111111117"),
        (Sensitive::Card, "30569309025904"),
        (Sensitive::Email, "jane.doe+trips@mail.example.co.uk"),
        (Sensitive::Email, "jörg@bücher.example"),
        (Sensitive::Email, "a@b.de"),
        (Sensitive::Phone, "+49 171 1234567"),
        (Sensitive::Phone, "+4917112345678"),
        (Sensitive::Phone, "+49 (0)30 1234-5678"),
        (Sensitive::Phone, "+1 (415) 555-0132"),
        (Sensitive::Phone, "0049 171 1234567"),
        (Sensitive::Phone, "0171/1234567"),
        (Sensitive::Phone, "030 12345678"),
        (Sensitive::Phone, "01711234567"),
        (Sensitive::Phone, "(415) 555-0132"),
        (Sensitive::Phone, "415-555-0132"),
        (Sensitive::Phone, "06 12 34 56 78"),
        (Sensitive::Iban, "DE89370400440532013000"),
        (Sensitive::Iban, "DE89 3704 0044 0532 0130 00"),
        (Sensitive::Iban, "gb82 west 1234 5698 7654 32"),
        (Sensitive::Iban, "NO9386011117947"),
    ];
    let credentials = values.into_iter().map(|value| (Sensitive::Credential, value));
    credentials.chain(others.map(|(kind, value)| (kind, value.into()))).collect()
}

#[test]
fn each_value_is_redacted_whole_and_its_surroundings_stay() {
    for (kind, value) in sensitive() {
        for (before, after) in
            [("", ""), ("Use ", ", then stop."), (r#"{"a":"x\n"#, r#""}"#), ("„", "“")]
        {
            let text = format!("{before}{value}{after}");
            assert_eq!(Finder::ALL.redact(&text), format!("{before}{}{after}", kind.marker()));
        }
    }
}

#[test]
fn only_the_chosen_kinds_are_found() {
    let finder = Finder::new([Sensitive::Credential, Sensitive::Card]);
    for (kind, value) in sensitive() {
        let is_chosen = matches!(kind, Sensitive::Credential | Sensitive::Card);
        assert_eq!(
            finder.find(&format!("Paid with {value}")).len(),
            usize::from(is_chosen),
            "{value}"
        );
    }
}

#[test]
fn a_labelled_secret_goes_and_its_label_stays() {
    for (text, redacted) in [
        ("Authorization: Bearer 0f3a9c1d77e2b4", "Authorization: Bearer #"),
        ("authorization: Basic dXNlcjpwYXNzd29yZA==", "authorization: Basic #"),
        ("postgres://app:hunter2@db.internal/shop", "postgres://app:#/shop"),
        ("https://x.example/?api_key=abcdefgh&page=2", "https://x.example/?api_key=#&page=2"),
        ("DB_PASSWORD=correcthorse", "DB_PASSWORD=#"),
        (r#"{"clientSecret": "Tr0ub4dor"}"#, r##"{"clientSecret": "#"}"##),
    ] {
        assert_eq!(Finder::ALL.redact(text), redacted.replace('#', Sensitive::Credential.marker()));
    }
}

#[test]
fn a_presigned_link_stays_usable() {
    for parameter in ["X-Amz-Credential", "AWSAccessKeyId"] {
        let key_id = ["AKIA", "IOSFODNN7EXAMPLE"].concat();
        let link = format!("https://b.s3.example/ticket.pdf?{parameter}={key_id}%2F20260601");
        assert_eq!(Finder::new([Sensitive::Credential]).redact(&link), link);
    }
}

#[test]
fn ordinary_values_pass() {
    for text in [
        "4006381333931",
        "04006381333931",
        "978-3-16-148410-0",
        "0-306-40615-2",
        "4111111111111112",
        "1718000000000000",
        "1718000000000000000",
        "9007199254740995",
        "0.4111111111111111",
        "BK-4111111111111111",
        "41111111-1111-1111-8111-411111111111",
        "0190a1b2-0171-7234-8567-017112345678",
        "Booking 2026-000123456, order 302-1234567-1234567",
        "Confirmation 1234567890",
        "1.234.567,89 EUR or 1 000 000 000",
        "+52.520008, +13.404954",
        "2026-06-01T12:00:00+02:00",
        "01.06.2026 14:30 - 04.06.2026 11:00",
        "01-06-2026 01/06/2026",
        "192.168.100.200",
        "logo@2x.png left-pad@1.3.0 @jane https://social.example/@jane.doe",
        "sk-bratislava-old-town-hotel-2026",
        "task-0190a1b2c3d4e5f60190a1b2c3d4",
        "ASIAPACIFICTOUR2026X",
        "eyJvZmZzZXQiOjIwLCJsaW1pdCI6MTB9",
        "Password: required. The bearer of this ticket. Bearer identification needed.",
        "A secret: wonderful beaches",
        r#"{"secret":12345678,"nextPageToken":"a1B2c3D4e5F6g7H8"}"#,
        "http://127.0.0.1:3000/mcp",
        "DE89370400440532013001",
        "LH2026 FRA 0830 MUC 0925",
    ] {
        assert_eq!(Finder::ALL.redact(text), text);
    }
}

#[test]
fn json_is_redacted_at_any_depth_and_by_field_name() {
    let mut value = json!({
        "guests": [{"note": "pay with 4111 1111 1111 1111", "cardNumber": 4111111111111111_u64}],
        "id": 4111111111111111_u64,
        "access_token": "0f3a9c1d77e2b4",
        "secret": "A quiet bay",
        "seats": {"a@example.com": 1, "b@example.com": 2},
    });
    let mut kinds = Vec::new();
    Finder::ALL.redact_json(&mut value, &mut kinds);
    let expected = json!({
        "guests": [{"note": "pay with [redacted card]", "cardNumber": "[redacted card]"}],
        "id": 4111111111111111_u64,
        "access_token": "[redacted credential]",
        "secret": "A quiet bay",
        "seats": {"[redacted email]": 1, "[redacted email] 1": 2},
    });
    assert_eq!(value.to_string(), expected.to_string());
    assert_eq!(kinds, [Sensitive::Card, Sensitive::Credential, Sensitive::Email]);
}

/// Stored hashes are looked up by this value, so it may never change. It is RFC 4231's second case.
#[test]
fn an_id_hash_is_the_start_of_hmac_sha_256() {
    let hash = IdHasher::new("Jefe").hash("what do ya want for nothing?");
    assert_eq!(hash, "h_5bdcc146bf60754e6a042426");
    assert!(IdHasher::is_hash(&hash) && !IdHasher::is_hash("h_conversation"));
}
