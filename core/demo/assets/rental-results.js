import { el, showCards } from "./cards.js";
import { days, euros, facts, picture, plural, rating, tags } from "./parts.js";

showCards({
  header: (search) => [
    `Holiday homes in ${search.destination}`,
    [days(search.checkIn, search.checkOut), plural(search.guests, "guest")].join(" · "),
  ],
  items: (search) => search.rentals,
  card: (home, search) => ({
    name: home.name,
    picture: picture("house", home.name),
    body: [
      el("h2", home.name),
      el("p.muted", `${home.squareMetres} m² ${home.kind} · ${plural(home.bedrooms, "bedroom")} · sleeps ${home.sleeps}`),
      rating(home.rating),
      tags([home.petsAllowed && "Pets welcome"], home.features),
    ],
    price: euros(home.totalPrice),
    priceNote: `for ${plural(search.nights, "night")}`,
  }),
  detailsCall: ({ rentalId }) => ["getRentalDetails", { rentalId }],
  details: ({ rental }) => [
    facts([
      ["One night", euros(rental.pricePerNight)],
      ["Final cleaning", euros(rental.cleaningFee)],
      ["Deposit", euros(rental.deposit)],
    ]),
    tags([], rental.houseRules),
  ],
});
