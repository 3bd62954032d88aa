// Filter the grid, and keep the filters in the address so that it can be shared.
"use strict";

const form = document.getElementById("filters");
const body = document.querySelector(".grid tbody");
const rows = new Map([...body.rows].map((row) => [row.dataset.id, row]));

function advice(query, ranked, literal) {
  const [first] = ranked;
  const api = /(Import|ModuleNotFound|Attribute|Type)Error/.test(query)
    ? " For a name or an argument that a release removed, run torchrepro diagnose, which also has the API index."
    : "";
  if (!first?.counts) return (literal.length ? "" : "No case matches." + (first ? " These come nearest." : "")) + api;
  if (!first.evidence.length) return "These were found by your words alone, so your cause may well be another.";
  const undecided = first.onlyMessage && ranked.length > 1;
  return (undecided ? "This message has several causes, and the text does not show which is yours." : "") + api;
}

// The ids to show, best first. After the ranked ones come those that have each typed word as it stands.
function search(query) {
  const ranked = query ? rank(query) : [];
  const words = query.toLowerCase().split(/\s+/);
  const literal = [...rows.keys()].filter((id) => words.every((word) => rows.get(id).dataset.text.includes(word)));
  const kept = ranked.filter((each) => each.counts || each.evidence.length || !literal.length);
  document.getElementById("advice").textContent = query && advice(query, ranked, literal);
  for (const [id, row] of rows) {
    const match = kept.find((each) => each.id === id);
    const evidence = match?.evidence.join("; ");
    const found = row.querySelector(".found");
    found.textContent = !evidence ? "" : `${match.counts ? "Found" : "Has many other causes"}: ${evidence}`;
    row.classList.toggle("matched", Boolean(match));
  }
  return new Set([...kept.map((each) => each.id), ...literal]);
}

function apply() {
  const chosen = new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim()));
  const fits = ({ dataset: data }) =>
    (!chosen.has("library") || data.libraries.split(" ").includes(chosen.get("library"))) &&
    ["kind", "area"].every((name) => !chosen.has(name) || data[name] === chosen.get(name)) &&
    ["silent", "differs"].every((name) => !chosen.has(name) || name in data);
  const shown = [...search((chosen.get("q") ?? "").trim())].map((id) => rows.get(id)).filter(fits);
  body.replaceChildren(...shown);
  for (const card of document.querySelectorAll(".card")) {
    const items = [...card.querySelectorAll("li")];
    for (const item of items) item.hidden = !fits(rows.get(item.dataset.id));
    const count = items.filter((item) => !item.hidden).length;
    card.querySelector(".count").textContent = count < items.length ? `${count} of ${items.length}` : count;
  }
  document.getElementById("shown").value = `${shown.length} of ${rows.size} cases`;
  // A server refuses an address that holds a whole log.
  if (chosen.get("q")?.length > 2000) chosen.delete("q");
  const address = new URL(location);
  address.search = chosen;
  history.replaceState(null, "", address);
  // The page of a case hands them back.
  for (const link of document.querySelectorAll('a[href^="cases/"], a[data-case]')) {
    link.dataset.case = "";
    link.search = chosen;
  }
}

const shared = new URLSearchParams(location.search);
for (const field of form.querySelectorAll("[name]")) {
  if (field.type === "checkbox") field.checked = shared.has(field.name);
  else field.value = shared.get(field.name) ?? "";
}
form.addEventListener("input", apply);
form.addEventListener("submit", (event) => event.preventDefault());
apply();

// Start at the newest environments.
const grid = document.querySelector(".scroll");
grid.scrollLeft = grid.scrollWidth;
