// torchrepro's dashboard: filter the table of the laws, and keep the filters in the address.
"use strict";

const form = document.getElementById("filters");
const tables = [...document.querySelectorAll(".subjects")];

function apply() {
  const chosen = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  const words = (chosen.get("q") ?? "").toLowerCase().split(/\s+/);
  for (const table of tables) table.hidden = table.dataset.name !== chosen.get("env");
  const rows = [...tables.find((table) => !table.hidden).tBodies[0].rows];
  for (const row of rows) {
    const text = row.textContent.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word)) || (chosen.has("failing") && !("failing" in row.dataset));
  }
  document.getElementById("shown").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} subjects`;
  history.replaceState(null, "", `?${chosen}`);
}

const shared = new URLSearchParams(location.search);
form.elements.q.value = shared.get("q") ?? "";
form.elements.failing.checked = shared.has("failing");
if (tables.some((table) => table.dataset.name === shared.get("env"))) form.elements.env.value = shared.get("env");
form.addEventListener("input", apply);
form.addEventListener("submit", (event) => event.preventDefault());
apply();
