// The cards in the page: the hand that waits, and a trail of answered ones to go back through.
import { ask } from "./connection.js";
import * as outbox from "./outbox.js";

const TRAIL_KEPT = 30;

const hand = new Map();
const trail = new Map();
const before = new Map();
const after = new Map();
const acceptedStamps = new Set();
let latest = outbox.setup.latest;

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  // Adopted at once, so that a picture loads before its turn.
  return document.adoptNode(template.content.firstElementChild);
}

const cardOf = (element) => ({ ...JSON.parse(element.dataset.facts), element });

export const next = () => hand.values().next().value;
export const held = () => [...hand.values()];
export const inHand = (id) => hand.get(id);
export const isCovered = (card) => card.covered && !acceptedStamps.has(card.stamp);
export const idBefore = (card) => (card?.answered ? before.get(card.id) : latest);
export const idAfter = (card) => after.get(card.id);
export const forget = (id) => trail.delete(id);
export const forgetTrail = () => trail.clear();

function remember(card) {
  trail.delete(card.id);
  trail.set(card.id, card);
  if (trail.size > TRAIL_KEPT) trail.delete(trail.keys().next().value);
}

/** Make the page agree with an answer that the server may not have yet. */
export function apply(answer, card) {
  if (answer.action === "accept") acceptedStamps.add(answer.stamp);
  if (answer.action === "decline" && answer.topic === card.topic) hand.delete(card.id);
  if (answer.id !== card.id || !outbox.isAboutItem(answer)) return;
  hand.delete(card.id);
  if (answer.action === "later") return;
  if (!card.answered && !before.has(card.id) && latest !== card.id) {
    before.set(card.id, latest);
    after.set(latest, card.id);
    latest = card.id;
  }
  Object.assign(card, { answered: true, comment: answer.comment });
  if (answer.action === "grade") {
    Object.assign(card, { grade: answer.grade, evidence: answer.evidence, follows: answer.submission_key });
  }
  remember(card);
}

function applyPending(cards) {
  for (const answer of outbox.pending()) for (const card of cards) apply(answer, card);
}

function place(card) {
  if (!before.has(card.id) && card.answered) before.set(card.id, card.back);
  if (!after.has(card.id) && card.forward) after.set(card.id, card.forward);
  trail.delete(card.id);
  if (card.answered) remember(card);
  else hand.set(card.id, card);
  return card;
}

/** The cards that came with the page. Returns the first. */
export function start(elements) {
  const cards = elements.map(cardOf).map(place);
  applyPending(cards);
  return cards[0];
}

/** The server's word on the hand. The order on the screen stays, and new cards go last. */
export function update({ hand: ids, cards: drawn }, keptId) {
  for (const id of hand.keys()) if (!ids.includes(id) && id !== keptId) hand.delete(id);
  for (const { topic, newGuidance } of drawn.map(parse).map(cardOf).map(place)) {
    const lacks = (card) => card.topic === topic && newGuidance.some((id) => !card.newGuidance.includes(id));
    for (const card of trail.values()) if (lacks(card)) trail.delete(card.id);
  }
  applyPending(held());
}

/** The server's own words on why there is no card to be had. */
export class Gone extends Error {}

/** After a change of scale, the card may be one that has taken the place of `id`. */
export async function find(id) {
  const known = trail.get(id) ?? hand.get(id);
  if (known) return known;
  const response = await ask(`${outbox.setup.address}${id}/`);
  const html = await response.text();
  if (response.status === 409) throw new Gone(html);
  if (!response.ok || !html) throw new Error(`The server answered ${response.status}.`);
  const card = place(cardOf(parse(html)));
  applyPending([card]);
  return card;
}
