import { el, showCards } from "./cards.js";
import { days, euros, facts, flightLeg, plural, tags } from "./parts.js";

showCards({
  header: (search) => [
    `Flights from ${search.originAirport} to ${search.destinationAirport}`,
    [
      days(search.departureDate, search.returnDate),
      search.returnDate ? "Return" : "One way",
      plural(search.passengers, "passenger"),
    ].join(" · "),
  ],
  items: (search) => search.flights,
  card: ({ outbound, inbound, checkedBagIncluded, totalPrice }, search) => ({
    name: `flight ${outbound.flightNumber}`,
    body: [
      el("h2", outbound.airline, " ", el("span.muted", outbound.flightNumber)),
      flightLeg(outbound),
      inbound && flightLeg(inbound),
      tags([checkedBagIncluded && "Checked bag"], ["Cabin bag"]),
    ],
    price: euros(totalPrice),
    priceNote: `for ${plural(search.passengers, "passenger")}`,
  }),
  detailsCall: ({ flightId }) => ["getFlightDetails", { flightId }],
  details: ({ flight }) => [
    facts([
      ["Cabin bag", `${flight.cabinBagKg} kg`],
      ["Checked bag", flight.checkedBagFee ? euros(flight.checkedBagFee) : "Included"],
      ["Change", euros(flight.changeFee)],
      ["Refund", flight.refundable ? "Yes" : "No"],
    ]),
  ],
});
