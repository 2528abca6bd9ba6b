// This part shows code: a test's source with its assertions, and a defect's diff.

const sources = new Map(Object.entries(data.sources).map(
  ([file, text]) => [file, text.replace(/\r?\n$/, "").split(/\r?\n/)],
));

// A test of more lines than this is folded.
const shortTest = 25;

// So many lines stay in sight on each side of one that matters.
const margin = 3;

const span = (from, to) => Array.from({ length: Math.max(to - from + 1, 0) }, (_, i) => from + i);

// codeText tells the style how deep a line is indented, so that it wraps under its own start.
function codeText(text) {
  const indent = /^[ \t]*/.exec(text)[0];
  return wired(el("span text", el("span indent", indent), text.slice(indent.length)), (element) => {
    element.style.setProperty("--indent", indent.replaceAll("\t", "    ").length);
  });
}

const codeLine = (classes, number, ...parts) => el(`div line ${classes}`, el("span number", String(number)), parts);
const diffLine = (tone, number, text) => codeLine(tone, number, el("span sign", text[0]), codeText(text.slice(1)));

function defectCaption(file, defect) {
  const meaning = data.legend.operators.find((entry) => entry.name === defect.operator)?.meaning;
  return el("div caption", `${file} · ${defect.kind}`, meaning && el("span meaning", meaning));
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
      rows.push(defectCaption(file, defect));
    } else if (before <= 0 && after <= 0) {
      file = /^(?:---|\+\+\+) "?[ab]\/(.*?)"?\t?$/.exec(text)?.[1] ?? file;
    } else if (text[0] === "+") {
      after--;
      rows.push(diffLine("good", "", text));
    } else if (text[0] !== "\\") {
      before--;
      if (text[0] !== "-") after--;
      rows.push(diffLine(text[0] === "-" ? "bad" : "quiet", at++, text));
    }
  }
  return rows.length ? el("div code", rows) : output(defect.diff);
}

function trial(t) {
  const control = ({ name, meaning }) => {
    const state = t.controls[name];
    return state && titled(el(`span tag ${toneOf(state)}`, `${name} ${state}`), meaning);
  };
  return [diff(t.defect), output(t.output), el("p controls", data.legend.controls.map(control))];
}

function assertionPanel(guard, a) {
  const meaning = data.legend.assertions.find((entry) => entry.name === a.status)?.meaning;
  const witness = guard.trials?.[a.witness];
  return [el("p", meaning, a.detail && ` (${a.detail})`), witness && trial(witness)];
}

// sourceLine returns a line with a button for each of its assertions, and the panels that the buttons open.
// finding is set if this is the line that it points at.
function sourceLine(guard, number, text, assertions, finding) {
  const worstFirst = ["dead", "never-checked", "unproven", "masked", "fired"];
  const worst = worstFirst.find((status) => assertions.some((a) => a.status === status));
  const classes = finding ? `own ${toneOf(finding.level)}` : toneOf(worst);
  const buttons = assertions.map((a) => el(`button tag ${toneOf(a.status)}`, a.status));
  const row = wired(codeLine(classes, number, codeText(text), buttons), (element) => {
    if (finding) element.ariaCurrent = "location";
  });
  if (assertions.length === 0) return row;
  const panels = assertions.map((a) => lazy("div panel", () => assertionPanel(guard, a)));
  return wired(el("div", row, panels), (group) => group.querySelectorAll("button").forEach((button, i) => {
    const panel = group.children[i + 1];
    panel.hidden = true;
    button.ariaExpanded = "false";
    button.ariaLabel = `Assertion on line ${number}: ${assertions[i].status}`;
    button.onclick = () => {
      fill(panel);
      panel.hidden = !panel.hidden;
      button.ariaExpanded = String(!panel.hidden);
    };
  }));
}

// lastLine returns where the block that starts at a line ends, going by indentation so that any language will do.
function lastLine(lines, first) {
  const depth = (text) => text.search(/\S/);
  const own = depth(lines[first - 1]);
  let last = first;
  for (let n = first + 1; n <= lines.length; n++) {
    const text = lines[n - 1];
    if (depth(text) < 0) continue;
    const closes = depth(text) === own && /^\s*[)\]}{]/.test(text);
    if (depth(text) <= own && !closes) break;
    last = n;
  }
  return last;
}

// gap is a button that gives way to the lines it stands for.
function gap(count, content) {
  return wired(el("div", el("button gap", `Show ${count} lines`), lazy("div", content)), (element) => {
    const [button, lines] = element.children;
    button.onclick = () => {
      fill(lines);
      lines.tabIndex = -1;
      lines.focus({ preventScroll: true });
      button.remove();
    };
  });
}

// runsOf splits line numbers where one is missing, and where those in sight start or end.
function runsOf(numbers, inSight) {
  const runs = [];
  numbers.forEach((n, i) => {
    if (numbers[i - 1] === n - 1 && inSight.has(n - 1) === inSight.has(n)) runs.at(-1).push(n);
    else runs.push([n]);
  });
  return runs;
}

// listing shows a test's part of one file, folded round a finding's line or else round the assertions. Without the
// file's text it shows what the report has of each assertion.
function listing(guard, file, assertions, finding) {
  const lines = guard.onSubject && sources.get(file);
  const exists = (n) => n >= 1 && n <= lines.length;
  const own = finding && finding.file === file ? finding.line : undefined;
  const row = (n, text, checks) => sourceLine(guard, n, text, checks, n === own && finding);
  const block = (rows) => rows.length > 0 && el("div code", el("div caption", file), rows);
  if (!lines || !assertions.every((a) => exists(a.line))) return block(assertions.map((a) => row(a.line, a.text, [a])));

  const around = (numbers) => numbers.flatMap((n) => span(n - margin, n + margin)).filter(exists);
  const test = file === guard.file && exists(guard.line) ? span(guard.line, lastLine(lines, guard.line)) : [];
  const checked = assertions.map((a) => a.line);
  const outside = [...checked, own].filter((n) => exists(n) && !(n >= test[0] && n <= test.at(-1)));
  const numbers = [...new Set([...test, ...around(outside)])].sort((a, b) => a - b);
  const focus = exists(own) && own !== test[0] ? [own] : checked;
  const inSight = new Set(numbers.length <= shortTest ? numbers : around([test[0] ?? own, ...focus].filter(exists)));
  const checksOn = Map.groupBy(assertions, (a) => a.line);
  const rows = (run) => run.map((n) => row(n, lines[n - 1], checksOn.get(n) ?? []));
  return block(runsOf(numbers, inSight).map((run, i, runs) => [
    i > 0 && runs[i - 1].at(-1) !== run[0] - 1 && codeLine("quiet", "⋯"),
    inSight.has(run[0]) || run.length <= margin ? rows(run) : gap(run.length, () => rows(run)),
  ]));
}

// source shows a test in all the files that it has a part in, that of the finding first.
function source(guard, finding) {
  const assertions = guard.assertions ?? [];
  const files = new Set([finding?.file, guard.file, ...assertions.map((a) => a.file)]);
  return [...files].map((file) => listing(guard, file, assertions.filter((a) => a.file === file), finding));
}

