"use strict";
const [view, message, note, save] = ["view", "message", "note", "save"].map((id) => document.getElementById(id));
const token = new URLSearchParams(location.search).get("token");

function tell(text, isError = false) {
  message.textContent = text;
  message.className = isError ? "error" : "";
}

async function ask(path, sent) {
  const queue = document.querySelector("[name=queue]:checked")?.value ?? "unchecked";
  const options = sent && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(sent) };
  const response = await fetch(`${path}?${new URLSearchParams({ token, queue })}`, options).catch(() => {
    throw new Error("The review has stopped. Run outskirts review again, and open its new address.");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

// A key that is pressed before the next row shows must not judge that row unseen.
async function show(path, sent, done = "") {
  if (view.ariaBusy === "true") return;
  view.ariaBusy = "true";
  document.querySelector("nav").inert = true;
  try {
    view.innerHTML = await ask(path, sent); // the server has escaped every cell
    note.value = "";
    tell(done);
    scrollTo(0, 0);
  } catch (error) {
    tell(error.message, true);
  }
  document.querySelector("nav").inert = false;
  view.ariaBusy = "false";
}

for (const button of document.querySelectorAll("[data-verdict]")) {
  button.onclick = () => {
    const row = Number(document.getElementById("row")?.dataset.row);
    const { verdict } = button.dataset;
    button.blur(); // or the space bar, to scroll, would press it again
    if (row) show("verdict", { row, verdict, note: note.value }, `Row ${row}: ${verdict}.`);
  };
}
document.getElementById("undo").onclick = (event) => {
  event.currentTarget.blur();
  show("undo", {}, "Undone.");
};
document.querySelector("nav").onchange = () => show("view");

save.onclick = async () => {
  save.disabled = true;
  tell("Fitting the model to the verdicts...");
  await ask("save", {}).then(tell, (error) => tell(error.message, true));
  save.disabled = false;
};

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target === note) {
    if (!event.isComposing && ["Enter", "Escape"].includes(event.key)) note.blur();
  } else if (event.key === "/") {
    event.preventDefault();
    note.focus();
  } else {
    [...document.querySelectorAll("[data-key]")].find((button) => button.dataset.key === event.key.toLowerCase())?.click();
  }
};

show("view");
