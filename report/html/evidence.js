// This part draws the evidence on one test or finding. lists.js follows it in the same module.

const data = JSON.parse(document.getElementById("data").textContent);
const sources = new Map(Object.entries(data.sources));

// So many lines of one test are shown, beside those around its assertions.
const longestTest = 400;

const tones = new Map(Object.entries({
  good: ["proven", "fired", "masked", "held", "approved"],
  bad: ["error", "blind", "vacuous", "failing", "flaky", "dead", "broken"],
  doubt: ["warning", "inconclusive", "unproven", "never-checked", "weak"],
}).flatMap(([tone, words]) => words.map((word) => [word, tone])));

const toneOf = (word) => tones.get(word) ?? "quiet";

// printable spells out the characters that could hide or reorder text.
function printable(text) {
  return text.replaceAll("\r\n", "\n").replace(/(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu,
    (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
}

// el makes an element from "tag class class". Strings among the children become text, and empty ones are dropped.
function el(spec, ...children) {
  const [name, ...classes] = spec.split(" ");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child) element.append(typeof child === "string" ? printable(child) : child);
  }
  return element;
}

const tag = (word) => el(`span tag ${toneOf(word)}`, word);
const place = ({ file, line }) => (file && line ? `${file}:${line}` : file);
const output = (text) => text?.trim() && el("pre code", text.trimEnd());
const line = (number, text, tone, ...marks) => el(`div line ${tone}`, el("span number", number), el("span text", text), marks);

// fold draws its body when it is first opened, which keeps long lists light.
function fold(summary, draw, open = false) {
  const details = el("details", el("summary", summary));
  const fill = () => details.childElementCount === 1 && details.append(el("div body", draw()));
  details.addEventListener("toggle", fill);
  if (open) {
    details.open = true;
    fill();
  }
  return details;
}

// diff shows a defect with the subject's line numbers. A hunk's counts tell its lines from the next file's header.
function diff(defect) {
  if (!defect?.diff) return null;
  const rows = [];
  let at = 0, before = 0, after = 0, file = defect.file;
  for (const text of defect.diff.split(/\r?\n/)) {
    const hunk = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(text);
    if (hunk) {
      [at, before, after] = [+hunk[1], +(hunk[2] ?? 1), +(hunk[3] ?? 1)];
      rows.push(el("div caption", `${file} · ${defect.kind}`));
    } else if (before <= 0 && after <= 0) {
      file = /^(?:---|\+\+\+) "?[ab]\/(.*?)"?\t?$/.exec(text)?.[1] ?? file;
    } else if (text[0] === "+") {
      after--;
      rows.push(line("", text, "good"));
    } else if (text[0] !== "\\") {
      before--;
      if (text[0] !== "-") after--;
      rows.push(line(String(at++), text, text[0] === "-" ? "bad" : "quiet"));
    }
  }
  return rows.length ? el("div code", rows) : output(defect.diff);
}

function trial(t) {
  const controls = Object.entries(t.controls).filter(([, state]) => state);
  return [
    diff(t.defect),
    output(t.output),
    el("p controls", controls.map(([name, state]) => el(`span tag ${toneOf(state)}`, `${name} ${state}`))),
  ];
}

const meanings = new Map([
  ["fired", "This defect fired it."],
  ["masked", "It fires once an earlier fatal check is let through."],
  ["dead", "It cannot fire."],
  ["never-checked", "The test passes without evaluating it."],
  ["unproven", "No defect fired it, and nothing shows that none could."],
  ["setup", "It checks only a call outside the guarded code."],
  ["waived", "It did not fire, and is waived."],
]);

// marked returns a line with a button for each of its assertions, and the panels that the buttons open.
function marked(guard, number, text, assertions) {
  const panels = [];
  const buttons = assertions.map((a) => {
    const button = el(`button tag ${toneOf(a.status)}`, a.status);
    const panel = el("div panel");
    panels.push(panel);
    panel.hidden = true;
    button.ariaExpanded = "false";
    button.ariaLabel = `Assertion on line ${a.line}: ${a.status}`;
    button.onclick = () => {
      const witness = guard.trials?.[a.witness];
      const words = [meanings.get(a.status), a.detail && `(${a.detail})`].filter(Boolean).join(" ");
      panel.replaceChildren(el("div", el("p", words), witness && trial(witness)));
      panel.hidden = !panel.hidden;
      button.ariaExpanded = String(!panel.hidden);
    };
    return button;
  });
  const worstFirst = ["dead", "never-checked", "unproven", "masked", "fired"];
  const worst = worstFirst.find((status) => assertions.some((a) => a.status === status));
  return [line(String(number), text, toneOf(worst), buttons), panels];
}

// lastLine returns where the block that starts at a line ends, going by indentation so that any language will do.
function lastLine(lines, first) {
  const depth = (text) => text.search(/\S/);
  const own = depth(lines[first - 1]);
  let last = first;
  for (let n = first + 1; n <= Math.min(lines.length, first + longestTest); n++) {
    const text = lines[n - 1];
    if (depth(text) < 0) continue;
    const closes = depth(text) === own && /^\s*[)\]}{]/.test(text);
    if (depth(text) <= own && !closes) break;
    last = n;
  }
  return last;
}

// listing shows a test's part of one file. Without the file's text it shows what the report has of each assertion.
function listing(guard, file, assertions) {
  const lines = guard.onSubject && sources.get(file)?.replace(/\r?\n$/, "").split(/\r?\n/);
  const caption = el("div caption", file);
  if (!lines || assertions.some((a) => a.line < 1 || a.line > lines.length)) {
    return assertions.length > 0 && el("div code", caption, assertions.map((a) => marked(guard, a.line, a.text, [a])));
  }
  const shown = new Set();
  const show = (from, to) => {
    for (let n = Math.max(from, 1); n <= Math.min(to, lines.length); n++) shown.add(n);
  };
  if (file === guard.file && guard.line > 0 && guard.line <= lines.length) show(guard.line, lastLine(lines, guard.line));
  for (const a of assertions.filter((a) => !shown.has(a.line))) show(a.line - 2, a.line + 2);
  const rows = [...shown].sort((a, b) => a - b).map((n, i) => [
    i > 0 && !shown.has(n - 1) && line("⋯", "", "quiet"),
    marked(guard, n, lines[n - 1], assertions.filter((a) => a.line === n)),
  ]);
  return rows.length > 0 && el("div code", caption, rows);
}

function source(guard) {
  const assertions = guard.assertions ?? [];
  const files = new Set([guard.file, ...assertions.map((a) => a.file)]);
  return [...files].map((file) => listing(guard, file, assertions.filter((a) => a.file === file)));
}

function guardBody(guard) {
  const trials = guard.trials ?? [];
  const summary = (t) => [el("span title", [t.defect.kind, place(t.defect)].filter(Boolean).join(" at ")), el("span aside", `result: ${t.result}`)];
  return [
    guard.detail && el("p", `It ${guard.detail}.`),
    output(guard.output),
    source(guard),
    trials.length > 0 && el("h3", "Trials"),
    trials.map((t) => fold(summary(t), () => trial(t))),
  ];
}

function findingBody(finding) {
  const [, ...rest] = finding.message.split("\n");
  const cure = rest.pop();
  const guard = data.guards.find((g) => g.id === finding.guard && g.file === finding.file);
  return [
    guard && source(guard),
    rest.map((text) => el("p", text)),
    diff(finding.defect),
    output(finding.output),
    cure && el("p", cure),
    data.command === "review" && finding.standing === "error" && el("p note", `To accept it as it is: --approve ${finding.id}`),
  ];
}
