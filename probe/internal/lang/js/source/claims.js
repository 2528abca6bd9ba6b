// What the test frameworks and the language say of their calls: which ones assert, and what each demands.

const ASSERT_MODULE = /^((node:)?assert(\/strict)?|uvu\/assert|power-assert|@std\/assert)$/;
const TOOL_MODULE = /^(vitest|bun:test|node:test|mocha|@jest\/globals|chai|expect)$/;
const CHAIN = /^(Optional)?(Call|Member)Expression$/;
const TYPE_CHECK = /^(expectTypeOf|assertType|expect(Not)?(Type|Assignable)|expectError|attest)$/;
const METHOD = /^(to[A-Z]\w*|equals?|eq|eqls?|throws?|match|property|lengthOf|above|below|instanceOf|closeTo|members)$/;
const PLUGIN_METHOD = /^(called(Once)?With(Exactly|Match)?|calledOn|callCount|rejectedWith)$/;
const NOTIFY = "notify"; // With this, chai-as-promised hands the outcome of the check before it to a callback.
const WAIT = "vi.waitUntil"; // It passes on the errors of the function that it polls.
const DEFERRED = /^(resolves|rejects|doesNotReject|eventually|fulfilled|rejected(With)?|become|poll|element)$/;

// MATCHERS has the assertions of expect, chai and node:assert by their relation. A "!" denies it, and a "~" swaps the
// operands.
const MATCHERS = Object.entries({
  "is": "toBe equal equals eq strictEqual",
  "!is": "notEqual notStrictEqual",
  "==": "toEqual toStrictEqual toMatchObject toBeCloseTo eql deepEqual deepStrictEqual",
  "!==": "notDeepEqual notDeepStrictEqual",
  ">=": "toBeGreaterThanOrEqual least gte isAtLeast",
  "!>=": "toBeLessThan below lt isBelow",
  "~>=": "toBeLessThanOrEqual most lte isAtMost",
  "!~>=": "toBeGreaterThan above gt isAbove",
  "in": "toContain toContainEqual include includes contain contains",
  "!in": "notInclude",
  "is-a": "toBeInstanceOf toBeTypeOf instanceOf",
  "true": "toBeTruthy ok isOk",
  "!true": "toBeFalsy notOk isNotOk",
  "nil": "toBeNull toBeUndefined null undefined isNull isUndefined ifError",
  "!nil": "toBeDefined exist exists isDefined isNotNull",
  "throws": "toThrow toThrowError throw throws rejects",
  "!throws": "doesNotThrow doesNotReject",
  "!": "doesNotMatch notMatch notProperty false isFalse",
});

// claimOf returns what a chain of links asserts, with operands that are the parser's nodes, or undefined.
function claimOf(links, isStatement) {
  const names = links.map((link) => link.name);
  const [last, path] = [links.at(-1), names.join(".")];
  if (TYPE_CHECK.test(names[0])) return { form: "compiles" };
  if (last.name === NOTIFY) return undefined;
  if (last.args && path === WAIT) return { form: "asserts" };
  // An assert of another library, such as fast-check's, need not take a condition and a message.
  if (last.args && /^\w+\.assert$/.test(path) && !/^(console|chai|assert)$/.test(names[0])) {
    return { form: "asserts", operands: last.args.map(unwrap) };
  }
  if (last.args && /^(\w+\.)?expect\.(assertions|hasAssertions)$|^(t|ctx|context)\.plan$/.test(path)) {
    return { form: "afterwards" };
  }
  if (last.args && /^(\w+\.)?(expect|assert|should)\.(fail|unreachable)$|^(done\.)?fail$/.test(path)) {
    return { form: "fails" };
  }
  if (path === "console.assert") return { form: "unfinished", flaw: "console.assert only logs", operands: last.args };
  const opens = (link, i) => link.args && /(^|\.)expect(\.(soft|poll|element))?$/.test(names.slice(0, i + 1).join("."));
  const start = links.findIndex(opens);
  if (start >= 0 && links.slice(0, start).some((link) => link.args)) return { form: "asserts", operands: last.args };
  if (start >= 0) return expectation(links.slice(start), isStatement);
  const called = links.find((link) => link.args);
  if (called && names.slice(0, 2).includes("assert")) {
    return demand([called.name.replace(/^(assert|strict)$/, "ok")], called.args);
  }
  const should = names.indexOf("should");
  if (should > 0 && should < names.length - 1) {
    return demand(names.slice(should + 1), [links[should].object, ...(last.args ?? [])]);
  }
  return undefined;
}

