//! The consumer trades, and what users ask of any of them.
//!
//! Each list has English words, then after a `|` German ones, in the singular. `a_b` is two words,
//! or a German compound of them.

use self::{
    Family::{Goods, Insurance, Other, Transport},
    Role::{Countable, Holder, Place, Whole},
};

#[derive(Debug, Eq, Hash, PartialEq)]
pub(crate) struct Trade {
    pub(crate) family: Family,
    /// What it sells.
    pub(super) offers: &'static str,
    /// Words that only hint at it.
    pub(super) cues: &'static str,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Family {
    /// Ordered through a cart.
    Goods,
    Transport,
    Insurance,
    Other,
}

impl Trade {
    /// The first word for what it sells.
    pub(crate) fn name(&self) -> &'static str {
        self.offers.split_whitespace().next().unwrap_or_default()
    }
}

const fn trade(family: Family, offers: &'static str, cues: &'static str) -> Trade {
    Trade { family, offers, cues }
}

#[rustfmt::skip]
pub(super) static TRADES: &[Trade] = &[
    trade(Goods, "grocery merchandise furniture clothing apparel electronics shoe toy cosmetic | lebensmittel ware moebel kleidung",
        "product supermarket shop shopping brand sku asin upc ean seller retailer aisle marketplace | produkt artikel supermarkt sortiment marke haendler"),
    trade(Goods, "meal food dish pizza burger drink takeaway takeout | essen gericht speise mahlzeit getraenk",
        "restaurant cuisine menu chef diner dining lunch dinner party_size | restaurant speisekarte kueche lieferdienst tisch"),
    trade(Transport, "flight airfare air_ticket plane_ticket | flug fluege flugticket",
        "airline airport iata cabin layover stopover nonstop baggage aircraft aviation boarding | flughafen fluggesellschaft gepaeck abflug"),
    trade(Transport, "train rail railway bus coach tram metro subway ferry transit public_transport | zug zuege bahn fernbus faehre nahverkehr oepnv",
        "station platform timetable railcard | bahnhof bahnhoefe haltestelle gleis fahrplan fahrkarte umstieg"),
    trade(Other, "taxi ride cab rideshare ride_hailing | taxi", "uber lyft rider dropoff surge |"),
    trade(Other, "rental_car car_rental car_hire hire_car rental_vehicle | mietwagen leihwagen autovermietung mietauto", "|"),
    trade(Other, "used_car new_car | gebrauchtwagen neuwagen", "dealer dealership mileage vin | autohaus kilometerstand erstzulassung"),
    trade(Other, "traffic roadwork motorway highway | autobahn stau baustelle", "|"),
    trade(Other, "parking car_park | parkplatz parkplaetze parkhaus", "|"),
    trade(Other, "charger charging charge_point charging_station charging_point | ladestation ladesaeule ladepunkt", "ev |"),
    trade(Other, "fuel petrol gas_station fuel_station petrol_station | tankstelle sprit benzin kraftstoff", "diesel | diesel"),
    trade(Other, "hotel accommodation lodging hostel motel stay airbnb vacation_rental holiday_home holiday_rental holiday_apartment guesthouse | hotel unterkunft unterkuenfte ferienwohnung ferienhaus uebernachtung",
        "guest checkin check_in amenity night resort | gast gaeste anreise zimmer"),
    trade(Other, "package_holiday holiday_package vacation_package travel_package | pauschalreise", "|"),
    trade(Other, "cruise | kreuzfahrt", "| reederei"),
    trade(Other, "campsite campground camping | campingplatz stellplatz", "|"),
    trade(Other, "tour attraction excursion sightseeing | ausflug ausfluege sehenswuerdigkeit", "museum |"),
    trade(Other, "movie film | film kinofilm", "cinema showtime theater theatre imax actor | kino vorstellung spielzeit"),
    trade(Other, "concert festival gig live_event | konzert veranstaltung", "venue performer ticketing | kuenstler"),
    trade(Other, "song music album podcast | lied musik", "playlist artist |"),
    trade(Other, "ebook audiobook novel | buch buecher hoerbuch", "isbn | isbn verlag"),
    trade(Other, "recipe | kochrezept rezept", "ingredient cooking | zutat"),
    trade(Other, "weather weather_forecast | wetter", "temperature precipitation humidity | temperatur niederschlag"),
    trade(Other, "news headline | schlagzeile", "|"),
    trade(Other, "real_estate apartment flat realty | immobilie wohnung haus haeuser", "bedroom realtor landlord sqft | wohnflaeche kaltmiete makler"),
    trade(Other, "vacancy job_posting job_listing job_opening | stellenangebot stellenanzeige", "salary employer career hiring | gehalt arbeitgeber"),
    trade(Other, "doctor physician dentist therapist clinic | arzt aerzte zahnarzt praxis", "patient specialty | patient fachrichtung"),
    trade(Other, "medication medicine drug | medikament arzneimittel", "pharmacy prescription dosage | apotheke"),
    trade(Other, "workout fitness gym yoga | fitnessstudio", "exercise trainer |"),
    trade(Other, "salon haircut barber massage spa | friseur", "stylist |"),
    trade(Other, "plumber electrician handyman tradesperson | handwerker", "|"),
    trade(Other, "parcel shipment | paket sendung", "tracking_number courier postage | sendungsnummer porto"),
    trade(Other, "banking bank | bank girokonto", "iban payee overdraft debit spending | ueberweisung kontostand umsaetze"),
    trade(Other, "loan | kredit darlehen ratenkredit", "apr lender borrower | sollzins effektivzins"),
    trade(Other, "mortgage | baufinanzierung hypothek", "down_payment |"),
    trade(Other, "credit_card | kreditkarte", "|"),
    trade(Other, "savings_account savings | tagesgeld festgeld", "|"),
    trade(Other, "equity etf stock_market stock_price stock_quote share_price | aktie wertpapier fonds", "stock ticker portfolio dividend brokerage isin nasdaq | depot boerse"),
    trade(Other, "crypto cryptocurrency coin bitcoin | kryptowaehrung", "blockchain defi |"),
    trade(Other, "exchange_rate forex fx | wechselkurs devisen", "|"),
    trade(Other, "electricity energy | strom oekostrom energie", "kwh | kwh"),
    trade(Other, "natural_gas gas_tariff | gas_tarif erdgas gas_anbieter", "|"),
    trade(Other, "broadband dsl fibre fiber internet_plan internet_provider | dsl glasfaser internet_tarif internet_anschluss", "mbit mbps |"),
    trade(Other, "mobile_plan phone_plan cell_plan esim data_plan | handy mobilfunk", "roaming | datenvolumen"),
    trade(Insurance, "insurance | versicherung", "deductible insurer insured policyholder | selbstbeteiligung versicherer"),
    trade(Insurance, "car_insurance auto_insurance vehicle_insurance motor_insurance | kfz_versicherung auto_versicherung kfz_tarif kasko", "|"),
    trade(Insurance, "travel_insurance trip_insurance | reise_versicherung reiseruecktritt", "|"),
    trade(Insurance, "health_insurance health_plan medical_insurance | kranken_versicherung krankenkasse", "|"),
    trade(Insurance, "dental_insurance dental_plan | zahnzusatz zahn_versicherung", "|"),
    trade(Insurance, "home_insurance renters_insurance contents_insurance homeowners_insurance | hausrat wohngebaeude", "|"),
    trade(Insurance, "life_insurance term_life | lebens_versicherung risikoleben", "|"),
    trade(Insurance, "disability_insurance income_protection | berufsunfaehigkeit", "|"),
    trade(Insurance, "liability_insurance | haftpflicht privathaftpflicht", "|"),
    trade(Insurance, "pet_insurance dog_insurance cat_insurance | tier_versicherung tierkranken hunde_versicherung", "|"),
];

