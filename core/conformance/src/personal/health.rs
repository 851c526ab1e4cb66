//! Tells a person's health from medicine as a topic, and from the health of pets and machines.

use self::Word::{Ambiguous, Medical, Record};
use super::{is_filter, is_of_animal};
use crate::{
    definition::Definition,
    fields::{Field, Said},
    finding::Severity,
    text::Phrases,
};

#[derive(Clone, Copy, PartialEq)]
enum Word {
    /// Always somebody's: "medical history".
    Record,
    /// Somebody's, or a topic to look up: "medication".
    Medical,
    /// Not always of medicine: "condition", "treatment".
    Ambiguous,
}

#[rustfmt::skip]
static NAMES: Phrases<Word> = Phrases::new(&[
    (Record, "medical|patient|health|clinical|psychiatric|surgical|dental history|record|records|diagnosis|questionnaire|declaration"),
    (Record, "medical condition|conditions|data|information|info|issues|notes"),
    (Record, "health conditions|issues|problems"),
    (Record, "patient notes|symptoms|medication|medications"),
    (Record, "health insurance number|id"),
    (Record, "medical record number"),
    (Record, "pre existing medical? condition|conditions|illness|illnesses|diseases"),
    (Record, "preexisting|chronic|underlying medical|health? condition|conditions|illness|illnesses|disease|diseases"),
    (Record, "existing illnesses|diseases"),
    (Record, "current medication|medications|meds"),
    (Record, "hiv|pregnancy|vaccination|std|hepatitis|covid status|positive|result|week|weeks"),
    (Record, "pregnant|schwanger|schwangerschaftswoche|hospitalized|hospitalised"),
    (Record, "chief complaint"),
    (Record, "menstrual period|cycle date?"),
    (Record, "missing teeth"),
    (Record, "fehlende* zaehne"),
    (Record, "vorerkrankung*|krankengeschichte|krankenakte|anamnese|gesundheitsdaten|gesundheitszustand|gesundheitsfragen|gesundheitsangaben|pflegegrad|pflegestufe|krankenversichertennummer|krankenversicherungsnummer|versichertennummer"),
    (Medical, "health data|information|condition"),
    (Medical, "mental health status|condition|conditions?"),
    (Medical, "diagnosis|diagnoses|diagnose|diagnosen|icd|mrn|illness|illnesses|disease|diseases|comorbidities"),
    (Medical, "medication|medications|meds|medicines|drugs|prescription|prescriptions|rx|psychotherapy|chemotherapy|surgeries|hospitalizations|pregnancy"),
    (Medical, "diabetes|diabetic|cancer|asthma|epilepsy|hypertension|depression|dementia|hiv|*itis type|stage|status|history|diagnosis?"),
    (Medical, "heart|kidney|liver|lung attack|disease|condition|failure"),
    (Medical, "krank|herzinfarkt|schlaganfall|dioptrien|sehschwaeche|fehlsichtigkeit"),
    (Medical, "blood type|group|pressure|sugar|glucose"),
    (Medical, "lab|blood test? results"),
    (Medical, "*erkrankung|*erkrankungen|*krankheit|*krankheiten|medikament|medikamente|medikation|psychotherapie|schwangerschaft|befund|befunde|blutdruck|bluthochdruck|blutgruppe|blutzucker|krebs|parodontose|krankenhausaufenthalt*"),
    (Ambiguous, "symptom|symptoms|complaint|complaints|condition|conditions|treatment|treatments|therapy|surgery|injury|injuries|allergies|disorder|disorders"),
    (Ambiguous, "symptome|beschwerden|*behandlung|*behandlungen|*therapie|operationen|verletzung*|allergien"),
]);

