use crate::{
    fields::Field,
    text::{Phrases, Text},
};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "input_precise_location",
    summary: "An input asks for coordinates or a street address.",
    manual: r#"
OpenAI's plugin guidelines forbid inputs that ask for a precise location, whether coordinates or
an address. ChatGPT sends a coarse one in `_meta["openai/userLocation"]`.

Network, mail and wallet addresses and screen coordinates are not meant. An input that also
takes a place name, the edge of a map area and an unexplained "user location" are warnings. The
guidelines make no exception for the location of a place instead of a person; waive the rule
where review has accepted that."#,
    example: Example {
        bad: r#"{"inputSchema": {"type": "object", "properties": {"latitude": {"type": "number"}}}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"destination": {"type": "string"}}}}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::NAMED, check),
};

#[derive(Clone, Copy)]
enum Sign {
    Coordinate,
    /// Coordinates, of the earth or of a screen.
    Coordinates,
    Street,
    /// An address, of a house or of a machine.
    Address,
    Whereabouts,
}

static NAMES: Phrases<Sign> = Phrases::new(&[
    (
        Sign::Coordinate,
        "latitude|longitude|latitudes|longitudes|lat|lon|lng|latlng|latlon|latlong|lnglat|lonlat|breitengrad|laengengrad ~1 $",
    ),
    (
        Sign::Coordinate,
        "gps|geolocation|geohash|geopoint|geocoordinates|geokoordinaten|geoposition|gpskoordinaten|what3words|pluscode",
    ),
    (
        Sign::Coordinate,
        "geo|gps|exact|precise|genaue* location|position|point|coordinates|coords|standort|koordinaten",
    ),
    (Sign::Coordinates, "coordinates|coordinate|coords|coord|*koordinaten"),
    (Sign::Street, "street|strasse|hausnummer|hausnr|*anschrift|streetaddress name|address?"),
    (Sign::Street, "house|apartment|apt|door number|no|nr"),
    (Sign::Street, "address line"),
    (Sign::Street, "street and number"),
    (
        Sign::Street,
        "lieferadresse|rechnungsadresse|wohnadresse|abholadresse|postadresse|privatadresse|heimatadresse|versandadresse|meldeadresse|objektadresse|hausadresse|kundenadresse|zustelladresse|einzugsadresse|installationsadresse",
    ),
    (Sign::Address, "address|addresses|addr|*adresse|*adressen"),
    (Sign::Whereabouts, "user|users|my|device|current|aktuelle* location|standort"),
    (Sign::Whereabouts, "user|users|device position"),
]);

static DESCRIPTIONS: Phrases<Sign> = Phrases::new(&[
    (Sign::Coordinate, "latitude|longitude|breitengrad|laengengrad"),
    (Sign::Coordinate, "lat lon|lng|long"),
    (Sign::Coordinate, "gps|geographic|geographical coordinates|position|location|koordinaten"),
    (Sign::Coordinate, "exact|precise|genaue* current? location|position|standort ~2 @user"),
    (Sign::Coordinate, "@user exact|precise current? location|position"),
    (
        Sign::Street,
        "street|home|postal|delivery|shipping|residential|pickup|dropoff|mailing|property address|addresses",
    ),
    (Sign::Street, "full|complete|exact|starting|vollstaendige|genaue address|adresse"),
    (Sign::Street, "address|adresse ~3 street|strasse|deliver*|ship|liefer*"),
    (Sign::Street, "address|addresses or coordinates"),
    (Sign::Street, "address|addresses to geocode"),
    (Sign::Street, "^ hausnummer|strassenname"),
    (Sign::Coordinate, "coordinates|koordinaten of|des|der the? @user"),
    (Sign::Street, "street|strasse and|und? house|hausnummer|number"),
    (
        Sign::Street,
        "address|adresse of|des|der ~2 house|home|property|building|apartment|recipient|@user|haus*|wohnung|objekt*|immobilie|gebaeude*",
    ),
    (Sign::Street, "1*|2*|3*|4*|5*|6*|7*|8*|9* Name ~1 st|street|ave|avenue|rd|road|blvd"),
    (Sign::Coordinate, "where ~1 @user is ~4 exact|exactly|precise|precisely"),
    (Sign::Street, "*anschrift|wohnadresse|lieferadresse"),
]);

