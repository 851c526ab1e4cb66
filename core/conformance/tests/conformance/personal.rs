//! Inputs that only their description, their parent or their tool gives away.

use portico_conformance::personal_fields;
use serde_json::{Value, json};

use crate::{Team, assert_table};

/// A tool's name and description, an input's path, and its description, `boolean` or `enum`.
fn asking(cells: &[&str]) -> Team {
    let mut schema = match cells.get(3).copied().unwrap_or_default() {
        "enum" => json!({"enum": ["a", "b"]}),
        detail => match detail.strip_prefix("boolean") {
            Some(rest) => json!({"type": "boolean", "description": rest.trim()}),
            None if detail.is_empty() => json!({"type": "string"}),
            None => json!({"type": "string", "description": detail}),
        },
    };
    for key in cells[2].rsplit('.') {
        schema = json!({"type": "object", "properties": Value::from_iter([(key, schema)])});
    }
    let description = cells[1].replace("\\n", "\n");
    Team::with_tool(json!({"name": cells[0], "description": description, "inputSchema": schema}))
}

#[test]
fn a_one_time_code_is_told_from_other_codes() {
    let table = "
        error | confirm_phone_number | Confirms a number. | code
        error | finish | Finishes signing up. | code | The six-digit code we sent by SMS
        error | finish | Takes the code sent to the user's phone. | code
        error | verify | Verifies a transfer. | verificationCode
        error | freigeben | Gibt eine Zahlung frei. | code | Der Code aus der SMS
        error | freigeben | Gibt eine Zahlung frei. | tan | TAN aus der App der Bank
        error | login | Signs in. | pin
        fine | apply_voucher | Applies a voucher. | code | Voucher code from the email
        fine | get_booking | Gets a booking. | confirmation_code | Booking code sent by email
        fine | verify_phone_number | Checks a number's format. | country_code
        fine | get_airport | Gets an airport. | code
        fine | find_stores | Finds stores. | pin_code | Six-digit PIN code of the area";
    assert_table("input_restricted_data", table, asking);
}

#[test]
fn a_bland_name_takes_its_meaning_from_around_it() {
    let table = "
        error | get_quote | Quotes a driver. | LicenseInformation.LicenseNumber
        error | book | Books. | traveler.passport.number
        error | book | Books. | payment.creditCard.number
        error | add_credit_card | Saves it. | number
        error | book | Books. | document | The number of the passport
        error | book | Books. | value | The customer's 16-digit card number
        error | buchen | Bucht. | dokument | Nummer des Personalausweises
        error | buchen | Bucht. | pruefziffer | Dreistellige Zahl auf der Kartenrückseite
        error | apply | Applies.\\n  ident (str): Social security number | ident
        error | apply | Applies. | ssn_last4
        error | pay | Pays a bill. | code | Three digits on the back of the card
        error | pay | Pays a bill. | number | 16-digit number on the card
        error | link_bank | Links a bank. | secret | Online banking password
        error | pruefen | Prüft. | nummer | Seriennummer des Personalausweises
        fine | get_visa | Says if one is needed. | reisepass | Ausstellendes Land
        fine | compare | Compares cards. | credit_card | Which card to compare
        fine | aufladen | Lädt einen Skipass auf. | skipassnummer
        error | book | Books. | passport.no
        error | reset | Resets a login. | recoveryCode
        warning | find_contractor | Finds a contractor. | license_number
        fine | get_quote | Quotes a driver. | license_plate_number
        fine | get_quote | Quotes a driver. | driversLicense.state
        fine | book | Books. | payment.creditCard.brand
        fine | book | Books. | payment | Credit card
        fine | book | Books. | card_id | The credit card number's token
        fine | get_balance | Gets a balance. | giftCard.number
        fine | get_balance | Gets a balance. | gift_card_pin
        fine | book | Books. | pet_passport_number";
    assert_table("input_restricted_data", table, asking);
}