// expectation reads expect(subject).word.word(arguments). One that is no statement may be finished elsewhere.
function expectation([start, ...rest], isStatement) {
  const [last, words] = [rest.at(-1), rest.map((link) => link.name)];
  const operands = [...start.args.slice(0, 1), ...(last?.args ?? [])];
  const hasNoMatcher = words.every((word) => /^(not|resolves|rejects|to|be)$/.test(word));
  const isMethod = METHOD.test(last?.name) || PLUGIN_METHOD.test(last?.name);
  if (!hasNoMatcher && (last.args || !isMethod)) return demand([start.name, ...words], operands);
  const flaw = hasNoMatcher ? "it has no matcher" : `it never calls the matcher ${last.name}`;
  return isStatement ? { form: "unfinished", flaw, operands } : undefined;
}

// demand returns the claim of a matcher, which is the last of some words.
function demand(words, given) {
  const [key] = MATCHERS.find(([, names]) => names.split(" ").includes(words.at(-1))) ?? [""];
  const negated = key.startsWith("!") !== words.includes("not");
  const claim = { form: "asserts", negated, operands: given.map(unwrap) };
  const relation = words.includes("rejects") ? "throws" : key.replace(/^!?~?/, "");
  if (relation === "throws") return { ...claim, relation };
  const asksForSome = (relation === "nil" && negated) || (relation === "true" && !negated);
  if (words.includes("resolves") && asksForSome && given.length > 0) {
    return { ...claim, relation: "filled", negated: false };
  }
  const wanted = /^(true|nil)$/.test(relation) ? 1 : 2;
  const changesSubject = words.slice(0, -1).some((word) => DEFERRED.test(word) || METHOD.test(word));
  const isSpread = given.some((node) => node.type === "SpreadElement");
  if (!relation || changesSubject || given.length < wanted || isSpread) return claim;
  const operands = claim.operands.slice(0, wanted);
  const [a, b] = key.includes("~") ? operands.reverse() : operands;
  const isConstant = operands.every((n) => /^(Boolean|Numeric|String)Literal$/.test(n.type));
  const outcome = { "true": Boolean(a.value), "is": a.value === b?.value, "==": a.value === b?.value }[relation];
  if (isConstant && outcome === negated && words.at(-1) !== "toBeCloseTo") return { form: "fails" };
  const asksForUndefined = /undefined$/i.test(words.at(-1)) || (/^(is|==)$/.test(relation) && b.name === "undefined");
  if (asksForUndefined && !negated && a.object && keyName(a)) {
    return { ...claim, relation: "in", negated: true, operands: [a.object, keyName(a)] };
  }
  return { ...claim, operands, relation: relation === "is" && words.includes("deep") ? "==" : relation };
}

// A Vocabulary knows what the names of one file stand for.
class Vocabulary {
  declared = new Set();
  ofPackages = new Set(); // The names that come from a package which is no framework.
  usesNodeAssert = false; // Unlike chai's, it takes a text after a function that must throw for its own message.
  tools = new Map(); // For a name that comes from a framework, the words that it has there.

