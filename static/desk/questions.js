// Asking about a topic, and what comes of it: the asker's answer, and new guidance for everyone.
import * as cards from "./cards.js";
import { focusReading } from "./keys.js";
import { write } from "./notices.js";
import * as outbox from "./outbox.js";
import { inTab } from "./storage.js";

const part = (id) => document.getElementById(id);
const copyOf = (template) => part(template).content.firstElementChild.cloneNode(true);
const pending = (action) => outbox.pending().filter((answer) => answer.action === action);
const draftKey = (card) => `${outbox.OWNER} question ${card.topic}`;
const field = part("question");

let own = outbox.setup.questions;
let askedHere = pending("ask").length > 0;
let about = null;
let drawn = "";
const read = new Set(pending("read").flatMap((answer) => answer.questions));
const announced = new Set();
const answeredUnder = new Set();

const finished = () => own.filter(({ state }) => state !== "open");
const outcomes = () => finished().filter(({ id }) => !read.has(id));
const newOn = (card) => (card && !cards.isCovered(card) ? card.newGuidance.filter((id) => !read.has(id)) : []);

export const unread = () => finished().length;
export const receive = (questions) => (own = questions ?? own);

export function hasAsked() {
  askedHere ||= pending("ask").length > 0;
  return askedHere || own.length > 0;
}

/** The page's glance has found an outcome of a question that was asked elsewhere. */
export const expectOutcome = () => (askedHere = true);

export function open(card) {
  about = card;
  field.value = inTab.get(draftKey(card)) ?? "";
  part("ask-later").hidden = card.answered;
  part("asking").showModal();
}

export function take() {
  askedHere = true;
  inTab.remove(draftKey(about));
  return { card: about, text: field.value.trim() };
}

/** Put away all that is in sight, and say which questions that was. */
export function readAll(card) {
  const ids = [...new Set([...outcomes().map(({ id }) => id), ...newOn(card)])];
  for (const id of ids) read.add(id);
  draw(card);
  return ids;
}

/** An item has been answered. An outcome that stood above two of them has been read; say which. */
export function passOver() {
  const inSight = outcomes().map(({ id }) => id);
  const ids = inSight.filter((id) => answeredUnder.has(id));
  for (const id of inSight) answeredUnder.add(id);
  for (const id of ids) read.add(id);
  return ids;
}

/** For someone who answers questions as well as judging. */
export function drawWaiting(count) {
  part("to-answer").hidden = !count;
  write(part("to-answer"), count === 1 ? "1 question waits" : `${count} questions wait`);
}

function drawOutcome({ state, text, guidance, reply }) {
  const element = copyOf("outcome");
  element.querySelector("strong").textContent = state === "closed" ? "Closed with no new guidance:" : "Answered:";
  element.querySelector("q").textContent = text;
  element.lastElementChild.textContent = [guidance, reply && `For you alone: ${reply}`].filter(Boolean).join("\n");
  return element;
}

function drawOpen({ text, query }) {
  const element = copyOf("open-question");
  element.firstElementChild.textContent = text;
  element.lastElementChild.textContent = query ?? "Not sent yet";
  return element;
}

/** Returns what a screen reader has not been told yet. */
export function draw(card) {
  const waiting = [...own.filter(({ state }) => state === "open"), ...pending("ask")];
  const [told, guidance] = [outcomes(), newOn(card)];
  if (drawn !== (drawn = JSON.stringify([waiting, told]))) {
    part("open-questions").lastElementChild.replaceChildren(...waiting.map(drawOpen));
    part("outcomes").replaceChildren(...told.map(drawOutcome));
  }
  part("open-questions").hidden = part("open-count").hidden = !waiting.length;
  write(part("open-count"), `${waiting.length} open`);
  part("new-guidance").hidden = !guidance.length;
  part("news").hidden = !told.length && !guidance.length;
  if (card && !guidance.length && !cards.isCovered(card)) {
    for (const paragraph of card.element.querySelectorAll(".topic-guidance .new")) {
      paragraph.classList.remove("new");
      paragraph.firstElementChild.remove();
    }
  }
  const isNews = (ids) => ids.some((id) => !announced.has(id));
  const mine = told.map(({ id }) => id);
  const news = [isNews(mine) && part("outcomes").innerText, isNews(guidance) && "This topic has new guidance."];
  for (const id of [...mine, ...guidance]) announced.add(id);
  return news.filter(Boolean).join(" ");
}

drawWaiting(outbox.setup.toAnswer);

field.addEventListener("input", () => inTab.set(draftKey(about), field.value));

field.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  field.form.querySelector("[value=ask]").click();
});

// Spaces alone are no question.
field.form.addEventListener("click", ({ target }) => {
  if (target.closest("button") && !field.value.trim()) field.value = "";
});

// The browser would give the focus back to the button, where the next Space asks again.
part("asking").addEventListener("close", focusReading);