#[test]
fn health_data_is_a_persons_own() {
    let table = "
        error | get_quote | Quotes a plan. | hiv_status
        warning | get_quote | Quotes a plan. | hiv_status | enum
        warning | get_quote | Quotes a plan. | pregnant | boolean
        warning | get_quote | Quotes a plan. | pre_existing_conditions | boolean
        warning | get_quote | Quotes a plan. | has_diabetes | boolean
        error | get_quote | Quotes life insurance. | medications
        warning | get_quote | Quotes a plan. | q3 | boolean Has the applicant ever been diagnosed with cancer?
        error | book_doctor | Books an appointment. | symptoms
        error | vergleichen | Vergleicht. | fehlende_zaehne
        error | vergleichen | Vergleicht. | behandlung | Laufende zahnärztliche Behandlungen
        error | get_quote | Quotes pet insurance. | owner.medical_history
        error | book_doctor | Books an appointment. | reason | Reason for the visit, including symptoms
        error | vergleichen | Vergleicht Krankenversicherungen. | medikamente
        warning | get_quote | Quotes a plan. | hadHeartAttack | boolean
        fine | vergleichen | Vergleicht Zahntarife. | zahnbehandlung | Gewünschte Erstattung in Prozent
        fine | plan_meals | Plans meals. | diabetic | boolean Meals suitable for diabetics
        warning | find_products | Finds products. | is_prescription | boolean
        warning | buchen | Bucht einen Werkstatttermin. | diagnose
        warning | get_price | Gets a pharmacy's price. | medication
        fine | get_quote | Quotes pet insurance. | pre_existing_conditions
        fine | get_quote | Quotes a plan. | medical_history | The dog's illnesses
        fine | hundeversicherung_vergleichen | Vergleicht. | vorerkrankungen
        fine | get_quote | Quotes a plan. | cover_pre_existing_conditions | boolean
        fine | find_plans | Finds plans. | pregnancy | boolean Only plans that pay for it
        fine | book_repair | Books an appointment for a car. | symptoms | What the vehicle does
        fine | book_spa | Books an appointment. | treatment | The massage that the user wants
        fine | search_recipes | Searches recipes. | allergies
        fine | get_invoice | Gets an invoice. | last_period
        fine | check | Checks a used car. | health_history | Battery health over time
        fine | sell_phone | Prices a phone. | condition | enum";
    assert_table("input_restricted_data", table, asking);
    let sensitive = "
        warning | match | Finds matches. | religion | enum
        warning | get_quote | Quotes a plan. | is_smoker | boolean
        fine | find_rooms | Finds rooms. | disability_friendly | boolean";
    assert_table("input_sensitive_data", sensitive, asking);
}

#[test]
fn an_address_is_found_by_its_parent_or_description() {
    let table = "
        error | order | Orders. | shippingAddress.line1
        error | get_fare | Prices a ride. | pickup | Pickup address
        error | get_fare | Prices a ride.\\n:param spot: Full address of the rider | spot
        error | berechnen | Berechnet einen Umzug. | auszugsadresse
        error | schaetzen | Schätzt den Ertrag. | dach | Adresse des Hauses
        error | get_slots | Gets slots. | deliverTo | Where to deliver, e.g. 12 Main St
        fine | get_postage | Quotes it. | destination | Country of the delivery address
        fine | select | Selects one. | address | Label of a saved address, such as Home
        fine | anmelden | Meldet an. | emailadresse
        warning | get_fare | Prices a ride. | pickup | Pickup address or airport
        fine | get_quote | Quotes. | address.zip
        fine | order | Orders. | destination | Delivery address ID";
    assert_table("input_precise_location", table, asking);
}

#[test]
fn a_fix_fits_its_case_and_names_the_waiver() {
    let fix = |cells: &[&str]| {
        let mut findings = asking(cells).findings().into_iter();
        findings.find(|finding| finding.rule.starts_with("input_")).unwrap().fix
    };
    let address = fix(&["get_slots", "Gets slots.", "delivery_address"]);
    assert!(address.contains("an address that the user has saved"), "{address}");
    assert!(address.ends_with("`waive.input_precise_location`."), "{address}");
    assert!(
        !fix(&["get_turnover", "Reads online banking.", "tan", "From the bank"]).contains("OAuth")
    );
}

#[test]
fn the_personal_fields_of_a_result_are_found_through_references() {
    let guest = json!({"properties": {"name": {}, "passportNumber": {}, "host": {"$ref": "#/$defs/Guest"}}});
    let hotel = json!({"properties": {"name": {}, "address": {}, "phone": {}}});
    let properties = json!({"email": {}, "price": {}, "hotel": hotel, "guests": {"items": {"$ref": "#/$defs/Guest"}}});
    let found = personal_fields(&json!({"properties": properties, "$defs": {"Guest": guest}}));
    assert_eq!(found, ["email", "guests.name", "guests.passportNumber"]);
}