/// What any trade may call the things that it sells, or their price and supply.
pub(super) const WARES: &str = "product item article good listing offer offering deal option result \
    catalog catalogue inventory price pricing fare rate quote quotation estimate cost premium tariff \
    plan availability itinerary journey trip travel connection crossing ticket room table property \
    home rental package holiday car vehicle event show title book job stock forecast condition \
    provider class experience \
    | produkt artikel angebot sortiment preis kosten beitrag beitraege tarif kondition anbieter \
    verfuegbarkeit verbindung reise fahrt fahrkarte ticket zimmer tisch auto vorhersage kurs";

/// Something that a user may ask for in many trades.
#[derive(Debug)]
pub(crate) struct Aspect {
    pub(crate) role: Role,
    pub(super) words: &'static str,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Role {
    /// Asked for as a list, or one at a time.
    Countable,
    /// There is just one to ask for.
    Whole,
    /// Holds wares, and is what a request is about wherever it stands: `add_item_to_cart`.
    Holder,
    /// Before another noun it only says whose that is: `restaurant_menu`.
    Place,
}

impl Aspect {
    pub(crate) fn name(&self) -> &'static str {
        self.words.split_whitespace().next().unwrap_or_default()
    }
}

const fn aspect(role: Role, words: &'static str) -> Aspect {
    Aspect { role, words }
}