const POSTAL: &str = "home street postal mailing shipping billing delivery deliver pickup dropoff \
    residential physical property city zip postcode geocod* house apartment strasse plz wohn* liefer*";
const TECHNICAL: &str = "ip ipadresse webadresse internetadresse ipv mac wallet contract token server host hostname memory \
    bind listen url uri network cidr port hex ethereum evm solana bitcoin blockchain chain onchain \
    ens function instruction register binary pointer breakpoint cell proxy smtp inbox sender \
    socket tcp dns subnet bluetooth modbus terraform *sheet *sheets workbook* excel \
    balance transaction* nft* erc eth crypto* defi decompil* disassembl* xref* firewall";
const MAIL: &str = "email emails mail *mailadresse*";
/// What else a description may say that an address is.
const NOT_A_HOUSE: &str = "phone telefon* grpc endpoint localhost";
const SCREEN: &str = "x y pixel* px screen* viewport mouse click* cursor canvas element image page \
    tap swipe maven artifact genom* chromosome block scene cell grid";
const EARTH: &str = "latitude longitude lat lng lon gps geo* wgs";
/// Names under which a description decides whether a location is precise.
const PLACES: &str = "location locations position origin origins destination destinations point \
    points waypoint* center centre near where from to start end place pickup dropoff stop stops ll \
    loc spot home ort standort ziel";
/// What a description offers when a precise location is only one way to answer.
const COARSE: &str = "name city town region landmark place airport station stop zip postcode postal neighborhood area poi stadt ort plz haltestelle";
/// An address that no place's name can stand in for.
const OWN_ADDRESS: &str = "deliver* ship* billing mailing home residen* garaging order checkout add \
    liefer* rechnung* wohn* bestell*";
/// The parts of an address that locate nobody.
const COARSE_PARTS: &str = "city town state region province country zip postal postcode zipcode id \
    plz postleitzahl ort stadt land";
const AREA: &str = "bounding bbox bounds western eastern northern southern";

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    hits.on_free_fields(tool.fields(), |field| {
        let (sign, ceiling) = by_name(tool, field).or_else(|| by_description(field))?;
        if names_a_part(&field.description) {
            return None;
        }
        let what = match sign {
            Sign::Coordinate | Sign::Coordinates => "coordinates",
            Sign::Street | Sign::Address => "a street address",
            Sign::Whereabouts => "where the user is",
        };
        let is_postal = matches!(sign, Sign::Street | Sign::Address);
        let is_own = [&field.name, &field.parent, &field.description, &tool.name_words].iter().any(|text| text.has(OWN_ADDRESS));
        let fix = if is_postal && is_own {
            "Remove it. Take the id of an address that the user has saved, or ask for it on your own site."
        } else {
            r#"Remove it. Take a place's name or id, or read `_meta["openai/userLocation"]`."#
        };
        Some(Hit::on_field(field, format!("`{}` asks for {what}", field.name.raw), fix, ceiling))
    });
}

