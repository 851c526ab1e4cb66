// Pieces that several widgets put on their cards.

import { el } from "./cards.js";

/** @param {number} amount */
export function euros(amount) {
  return amount.toLocaleString("en-IE", { style: "currency", currency: "EUR", maximumFractionDigits: 0 });
}

/** @type {(count: number, noun: string) => string} */
export function plural(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @type {(first: string, last?: string) => string} */
export function days(first, last = first) {
  const format = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });
  return format.formatRange(new Date(first), new Date(last));
}

/** @param {number} count */
export function stars(count) {
  return Object.assign(el("span.stars", "★".repeat(count)), { role: "img", ariaLabel: plural(count, "star") });
}

/** @type {(score: number, note?: string) => HTMLElement} */
export function rating(score, note) {
  const word = score >= 9 ? "Excellent" : score >= 8 ? "Very good" : "Good";
  return el("p.rating", el("b", score.toFixed(1)), word, note && el("span.muted", note));
}

/** @type {(benefits: (string | false)[], others?: string[]) => HTMLElement} */
export function tags(benefits, others = []) {
  const good = benefits.map((benefit) => benefit && el("li.good", benefit));
  return el("ul.tags", ...good, ...others.map((other) => el("li", other)));
}

/** @param {[label: string, value: string][]} rows */
export function facts(rows) {
  return el("dl", ...rows.map(([label, value]) => el("div", el("dt", label), el("dd", value))));
}

/** @param {any} leg */
export function flightLeg(leg) {
  /** @type {(time: string, airport: string) => HTMLElement} */
  const end = (time, airport) => el("p", el("strong", time.slice(11)), el("span.muted", airport));
  const isNextDay = leg.arrival.slice(0, 10) > leg.departure.slice(0, 10);
  const duration = `${Math.floor(leg.durationMinutes / 60)} h ${leg.durationMinutes % 60} min`;
  const path = el("p.path.muted", el("span", duration), el("span", leg.stops ? plural(leg.stops, "stop") : "Direct"));
  return el("div.leg", end(leg.departure, leg.from), path, end(leg.arrival, isNextDay ? `${leg.to} +1` : leg.to));
}

/**
 * A drawing in place of a photo, so that the widget loads nothing. Its colours follow the name.
 * @param {"city" | "beach" | "house"} scene
 * @param {string} name
 */
export function picture(scene, name) {
  const layers = {
    city: [
      "M0 120V70h18V56h20v22h14V48h22v30h40V60h18v14h12V52h16v68z",
      "M46 120V54l34-14 34 14v66H88v-18H72v18zM58 62v10h10V62zm17 0v10h10V62zm17 0v10h10V62zM58 80v10h10V80zm17 0v10h10V80zm17 0v10h10V80z",
    ],
    beach: [
      "M0 120V78q20-7 40 0t40 0 40 0 40 0v42z",
      "M0 120v-16q70-16 160 6v10zM66 97.8l4-35-24-3q8-24 28-22t24 27l-24-2-4 35z",
    ],
    house: [
      "M0 120V84l36-34 30 26 30-18 64 36v26z",
      "M0 120v-12q24-6 48-7V80H40l38-30 38 30h-8v22q26 2 52 8v10zM58 82v12h12V82zm26 0v19h13V82z",
    ],
  }[scene];
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", "0 0 160 120");
  svg.setAttribute("preserveAspectRatio", "xMidYMax slice");
  for (const shape of ["M116 32a11 11 0 1 0 22 0 11 11 0 1 0-22 0", ...layers]) {
    svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", shape);
  }
  const frame = Object.assign(el("div.picture", svg), { ariaHidden: "true" });
  const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, 7);
  frame.style.setProperty("--hue", String(160 + (hash % 85)));
  return frame;
}
