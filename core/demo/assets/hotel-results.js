import { el, showCards } from "./cards.js";
import { days, euros, facts, picture, plural, rating, stars, tags } from "./parts.js";

showCards({
  header: (search) => [
    `Hotels in ${search.destination}`,
    [days(search.checkIn, search.checkOut), plural(search.adults, "adult"), plural(search.rooms, "room")].join(" · "),
  ],
  items: (search) => search.hotels,
  card: (hotel, search) => ({
    name: hotel.name,
    picture: picture("city", hotel.name),
    body: [
      el("h2", hotel.name, " ", stars(hotel.stars)),
      el("p.muted", `${hotel.area}, ${hotel.city}`),
      rating(hotel.rating, plural(hotel.reviewCount, "review")),
      tags(
        [hotel.breakfastIncluded && "Breakfast", hotel.freeCancellation && "Free cancellation"],
        hotel.amenities,
      ),
    ],
    price: euros(hotel.totalPrice),
    priceNote: `for ${plural(search.nights, "night")}`,
  }),
  detailsCall: ({ hotelId }) => ["getHotelDetails", { hotelId }],
  details: ({ hotel }) => [
    el("p", hotel.description),
    facts([
      ...hotel.roomTypes.map((/** @type {any} */ room) => [
        `${room.roomType}, ${room.squareMetres} m²`,
        `${euros(room.pricePerNight)} a night`,
      ]),
      ["Check-in", `from ${hotel.checkInFrom}`],
      ["Check-out", `until ${hotel.checkOutUntil}`],
    ]),
  ],
  booking: {
    call: ({ hotelId }, { checkIn, checkOut, adults, rooms }) => ["bookHotel", { hotelId, checkIn, checkOut, adults, rooms }],
    confirmation: ({ booking }) => `Dry run ${booking.reference}: nothing was reserved or charged.`,
  },
});
