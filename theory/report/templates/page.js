"use strict";
const form = document.getElementById("-filters");
const claims = [...document.querySelectorAll(".claim")];
const texts = new Map();

function text(claim) {
  if (!texts.has(claim)) texts.set(claim, claim.textContent.toLowerCase());
  return texts.get(claim);
}

function filter() {
  const words = form.words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const menus = [...form.querySelectorAll("select")].filter((menu) => menu.value);
  for (const claim of claims) {
    const chosen = menus.every((menu) => claim.dataset[menu.name] === menu.value);
    claim.hidden = !(chosen && words.every((word) => text(claim).includes(word)));
  }
  for (const section of document.querySelectorAll(".claims")) {
    section.hidden = !section.querySelector(".claim:not([hidden])");
  }
  form.shown.value = `${claims.filter((claim) => !claim.hidden).length} of ${claims.length} shown`;
}

// A link to a claim opens it, also when the filters hide it.
function reveal(hash) {
  const claim = claims.find((each) => `#${encodeURIComponent(each.id)}` === hash);
  if (!claim) return;
  if (claim.hidden) {
    form.reset();
    filter();
  }
  claim.open = true;
  claim.scrollIntoView();
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) reveal(new URL(link.getAttribute("href"), location.href).hash);
});
for (const graph of document.querySelectorAll(".graph")) {
  graph.addEventListener("mouseover", (event) => {
    const name = event.target.closest(".node")?.dataset.name;
    for (const arrow of graph.querySelectorAll(".arrow")) {
      arrow.classList.toggle("lit", arrow.dataset.ends.split(" ").includes(name));
    }
  });
}
filter();
reveal(location.hash);