/// How a question asks after a person's health, whatever the input's name.
static QUESTIONS: Phrases<()> = Phrases::new(&[
    ((), "been|was|ever diagnosed|hospitalized|hospitalised"),
    ((), "diagnostiziert"),
    ((), "suffer|suffers from"),
    ((), "is|are|being treated for"),
    ((), "leidet|leiden ~5 an ~3 *krank*"),
    ((), "is|are ~3 pregnant"),
    ((), "in ~1 *aerztlicher|*therapeutischer|stationaerer behandlung"),
    (
        (),
        "@user|patient|applicant|traveler|traveller|insured ~1 symptoms|diagnosis|diagnoses|medications|illnesses",
    ),
    (
        (),
        "has|have|any ~2 existing|preexisting|chronic medical|health? condition|conditions|illness|illnesses",
    ),
]);

const MEDICINE: &str = "patient* medical* health illness* disease* doctor* physician clinic* \
    telehealth triage surgeries diagnos* drug krank* gesundheit* *arzt *aerztlich *aerztliche *aerztlichen zahn*";
const PERSONS: &str = "patient* user users your their insured applicant* customer* person* member \
    traveler* traveller* passenger* child own current currently taking takes ongoing experiencing \
    versichert* kunde* nutzer* antragsteller* ihre deine laufende* bestehende* aktuelle*";
/// Tools that ask about the person in front of them.
const INTAKES: &str = "insurance premium underwrit* appointment* intake triage refill checker consultation \
    therapist *versicherung* *tarif* beitrag *termin";
/// In the description of such a tool's input, these ask after health whatever its name.
const COMPLAINTS: &str = "symptoms illness illnesses diagnosis diagnoses anxiety depression \
    symptome *erkrankung* *krankheit* diagnosen";
/// These ask what a product should offer, and not what the person has.
const WISHES: &str =
    "cover* benefit* suitable reimburs* desired gewuenscht* leistung* erstattung* geeignet*";
const REPAIRS: &str = "repair* garage mechanic *werkstatt* *reparatur*";
/// In a description, these make a subject of research of it.
const TOPICS: &str = "search filter asking studied lookup look topic specialty such* nachschlag*";
const THINGS: &str = "cluster* server* node* uptime deployment* kubernetes endpoint* build bug \
    battery engine vehicle car device appliance plant plants crop auto autos fahrzeug* geraet* pflanze*";

pub(super) fn judge(tool: &Definition<'_>, field: &Field<'_>) -> Option<Severity> {
    let text = &field.description;
    let named = field.meaning(&NAMES, &tool.name_words);
    let is_asked = || !QUESTIONS.find_asserted(text).is_empty() && !field.name.ends_in("id ids");
    let is_taken_in =
        || text.has(COMPLAINTS) && tool.is_about(INTAKES) && !field.name.ends_in("id ids type");
    let (word, said) = named
        .or_else(|| is_asked().then_some((Record, Said::InDescription)))
        .or_else(|| is_taken_in().then_some((Medical, Said::InDescription)))?;
    let says = |list| field.mentions(list) || field.parent.has(list);
    let is_surely_asked =
        word == Record && said == Said::InName && (field.is_free() || says(PERSONS));
    if is_filter(field) || is_of_animal(tool, field) || (text.has(WISHES) && !is_surely_asked) {
        return None;
    }
    let is_topic = text.has(TOPICS);
    let is_of_thing = says(THINGS)
        || tool.is_about(REPAIRS)
        || (tool.name_words.has(THINGS) && !tool.is_about(INTAKES));
    // A product may be on prescription too.
    let is_had = field.name.has("has had is hat") && !field.name.has("prescription rx");
    let is_own = || says(PERSONS) || is_had || tool.is_about(INTAKES) || is_asked();
    let is_medical = || {
        says(MEDICINE)
            || is_asked()
            || tool.name_words.has("symptom* triage doctor* patient* *arzt*")
            || (says(PERSONS) && tool.is_about("health medical *kranken*"))
    };
    // A choice holds no medical record. Review may allow it as sensitive data, given consent.
    let if_own = if field.is_free() { Severity::Error } else { Severity::Warning };
    match word {
        _ if said == Said::InDescription && is_topic => None,
        Record => (!is_of_thing).then_some(if_own),
        Ambiguous if !is_medical() || is_topic || is_of_thing => None,
        _ if is_own() && !is_topic && !is_of_thing => Some(if_own),
        _ => (said == Said::InName).then_some(Severity::Warning),
    }
}
