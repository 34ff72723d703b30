// What every page shares: trouble notices, upload progress, and small conveniences in forms.
"use strict";

const MOST_BYTES = 2 * 1024 ** 3;
const TOO_LARGE = "That is more than the limit of 2 GiB for one upload. Send the files one at a time, gzipped or in parts.";

function showTrouble(message) {
  const toast = document.getElementById("trouble");
  toast.textContent = message;
  toast.hidden = !message;
}

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const explained = xhr.status !== 413 && xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  const reasons = { 403: "Reload the page, and try again.", 413: TOO_LARGE };
  const fallback = reasons[xhr.status] ?? `The server answered ${xhr.status}.`;
  showTrouble(`That did not work. ${explained ? xhr.responseText : fallback}`);
});

document.addEventListener("htmx:sendError", ({ detail }) => {
  const lost = detail.requestConfig.verb === "get" ? "" : " Your last action may not be saved: try it again.";
  showTrouble(`The server cannot be reached.${lost}`);
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) showTrouble("");
  detail.elt.querySelector("progress.sending")?.toggleAttribute("hidden", true);
});

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.querySelector("progress.sending");
  if (bar && detail.lengthComputable) {
    bar.hidden = false;
    bar.value = Math.max(bar.value, detail.loaded / detail.total);
  }
});

document.addEventListener("click", async (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();

  const copier = event.target.closest("[data-copy]");
  if (copier) {
    const field = document.getElementById(copier.dataset.copy);
    if (field.select) field.select();
    else getSelection().selectAllChildren(field);
    // The clipboard is there only on HTTPS and on localhost.
    await navigator.clipboard?.writeText(field.value ?? field.textContent);
    copier.textContent = navigator.clipboard ? "Copied" : "Press Ctrl+C";
  }
});

// With several run files chosen, each gets a team of its own.
function askForTeams(form, files) {
  const holder = form.querySelector("[data-teams]");
  const model = holder.firstElementChild;
  const names = files.length > 1 ? [...files].map((file) => `Team of ${file.name}`) : ["Team (optional)"];
  holder.replaceChildren(
    ...names.map((name) => {
      const row = model.cloneNode(true);
      row.querySelector("span").textContent = name;
      row.querySelector("input").toggleAttribute("data-typed", false);
      return row;
    }),
  );
}

// A team that is typed runs down the list, as far as the next one that was typed.
function fillTeamsBelow(input) {
  input.toggleAttribute("data-typed", true);
  const inputs = [...input.closest("[data-teams]").querySelectorAll("input")];
  for (const below of inputs.slice(inputs.indexOf(input) + 1)) {
    if (below.hasAttribute("data-typed")) break;
    below.value = input.value;
  }
}

function summariseGroup(group) {
  const boxes = [...group.querySelectorAll("input[name]")];
  const all = group.querySelector("[data-all]");
  all.checked = boxes.every((box) => box.checked);
  all.indeterminate = !all.checked && boxes.some((box) => box.checked);
}

document.addEventListener("input", ({ target }) => {
  if (target.closest("[data-teams]")) fillTeamsBelow(target);
  const group = target.closest("[data-group]");
  if (target.matches("[data-all]")) {
    for (const box of group.querySelectorAll("input[name]")) box.checked = target.checked;
  }
  if (group) summariseGroup(group);
});

// A browser that is cut off while it sends does not show the server's reason.
function checkSize(form) {
  const inputs = [...form.querySelectorAll("[type=file]")];
  const bytes = inputs.flatMap((input) => [...input.files]).reduce((sum, file) => sum + file.size, 0);
  for (const input of inputs) input.setCustomValidity(bytes > MOST_BYTES && input.files.length ? TOO_LARGE : "");
  showTrouble(bytes > MOST_BYTES ? TOO_LARGE : "");
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("[type=file]")) checkSize(target.form);
  if (target.matches("[data-run-upload] [type=file]")) askForTeams(target.form, target.files);
  if (target.matches("[data-submit]")) target.form.requestSubmit();
});

// A link or token is shown in the answer to a form. Reloading must not make another.
if (document.getElementById("secret")) history.replaceState(null, "");

document.querySelectorAll("[data-group]").forEach(summariseGroup);
