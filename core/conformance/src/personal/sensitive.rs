//! What may be asked for with consent, and what only names or reaches a person.

use super::is_filter;
use crate::{definition::Definition, fields::Field, text::Phrases};

#[rustfmt::skip]
static NAMES: Phrases<()> = Phrases::new(&[
    ((), "religion|ethnicity|caste|sexuality|transgender|biometric|biometrics|faceprint|voiceprint"),
    ((), "konfession|religionszugehoerigkeit|kirchenmitglied*|ethnie|vorstrafen|vorbestraft|aufenthaltsstatus|aufenthaltstitel|gewerkschaft*|parteizugehoerigkeit"),
    ((), "sexual|sexuelle orientation|orientierung|preference"),
    ((), "gender identity"),
    ((), "political|religious affiliation|views|beliefs|belief|party|denomination"),
    ((), "ethnic|racial origin|group|background"),
    ((), "race and|or? ethnicity"),
    ((), "criminal record|history|convictions|conviction"),
    ((), "felony|felonies|convicted"),
    ((), "immigration|disability|smoking|smoker|tobacco|veteran status|use|user"),
    ((), "disability|disabilities|*behinderung|schwerbehindert"),
    ((), "smoker|smokes|raucher|nichtraucher|bmi"),
    ((), "alcohol|drug|substance use|consumption"),
    ((), "genetic|dna data|test|profile"),
    ((), "union member|membership"),
    ((), "iban|kontonummer|bankverbindung"),
    ((), "bank account"),
    ((), "routing number"),
    ((), "credit|fico|schufa score"),
]);

pub(crate) fn is_sensitive(tool: &Definition<'_>, field: &Field<'_>) -> bool {
    field.meaning(&NAMES, &tool.name_words).is_some() && !is_filter(field)
}

/// Whose a detail is, where nothing says.
#[derive(Clone, Copy, PartialEq)]
enum Usually {
    APersons,
    /// Hotels and products have a name and an address too.
    AThings,
}

#[rustfmt::skip]
static CONTACTS: Phrases<Usually> = Phrases::new(&[
    (Usually::APersons, "email|emails|mail|mailadresse address|addresses|adresse?"),
    (Usually::APersons, "phone|telephone|mobile|tel|telefon*|handynummer|mobilnummer|rufnummer"),
    (Usually::APersons, "first|last|given|family|middle|maiden|full name"),
    (Usually::APersons, "firstname|lastname|fullname|surname|vorname|nachname|geburtsname|gastname|kundenname"),
    (Usually::APersons, "dob|birthday|birthdate|birth|geburtsdatum|geburtstag|geburtsort date|place|year?"),
    (Usually::APersons, "home|billing|shipping|delivery|mailing|ip address"),
    (Usually::APersons, "wohnadresse|lieferadresse|rechnungsadresse|wohnort"),
    (Usually::APersons, "nationality|citizenship|salary|income|staatsangehoerigkeit|gehalt|*einkommen"),
    (Usually::AThings, "name|names|address|street|adresse|anschrift|strasse|age|gender|latitude|longitude|lat|lng|lon"),
]);

const PEOPLE: &str = "user* customer* guest* passenger* traveler* traveller* person* member* patient* \
    driver* owner* *holder recipient* applicant* buyer* contact* account profile billing shipping \
    kunde* nutzer* gast gaeste reisende* empfaenger *inhaber";
const FIRMS: &str = "hotel* store* shop* restaurant* company business airline support vendor venue \
    branch office provider firma filiale";

pub(super) fn is_contact(tool: &Definition<'_>, field: &Field<'_>) -> bool {
    let says = |list| field.name.has(list) || field.parent.has(list);
    let is_flag = field.allows("boolean");
    field.meaning(&CONTACTS, &tool.name_words).is_some_and(|(usually, _)| {
        let is_of_person = says(PEOPLE) || field.description.has_in(0..3, PEOPLE);
        !is_flag && !says(FIRMS) && (usually == Usually::APersons || is_of_person)
    })
}
