import { el, showCards } from "./cards.js";
import { days, euros, flightLeg, picture, plural, rating, stars, tags } from "./parts.js";

/** @type {Record<string, string>} */
const BOARDS = { breakfast: "Breakfast", half_board: "Half board", all_inclusive: "All inclusive" };

showCards({
  header: (search) => [
    `Holidays in ${search.destination}`,
    [`From ${search.departureAirport}`, plural(search.nights, "night"), plural(search.travelers, "traveller")].join(" · "),
  ],
  items: (search) => search.packages,
  card: (trip) => ({
    name: trip.hotelName,
    picture: picture("beach", trip.hotelName),
    body: [
      el("h2", trip.hotelName, " ", stars(trip.stars)),
      el("p.muted", days(trip.departureDate, trip.returnDate)),
      rating(trip.rating),
      tags([BOARDS[trip.board] ?? trip.board, trip.transferIncluded && "Transfer"], ["Flights"]),
    ],
    price: euros(trip.totalPrice),
    priceNote: `${euros(trip.pricePerPerson)} each`,
  }),
  detailsCall: ({ packageId }) => ["getPackageDetails", { packageId }],
  details: ({ package: trip }) => [flightLeg(trip.outbound), flightLeg(trip.inbound), tags(trip.included)],
});
