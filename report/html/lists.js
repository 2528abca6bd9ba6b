
// This part draws the two lists, and wires up the search, the filters and the theme.

// So many rows are drawn at a time, whatever the size of the report.
const pageSize = 100;

const search = document.getElementById("search");

// list fills a section. Each item has the labels that filter it, the text that is searched, and a way to draw it.
function list(id, items, order, nothing) {
  const count = el("span count"), rows = el("div rows"), more = el("button more", "Show more");
  let label = null, matches = [];
  const extend = () => {
    const next = matches.slice(rows.childElementCount, rows.childElementCount + pageSize).map((item) => item.draw());
    rows.append(...next);
    more.hidden = rows.childElementCount >= matches.length;
    return next[0];
  };
  const refresh = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    matches = items.filter((item) => (!label || item.labels.includes(label)) && words.every((word) => item.text.includes(word)));
    count.textContent = matches.length === items.length ? items.length : `${matches.length} of ${items.length}`;
    rows.replaceChildren();
    if (!extend()) rows.append(el("p", items.length ? "Nothing matches." : nothing));
  };
  const buttons = order.flatMap((name) => {
    const size = items.filter((item) => item.labels.includes(name)).length;
    const button = el("button", `${name} ${size}`);
    button.value = name;
    button.ariaPressed = "false";
    button.onclick = () => {
      label = label === name ? null : name;
      for (const other of buttons) other.ariaPressed = String(other.value === label);
      refresh();
    };
    return size ? [button] : [];
  });
  count.role = "status";
  more.onclick = () => extend().firstChild.focus();
  search.addEventListener("input", refresh);
  document.getElementById(id).append(count, el("div filters", buttons), rows, more);
  refresh();
}

const searchable = (...texts) => texts.flat().join(" ").toLowerCase();

function findingItem(f, i) {
  const summary = () => [tag(f.standing), el("span title", f.message.split("\n")[0]), el("span aside", place(f))];
  return {
    labels: [f.standing],
    text: searchable(f.id, f.kind, f.guard, place(f), f.message),
    draw: () => fold(summary(), () => findingBody(f), i === 0 && f.standing === "error"),
  };
}

function guardItem(g) {
  const checks = (g.assertions ?? []).filter((a) => a.status !== "setup" && a.status !== "waived");
  const fired = checks.filter((a) => a.status === "fired").length;
  const strength = g.strength && `strength: ${g.strength}`;
  const aside = [g.reason, strength, checks.length && `${fired} of ${checks.length} fired`].filter(Boolean).join(" · ");
  const weak = ["presence", "planted", "setup"].includes(g.strength) ? ["weak"] : [];
  return {
    labels: [g.verdict, ...weak, ...checks.map((a) => `has ${a.status}`)],
    text: searchable(g.label, g.verdict, g.reason, strength, checks.map((a) => a.text)),
    draw: () => fold([tag(g.verdict), weak.map(tag), el("span title", g.label), el("span aside", aside)], () => guardBody(g)),
  };
}

const verdicts = ["proven", "blind", "vacuous", "failing", "flaky", "inconclusive", "waived"];

function drawBar() {
  for (const verdict of verdicts) {
    const part = el(`span ${toneOf(verdict)}`);
    part.style.flexGrow = data.guards.filter((g) => g.verdict === verdict).length;
    part.title = `${part.style.flexGrow} ${verdict}`;
    if (part.style.flexGrow > 0) document.getElementById("bar").append(part);
  }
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

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  }
});

wireTheme();
drawBar();
list("findings", data.findings.map(findingItem), ["error", "warning", "approved", "known"], "No findings.");
const testLabels = [...verdicts, "weak", "has dead", "has never-checked", "has unproven"];
list("tests", data.guards.map(guardItem), testLabels, "No test was measured.");