#[rustfmt::skip]
pub(super) static ASPECTS: &[Aspect] = &[
    aspect(Holder, "cart basket trolley shopping_cart shopping_bag shopping_basket | warenkorb einkaufswagen korb"),
    aspect(Holder, "favourite favorite wishlist wish_list watchlist watch_list bookmark | favorit merkliste merkzettel wunschliste"),
    aspect(Holder, "shopping_list grocery_list | einkaufsliste einkaufszettel"),
    aspect(Holder, "meal_plan | essensplan wochenplan"),
    aspect(Holder, "playlist | wiedergabeliste"),
    aspect(Countable, "order booking reservation purchase checkout | bestellung buchung reservierung auftrag auftraege kauf"),
    aspect(Countable, "delivery | lieferung"),
    aspect(Countable, "appointment | termin"),
    aspect(Countable, "payment | zahlung"),
    aspect(Countable, "transaction | umsatz umsaetze transaktion kontobewegung"),
    aspect(Countable, "transfer remittance | ueberweisung"),
    aspect(Countable, "invoice bill receipt | rechnung beleg"),
    aspect(Countable, "claim | schaden schaeden schadenmeldung"),
    aspect(Countable, "policy contract | vertrag vertraege police"),
    aspect(Countable, "subscription membership | abo abonnement mitgliedschaft"),
    aspect(Countable, "refund | retoure ruecksendung erstattung"),
    aspect(Countable, "route direction | route strecke wegbeschreibung"),
    aspect(Whole, "status tracking tracker | status verfolgung"),
    aspect(Whole, "menu | speisekarte menue karte"),
    aspect(Whole, "review rating | bewertung rezension"),
    aspect(Whole, "category department aisle genre | kategorie"),
    aspect(Whole, "promotion discount sale special weekly_ad | rabatt aktion sonderangebot"),
    aspect(Whole, "coupon voucher promo promo_code discount_code coupon_code | gutschein rabattcode"),
    aspect(Whole, "gift_card | geschenkkarte"),
    aspect(Whole, "reward loyalty mile loyalty_point reward_point | praemie bonuspunkt treuepunkt"),
    aspect(Whole, "slot timeslot time_slot delivery_slot delivery_time delivery_window pickup_slot | zeitfenster lieferzeit lieferfenster"),
    aspect(Whole, "seat seating seat_map seatmap | sitzplatz sitzplaetze sitzplan"),
    aspect(Whole, "showtime screening show_time | vorstellung spielzeit"),
    aspect(Whole, "departure departure_board liveboard | abfahrt abflug abfluege abfahrtstafel"),
    aspect(Whole, "arrival arrival_board | ankunft ankuenfte"),
    aspect(Whole, "schedule timetable | fahrplan flugplan"),
    aspect(Whole, "alert warning disruption disturbance delay | warnung stoerung verspaetung"),
    aspect(Whole, "calendar dates | kalender"),
    aspect(Whole, "baggage luggage | gepaeck"),
    aspect(Whole, "balance | kontostand saldo guthaben"),
    aspect(Whole, "portfolio holding position | depot"),
    aspect(Whole, "profile | profil"),
    aspect(Whole, "address delivery_address shipping_address | adresse anschrift"),
    aspect(Whole, "payment_method payment_option card | zahlungsart zahlungsmittel zahlungsmethode"),
    aspect(Whole, "nutrition nutrient calorie | naehrwert"),
    aspect(Whole, "photo image picture | foto bild"),
    aspect(Whole, "hour opening_hour | oeffnungszeit"),
    aspect(Whole, "recommendation suggestion | empfehlung vorschlag vorschlaege"),
    aspect(Place, "store shop branch outlet supermarket pharmacy location | filiale markt maerkte geschaeft standort apotheke"),
    aspect(Place, "restaurant eatery | restaurant lokal"),
    aspect(Place, "station stop | bahnhof bahnhoefe haltestelle station"),
    aspect(Place, "airport | flughafen flughaefen"),
    aspect(Place, "venue cinema theater theatre | kino spielstaette"),
    aspect(Place, "account | konto konten"),
];

/// Words that narrow or dress up a request, and leave it the same request.
pub(super) const NEUTRAL: &str = "my your user customer all available current latest live real_time \
    realtime recent past previous upcoming active open saved new best cheap cheapest lowest top \
    nearby nearest near_me local online one_way oneway round_trip roundtrip multi_city direct simple \
    advanced quick full specific single multiple batch bulk quantity content data text name keyword \
    now today api mcp tool widget v search finder lookup comparison calculator \
    | mein alle aktuell verfuegbar guenstig guenstigst best neu passend menge inhalt daten suche \
    vergleich rechner abfrage auskunft uebersicht detail";
