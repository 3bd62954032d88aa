// torchrepro's dashboard: what differs between the recorded outcomes of two environments.
"use strict";

const form = document.getElementById("sides");
const { environments, about, cells, effects } = UPGRADE;
const OUTCOMES = { ok: "correct", wrong: "silently wrong", raises: "raises", hangs: "hangs", crashes: "crashes" };

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// A copy of the word in the legend, with its style and meaning.
const badge = (word) => document.querySelector(`.legend [data-word="${word}"]`).cloneNode(true);

function item(changed, sides) {
  const [{ case: id, role, kinds }] = changed;
  const names = changed.map((cell) => cell.variant);
  const which = names.slice(0, 6).join(", ") + (names.length > 6 ? ` and ${names.length - 6} more` : "");
  const change = `${OUTCOMES[kinds[sides[0]]]} → ${OUTCOMES[kinds[sides[1]]]}`;
  const marks = changed.flatMap((cell) => sides.map((side) => cell.marks[environments[side].name]));
  const words = [...new Set([...about[id].tags, ...marks])].filter(Boolean);
  const failing = environments[sides[Number(kinds[sides[1]] !== "ok")]].name;
  const query = role === "law" ? `?${new URLSearchParams({ env: failing, q: id })}` : "";
  return element("li", {},
    element("a", { href: about[id].link + query }, about[id].title), ...words.flatMap((word) => [" ", badge(word)]),
    element("div", { className: "quiet" }, role === "broken" ? `${id}: ${change}` : `${id}: ${which}`));
}

function apply() {
  const sides = [form.elements.old.selectedIndex, form.elements.new.selectedIndex];
  const [before, after] = sides.map((side) => environments[side]);
  const effectOf = (cell) => effects[[cell.role, ...sides.map((side) => cell.kinds[side])].join(" ")];
  for (const section of document.querySelectorAll("[data-effect]")) {
    const byCase = new Map();
    for (const cell of cells.filter((cell) => effectOf(cell) === section.dataset.effect)) {
      byCase.set(cell.case, [...(byCase.get(cell.case) ?? []), cell]);
    }
    section.querySelector("ul").replaceChildren(...[...byCase.values()].map((changed) => item(changed, sides)));
    section.querySelector(".count").textContent = byCase.size;
  }
  const libraries = [...new Set([...Object.keys(before.versions), ...Object.keys(after.versions)])];
  const moves = libraries.filter((name) => before.versions[name] !== after.versions[name])
    .map((name) => `${name} ${before.versions[name] ?? "absent"} → ${after.versions[name] ?? "absent"}`);
  const broken = cells.filter((cell) => cell.role === "broken");
  const compared = broken.filter((cell) => sides.every((side) => cell.kinds[side])).length;
  const laws = before.hasLaws && after.hasLaws ? "The laws ran in both." : "The laws did not run in both, so none is compared.";
  document.getElementById("versions").textContent = moves.join(", ") || "No library differs.";
  document.getElementById("compared").textContent =
    `${compared} of ${broken.length} cases were judged in both. Nothing is known of the rest. ${laws}`;
  history.replaceState(null, "", `?${new URLSearchParams({ old: before.name, new: after.name })}`);
}

const shared = new URLSearchParams(location.search);
const names = environments.map((each) => each.name);
const newest = names.includes("latest") ? names.indexOf("latest") : names.length - 1;
for (const [side, usual] of [["old", Math.max(newest - 1, 0)], ["new", newest]]) {
  form.elements[side].append(...names.map((name) => new Option(name)));
  form.elements[side].selectedIndex = names.includes(shared.get(side)) ? names.indexOf(shared.get(side)) : usual;
}
form.addEventListener("input", apply);
if (names.length) apply();
