// This part puts the page together.

function drawBar(words, order) {
  for (const word of order) {
    const count = words.filter((each) => each === word).length;
    const part = draw(titled(el(`span ${toneOf(word)}`), `${count} ${word}`));
    part.style.flexGrow = count;
    if (count > 0) document.getElementById("bar").append(part);
  }
}

// drawChange says what a fix undid, or which defect was tried where no finding shows it.
function drawChange() {
  const files = (label, names) => names?.length > 0 && el("p note", el("b", label), ` ${names.join(", ")}`);
  const tried = data.command === "try" && !data.findings[0]?.defect && data.guards.find((g) => g.trials?.length);
  document.getElementById("change").append(...drawAll([
    files("Undone:", data.fix?.reverted),
    files("Kept:", data.fix?.carried),
    tried && diff(tried.trials[0].defect),
  ]));
}

function drawLegend() {
  const part = (title, lead, entries) => entries.length > 0 && fold(el("span title", title), () => [
    el("p", lead),
    el("dl", entries.map(({ name, meaning }) => [el("dt", name), el("dd", meaning)])),
  ]);
  const { controls, assertions, operators } = data.legend;
  const audited = data.guards.some((guard) => guard.assertions?.length);
  document.getElementById("legend").append(draw(el("div card",
    part("Controls", "They say whether a trial was sound. Each is held, broken or unchecked.", controls),
    audited && part("Assertions", "Press an assertion's button to see its evidence.", assertions),
    part("Operators", "They made the generated defects on this page.", operators),
  )));
}

function wireTheme() {
  const button = document.getElementById("theme"), system = matchMedia("(prefers-color-scheme: dark)");
  const choose = (dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    button.textContent = dark ? "Light" : "Dark";
    button.onclick = () => choose(!dark);
  };
  system.onchange = () => choose(system.matches);
  choose(system.matches);
}

function wireSearch() {
  search.addEventListener("input", () => {
    for (const list of lists) list.refresh();
    saveAddress();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      search.focus();
    }
  });
  new MutationObserver(() => {
    highlight();
    updateLinks();
  }).observe(document.querySelector("main"), { childList: true, subtree: true });
}

lists.push(new List({
  id: "findings",
  kind: "finding",
  items: data.findings.map(findingRow),
  labels: ["error", "warning", "approved", "known"],
  nothing: "No findings.",
}));
if (data.command === "history") {
  lists.push(new List({
    id: "fixes",
    kind: "fix",
    items: data.history.map(pastFixRow),
    labels: data.pastStatuses,
    nothing: "No past fix was undone.",
  }));
  drawBar(data.history.map((fix) => fix.status), data.pastStatuses);
} else {
  drawBar(data.guards.map((guard) => guard.verdict), data.verdicts);
}
lists.push(new List({
  id: "tests",
  kind: "test",
  items: data.guards.map(guardRow),
  labels: [...data.verdicts, "weak", "has dead", "has never-checked", "has unproven"],
  nothing: data.command === "history" ? "No test was proven to notice." : "No test was measured.",
}));
drawChange();
drawLegend();
wireTheme();
wireSearch();
addEventListener("hashchange", loadAddress);
loadAddress();