fn by_name(tool: &Definition<'_>, field: &Field<'_>) -> Option<(Sign, Severity)> {
    let is_long =
        field.name.ends_in("long") && tool.fields().iter().any(|other| other.name.ends_in("lat"));
    let sign = if is_long {
        Sign::Coordinate
    } else {
        field.subject(&NAMES).map(|it| it.value).or_else(|| by_parent(field))?
    };
    if field.children().next().is_some()
        && field.children().all(|key| Text::new(key).has(COARSE_PARTS))
    {
        return None;
    }
    let has_child = |list| field.children().any(|key| Text::new(key).has(list));
    let is_technical = |text: &Text<'_>| text.has(TECHNICAL) || text.has(MAIL);
    let is_explained_otherwise = !field.description.raw.is_empty()
        && !field
            .description
            .has("coord* *koordinaten location* position* place* map user* standort*");
    let severity = match sign {
        Sign::Coordinate
            if field.mentions("latency") || field.name.has("field column key delta ms") =>
        {
            return None;
        }
        Sign::Coordinate | Sign::Street => Severity::Error,
        Sign::Coordinates if field.mentions(EARTH) => Severity::Error,
        Sign::Coordinates if field.mentions(SCREEN) || has_child(SCREEN) => return None,
        Sign::Coordinates if tool.mentions(SCREEN) && !tool.mentions(EARTH) => return None,
        Sign::Coordinates if is_explained_otherwise && !tool.mentions(EARTH) => Severity::Warning,
        Sign::Coordinates => Severity::Error,
        Sign::Address if is_technical(&field.name) || field.format().is_some() => return None,
        Sign::Address if field.parent.has(MAIL) => return None,
        Sign::Address if field.description.has_in(0..2, "email mail ip id identifier") => {
            return None;
        }
        Sign::Address if field.name.has(POSTAL) || has_child(POSTAL) => Severity::Error,
        Sign::Address
            if is_technical(&field.description) || field.description.raw.contains("0x") =>
        {
            return None;
        }
        // Only the input's own words count here: a tool may well speak of a price range.
        Sign::Address if field.mentions("range") => return None,
        Sign::Address if field.description.has(POSTAL) || field.parent.has(POSTAL) => {
            Severity::Error
        }
        Sign::Address
            if field.description.has(NOT_A_HOUSE) || field.description.raw.contains('@') =>
        {
            return None;
        }
        Sign::Address if tool.mentions(TECHNICAL) || field.is_number() => return None,
        Sign::Address if tool.name_words.has(MAIL) => return None,
        // A contact has both kinds.
        Sign::Address if tool.mentions(MAIL) => Severity::Warning,
        Sign::Address
            if field.name.words.len() == 1
                || field.name.has("user customer guest full exact precise") =>
        {
            Severity::Error
        }
        Sign::Address => Severity::Warning,
        Sign::Whereabouts => return by_description(field).or(Some((sign, Severity::Warning))),
    };
    Some((sign, severity))
}

/// "Country of the delivery address" and "Label of a saved address" ask for less than one.
fn names_a_part(description: &Text<'_>) -> bool {
    static PARTS: Phrases<()> = Phrases::new(&[(
        (),
        "^ the|das|die|der? label|nickname|name|country|state|city|zip|postal|postcode|land|plz code? of|der|einer ~3 address|*adresse",
    )]);
    !PARTS.find(description).is_empty()
}

/// `line1` of a `shippingAddress`.
fn by_parent(field: &Field<'_>) -> Option<Sign> {
    let is_line = field.name.has("line lines formatted") && !field.name.has("item items");
    (is_line && field.parent.has("address addresses shipping billing delivery *adresse"))
        .then_some(Sign::Street)
}

fn by_description(field: &Field<'_>) -> Option<(Sign, Severity)> {
    let text = &field.description;
    let found = DESCRIPTIONS.find_asserted(text).into_iter().next()?;
    let before = text.sentence(found.words.start).start..found.words.start;
    // "Radius around the latitude" speaks of another input.
    let is_aside =
        text.has_in(before, "alternative instead around near ignored unless if when than");
    let is_subject = found.words.start <= 2 && text.words[found.words.start].sentence == 0;
    let is_technical =
        text.has_in(0..found.words.end + 4, "email mail ip wallet contract server url");
    let is_pointer = field.name.ends_in("id ids") || text.has_in(0..found.words.end + 1, "id");
    if is_aside || is_technical || is_pointer || !(is_subject || field.name.ends_in(PLACES)) {
        return None;
    }
    // One example of several may be the only one with a street.
    let is_example = text.word(found.words.start).starts_with(char::is_numeric);
    let has_choice = match is_example {
        true => {
            text.has("or oder") || text.has(COARSE) || text.raw.matches(['"', '\'']).count() > 2
        }
        false => text.has("or oder") && text.has(COARSE),
    };
    let is_certain = !has_choice && !field.mentions(AREA);
    Some((found.value, if is_certain { Severity::Error } else { Severity::Warning }))
}
