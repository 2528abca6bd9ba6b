// A view describes a part of the page. It is drawn when it is needed, and searched without being drawn, so the search
// covers just what the page can show.

const data = JSON.parse(document.getElementById("data").textContent);

const tones = new Map(Object.entries({
  good: ["proven", "fired", "masked", "held", "approved", "guarded"],
  bad: ["error", "blind", "vacuous", "failing", "flaky", "dead", "broken", "unguarded"],
  doubt: ["warning", "inconclusive", "unproven", "never-checked", "weak"],
}).flatMap(([tone, words]) => words.map((word) => [word, tone])));

const toneOf = (word) => tones.get(word) ?? "quiet";

// printable spells out the characters that could hide or reorder text.
function printable(text) {
  return text.replaceAll("\r\n", "\n").replace(/(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu,
    (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
}

// el makes a view from "tag class class". Its children are views, strings, or lists of them. Empty ones are dropped.
const el = (spec, ...children) => ({ spec, children });

// wired adds a function that gets the element once it is drawn.
const wired = (view, wire) => ({ ...view, wire });

// lazy makes a view whose element stays empty until it is given to fill.
const lazy = (spec, content) => ({ spec, children: [], content });

const unfilled = new WeakMap();

const drawAll = (views) => [views].flat(Infinity).filter(Boolean).map(draw);

// draw makes text nodes of strings, and never markup.
function draw(view) {
  if (typeof view === "string") return printable(view);
  const [name, ...classes] = view.spec.split(" ");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const child of drawAll(view.children)) element.append(child);
  if (view.content) unfilled.set(element, view.content);
  view.wire?.(element);
  return element;
}

function fill(element) {
  for (const child of drawAll(unfilled.get(element)?.())) element.append(child);
  unfilled.delete(element);
}

// textOf returns all the text of a view, with everything in it open.
function textOf(view) {
  const texts = [];
  const visit = (part) => {
    if (typeof part === "string") texts.push(part);
    else if (Array.isArray(part)) part.forEach(visit);
    else if (part) visit(part.content?.() ?? part.children);
  };
  visit(view);
  return printable(texts.join(" "));
}

const tag = (word) => el(`span tag ${toneOf(word)}`, word);
const place = ({ file, line }) => (file && line ? `${file}:${line}` : file);
const output = (text) => text?.trim() && el("pre code", text.trimEnd());
const titled = (view, title) => wired(view, (element) => { element.title = title ?? ""; });

// fold draws its body when it is first opened, which keeps long lists light.
function fold(summary, body, open = false) {
  return wired(el("details", el("summary", summary), lazy("div body", body)), (details) => {
    details.addEventListener("toggle", () => fill(details.lastChild));
    if (open) unfold(details);
  });
}

function unfold(details) {
  details.open = true;
  fill(details.lastChild);
}