  learn(node) {
    for (const bound of [node.id, node.param, node.local, ...(node.params ?? [])]) {
      for (const name of boundNames(bound)) this.declared.add(name);
    }
    for (const { from, bindings } of importsIn(node)) {
      const isTool = ASSERT_MODULE.test(from) || TOOL_MODULE.test(from);
      if (!isTool && !/^([./#]|node:)/.test(from)) for (const { local } of bindings) this.ofPackages.add(local);
      if (!isTool) continue;
      this.usesNodeAssert ||= ASSERT_MODULE.test(from);
      for (const { local, name } of bindings) {
        const words = /^(\*|default|strict)$/.test(name) ? [] : [name];
        this.tools.set(local, ASSERT_MODULE.test(from) ? ["assert", ...words] : from === "expect" ? [from] : words);
      }
    }
    const [root, ...rest] = node.type === "VariableDeclarator" && node.init ? memberPath(node.init).split(".") : [];
    if (!this.tools.has(root)) return;
    const words = [...this.tools.get(root), ...rest];
    if (node.id.name) this.tools.set(node.id.name, words);
    for (const entry of node.id.properties ?? []) this.tools.set(entry.value?.name, [...words, keyName(entry)]);
  }

  // links flattens a.b(x).c into [{name: a}, {name: b, args: [x]}, {name: c}], with a framework's own names.
  links(outer) {
    const node = unwrap(outer);
    if (!CHAIN.test(node.type)) return (this.tools.get(node.name) ?? [node.name ?? ""]).map((name) => ({ name }));
    if (node.object) return [...this.links(node.object), { name: keyName(node), object: node.object }];
    const links = this.links(node.callee);
    if (links.length === 0 || links.at(-1).args) links.push({ name: "" });
    links.at(-1).args = node.arguments;
    return links;
  }

  isBuiltin(name) {
    return this.tools.has(name) || (!this.declared.has(name) && BUILTIN.some((names) => names.test(name)));
  }
}

const BUILTIN = [
  /^(this|arguments|NaN|Infinity|Object|Array|String|Number|Boolean|Symbol|BigInt|Math|JSON|Map|Set|Promise|RegExp)$/,
  /^(\w*Error|console|(set|clear)(Timeout|Immediate)|expect|assert|vi|jest|[xf]?(test|it|describe)|suite)$/,
  /^x?(context|specify)$/,
  HOOK,
];

// The facts that a call has by the path of what it calls.
const CALL_FACTS = Object.entries({
  "prints": /^console\.(?!assert)\w+$/,
  "useless": /^[A-Z]\w*Error$|^Error$/,
  "hook": HOOK,
  "asks-type": /^Array\.isArray$/,
  "focused": /^f(it|describe)\b|\.only\b/,
  "skips": /^x(it|test|describe|context|specify)\b|\.(skip|todo|skipIf|runIf)\b/,
  "locates": /\.((lastI|i)ndexOf|find(Last)?Index|search)$/,
  "for-all": /\.every$/,
  "selects": /\.(filter|querySelectorAll)$/,
  "waits": /Timers?\w*$|\.(tick|runAllTicks)$/,
  "makes": /^(vi|jest|mock)\.fn$/,
  "never-nil": /^(vi|jest|mock)\.fn$/,
});
const PURE_MEMBER = /^(JSON|Number|expect|Math(?!\.random))\.\w+$|^Array\.isArray$|^Object\.(keys|values|entries)$/;
const STARTS_LATER = /^(then|catch|finally|forEach|setTimeout|setImmediate)$/;
const HOISTED = /^(vi|jest)\.(mock|hoisted)$/; // The runner moves these above the imports.

// waitsForSignal reports a new promise that is no mere pause.
function waitsForSignal({ callee, arguments: [executor] }) {
  if (callee.name !== "Promise" || !executor?.params?.length) return false;
  return !holds(executor, (n) => /^set[TI]/.test(n.callee?.name) && n.arguments[0]?.name === executor.params[0].name);
}

// importsIn is importsOf for each part of a statement, as in: const a = require("a"), b = require("b").
function importsIn(node) {
  const parts = node.declarations?.map((part) => ({ type: node.type, declarations: [part] })) ?? [node];
  return parts.map((part) => importsOf(part) && { ...importsOf(part), part: part.declarations?.[0] }).filter(Boolean);
}
