// What the page says about saving: pending answers, trouble on the way, and refusals.
import * as outbox from "./outbox.js";

const NAMES = {
  later: "put off until later",
  cannot: "cannot judge",
  flag: "flagged",
  accept: "warning accepted",
  decline: "topic declined",
  terms: "highlight terms",
  ask: "your question",
  read: "marked as read",
};

const connection = document.getElementById("connection");
const refusals = document.getElementById("refusals");
const saved = document.querySelector(".saved");

let lastSaved = "";
let trouble = null;
let refusalsShown = "";

export const nameOf = (answer) => NAMES[answer.action] ?? `grade ${answer.grade}`;

/** Writing the same words again would make a screen reader say them again. */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function drawRefusal(answer) {
  const notice = document.getElementById("refusal").content.firstElementChild.cloneNode(true);
  const words = answer.text ?? answer.comment;
  const comment = words ? ` Your ${answer.text ? "question" : "comment"} was: “${words}”` : "";
  notice.querySelector("[data-do=reopen]").hidden = answer.action === "ask";
  notice.firstElementChild.textContent = `Not saved: ${nameOf(answer)}, on ${answer.doc}. ${answer.refused}${comment}`;
  notice.dataset.answer = answer.submission_key;
  return notice;
}

export function draw() {
  const count = outbox.pending().length;
  write(saved, count ? `${count} pending` : lastSaved);
  saved.classList.toggle("pending", count > 0);
  connection.hidden = !trouble;
  if (trouble) {
    const kept = outbox.isSafe() ? "are kept in this browser" : "last only while this tab stays open";
    const when = trouble.needsSignIn ? "you sign in again" : trouble.isShutOut ? "you can judge in this project again" : "it answers";
    const promise = count ? `Your pending answers ${kept}, and are sent when ${when}.` : "This page keeps trying.";
    write(connection.firstElementChild, `${trouble.message} ${promise}`);
    connection.lastElementChild.hidden = !trouble.needsSignIn;
  }
  const refused = outbox.refused();
  const keys = refused.map((answer) => answer.submission_key).join();
  if (keys !== refusalsShown) refusals.replaceChildren(...refused.map(drawRefusal));
  refusalsShown = keys;
}

export function showTrouble(newTrouble) {
  trouble = newTrouble;
  draw();
}

export function showReply(reply, answers) {
  if (answers.length) lastSaved = reply.refused.at(-1) ? "" : `Saved: ${nameOf(answers.at(-1))}.`;
  showTrouble(null);
}

export function refusalAt(control) {
  const key = control.closest("[data-answer]").dataset.answer;
  return outbox.refused().find((answer) => answer.submission_key === key);
}

window.addEventListener("storage", draw);
