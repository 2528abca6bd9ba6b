// Turns the parser's tree into the nodes of package model. outline.go explains the facts that only JavaScript has.

const main = eachSource((ast, source) => new Outline(ast, source).convert(ast.program));

const as = (role, node) => node && Object.assign(node, { role });
const marked = (node, ...facts) => Object.assign(node, { facts: [...node.facts, ...facts.filter(Boolean)] });
const word = (text) => ({ text, facts: [] }); // A node that only keeps different code from looking alike.
const outerOf = (node) => (WRAPPERS.has(node.up?.type) ? outerOf(node.up) : node);
const isStatement = (node) => outerOf(node).up.type === "ExpressionStatement";

// around returns the closest node above one that passes a test.
function around(node, test) {
  return node.up && (test(node.up) ? node.up : around(node.up, test));
}

// An Outline has one method for each type of node that has a kind in the model.
class Outline {
  constructor(ast, { text, runner, passingOn, declarers }) {
    const roles = testWords(ast.program, declarers);
    Object.assign(this, { runner, bytes: byteOffsets(text), names: new Vocabulary(), roles });
    this.unread = findTests(ast, text, roles).filter((test) => !test.fn || test.titles.at(-1) === ANY_TITLE);
    this.origins = new Origins(ast.program, passingOn);
    this.topLevel = new Set(ast.program.body.flatMap(boundNames));
    walk(ast.program, (node, parent) => {
      Object.defineProperty(node, "up", { value: parent, configurable: true });
      this.names.learn(node);
    });
    this.restatements = new Map(); // For an assertion that only repeats a query, that query.
    walk(ast.program, (node) => {
      const query = CHAIN.test(node.type) && this.origins.restated(node, this.names.links(node));
      if (query) this.restatements.set(node, query);
    });
  }

  make(node, kind, text, kids = [], ...facts) {
    const [start, end] = [this.bytes(node.start), this.bytes(node.end)];
    const made = { kind, text, start, end, line: node.loc.start.line, endLine: node.loc.end.line };
    return marked({ ...made, kids: kids.flat().filter(Boolean), facts: [] }, ...facts);
  }

  convert(outer) {
    const node = unwrap(outer);
    if (!node || isTypeOnly(node) || node.type === "EmptyStatement") return undefined;
    if (isFunction(node)) return this.function(node);
    const method = this[node.type.replace(/^Optional|^JSX(?=Member)/, "")] ?? this.other;
    return method.call(this, node);
  }

  values(nodes) {
    return nodes.map((node) => as("value", this.convert(node) ?? word("hole")));
  }

  other(node, kind = "") {
    const types = [...TYPE_KEYS].flatMap((key) => node[key] ?? []);
    const kids = children(node).filter((child) => !types.includes(child) && child.type !== "JSXClosingElement");
    const own = [node.operator, node.prefix, node.delegate, node.name, node.value].filter((v) => typeof v !== "object");
    return this.make(node, kind, [node.type, ...own].join(" ").trim(), kids.flatMap((kid) => this.convert(kid)));
  }

  // Statements.

  block(node, statements, ...facts) {
    const declares = statements.some((s) => /Declaration$/.test(s.type) && s.kind !== "var");
    const kids = statements.flatMap((statement) => this.convert(statement));
    return this.make(node, "block", "", [...kids, ...(node.directives ?? []).map((d) => word(d.value.value))],
      declares && "scope", ...facts);
  }

  arm(role, node) {
    return node && as(role, node.type === "BlockStatement" ? this.convert(node) : this.block(node, [node]));
  }

  Program = (node) => this.block(node, node.body, "scope");
  BlockStatement = (node) => this.block(node, node.body);
  ReturnStatement = (node) => this.make(node, "return", "", [this.convert(node.argument)]);
  BreakStatement = (node) => this.make(node, "jump", `${node.type} ${node.label?.name}`);
  ContinueStatement = this.BreakStatement;
  LabeledStatement = (node) => this.make(node, "", node.label.name, [this.convert(node.body)]);
  SwitchCase = (node) => this.make(node, "if", "case", [
    this.convert(node.test), as("body", this.block(node, node.consequent))]);
  IfStatement = (node) => this.make(node, "if", "", [
    as("condition", this.convert(node.test)), this.arm("body", node.consequent), this.arm("else", node.alternate)]);
  TryStatement = (node) => this.make(node, "try", "", [
    this.arm("body", node.block), this.convert(node.handler), this.convert(node.finalizer)]);
  CatchClause = (node) => this.make(node, "catch", "", [
    node.param && this.target(node.param, "declares"), this.arm("body", node.body)], "scope");
  ForStatement = (node) => this.make(node, "loop", node.type, [this.convert(node.init),
    as("condition", this.convert(node.test)), this.convert(node.update), this.arm("body", node.body)], "scope");
  WhileStatement = this.ForStatement;
  DoWhileStatement = this.ForStatement;
  ForOfStatement = (node) => this.make(node, "loop", node.type + node.await, [
    this.target(node.left.declarations?.[0].id ?? node.left, node.left.declarations && "declares"),
    this.values([node.right]), this.arm("body", node.body)], "scope", node.await && "waits");
  ForInStatement = this.ForOfStatement;

  // A handler that only passes on what it caught decides nothing.
  ThrowStatement(node) {
    const passesOn = node.argument.name && node.up.up?.param?.name === node.argument.name;
    return this.make(node, passesOn ? "" : "raise", "throw", [this.convert(node.argument)]);
  }

  ExpressionStatement(node) {
    const exported = node.up.type === "Program" && exportsOf(node).length > 0;
    if (exported) return this.commonExports(node, unwrap(node.expression.right));
    const made = marked(this.convert(node.expression), "expression");
    if (/^[=!]==?$/.test(node.expression.operator)) made.claim = { form: "unfinished", flaw: "it only compares" };
    const expectsError = node.leadingComments?.some((comment) => comment.value.includes("@ts-expect-error"));
    if (expectsError) made.claim ??= { form: "compiles" };
    return made;
  }

  // Declarations, imports and exports.

  // target flattens a pattern into a list of what it assigns to.
  target(pattern, ...facts) {
    const parts = (outer) => {
      const node = unwrap(outer);
      if (!node) return [word("hole")];
      if (node.type === "Identifier") return [this.make(node, "name", node.name, [], ...facts)];
      if (node.right) return [...parts(node.left), this.make(node, "", "=", this.values([node.right]))];
      if (node.type === "ObjectProperty") return [this.make(node.key, "pair", keyName(node)), ...parts(node.value)];
      const inner = node.properties ?? node.elements ?? node.argument ?? node.parameter;
      return inner ? [word(node.type), ...[inner].flat().flatMap(parts)] : [this.convert(node)];
    };
    const all = parts(pattern);
    return as("target", all.length === 1 ? all[0] : this.make(pattern, "list", pattern.left?.name ?? "", all));
  }

  imported(node, module, local, member, ...facts) {
    const builtin = (ASSERT_MODULE.test(module) || TOOL_MODULE.test(module)) && "builtin";
    const made = this.make(node, "import", local, [], local && "declares", builtin, ...facts);
    return { ...made, module, member: member === "*" ? "" : member };
  }

  ImportDeclaration(node) {
    return importsIn(node).flatMap(({ from, bindings }) => bindings.length === 0
      ? this.imported(node, from, "", "")
      : bindings.filter((b) => !b.typeOnly).map((b) => this.imported(node, from, b.local, b.name)));
  }

  VariableDeclaration(node) {
    const parts = node.declarations.filter((part) => !importsIn(node).some((imports) => imports.part === part));
    const values = parts.some((part) => part.init) ? this.values(parts.map((part) => part.init)) : [];
    const targets = parts.map((part) => this.target(part.id, "declares"));
    const made = this.make(node, "assign", "=", [targets, values], "declaration");
    return [...this.ImportDeclaration(node), ...(parts.length > 0 ? [made] : [])];
  }

  // bound declares a name that the source does not spell as a variable.
  bound(node, name, value, ...facts) {
    const target = this.make({ ...node, end: node.start }, "name", name, [], "declares", ...facts);
    return this.make(node, "assign", "=", [as("target", target), as("value", value)], "declaration");
  }

  // export gives a value a name for other files. It may have that name here already.
  export(node, name, value) {
    if (unwrap(value)?.name === name) return this.make(node, "", name, [], "exported");
    if (this.topLevel.has(name) || name === "*") return this.make(node, "", name, [this.convert(value)], "exported");
    return this.bound(node, name, this.convert(value), "exported");
  }

  commonExports(node, value) {
    const [name] = exportsOf(node);
    if (value.type !== "ObjectExpression" || !memberPath(node.expression.left).endsWith("exports")) {
      return this.export(node, name, value);
    }
    return value.properties.map((entry) => this.export(node, keyName(entry) || "*", entry.value ?? entry));
  }

  ExportAllDeclaration = (node) => this.imported(node, node.source.value, "*", "", "exported");
  TSEnumDeclaration = (node) => this.bound(node, node.id.name, this.other(node));

  ExportDefaultDeclaration(node) {
    const { declaration: value } = node;
    if (isTypeOnly(value)) return undefined;
    return [value.id && this.convert(value), this.export(node, "default", value.id ?? value)];
  }

  ExportNamedDeclaration(node) {
    const declared = [this.convert(node.declaration) ?? []].flat();
    for (const made of declared) made.start = this.bytes(node.start);
    const markers = boundNames(node).map((name) => this.make(node, "", name, [], "exported"));
    return [...declared, ...markers, ...node.specifiers.filter((s) => !isTypeOnly(s)).map(({ local, exported }) => {
      const name = exported.name ?? exported.value;
      if (!node.source) return this.export(node, name, local);
      return this.imported(node, node.source.value, name, local?.name ?? "", "exported");
    })];
  }

  ClassDeclaration(node) {
    const members = node.body.body.filter((member) => !isTypeOnly(member)).map((member) => {
      const made = /Property$/.test(member.type) && this.bound(member, keyName(member), this.convert(member.value));
      const heads = [member.computed && member.key, ...(member.decorators ?? [])].map((n) => this.convert(n));
      return [as("body", made || this.convert(member)), member.static && word("static"), ...heads];
    });
    const heads = [as("value", this.convert(node.superClass)), ...(node.decorators ?? []).map((n) => this.convert(n))];
    const declares = node.type === "ClassDeclaration" && node.id;
    return this.make(node, "class", node.id?.name ?? "", [heads, ...members], "scope", declares && "declares");
  }
  ClassExpression = this.ClassDeclaration;

  function(node) {
    const holder = outerOf(node).up;
    const isMethod = /^Class/.test(node.type);
    const declares = isMethod || (node.type === "FunctionDeclaration" && node.id);
    const name = keyName(node) || node.id?.name || holder.id?.name || keyName(holder.left ?? holder);
    const self = isMethod && as("target", this.make({ ...node, end: node.start }, "name", "this", [], "declares"));
    const later = node.async && (declares || holder.type === "VariableDeclarator");
    const kids = [self, this.parameters(node), this.body(node, "return"),
      word([node.async, node.generator, node.kind] + "")];
    return this.make(node, "function", name.replaceAll(".", " "), kids,
      "scope", "truthy", declares && "declares", (later || this.isDropped(node)) && "later");
  }

  // parameters knows that a runner hands a test its fixtures, or a function to call when it is done.
  parameters(fn) {
    const { role, words } = declaration(outerOf(fn).up, this.roles) ?? {};
    const isTest = role === "test" && !hasRows(words);
    return fn.params.map((param, i) => {
      const made = this.target(param, "declares", isTest && param.type === "ObjectPattern" && "injected");
      const isDone = isTest && param.name && i === { jest: 0, bun: 0, mocha: 0, node: 1 }[this.runner];
      return isDone ? { ...made, claim: { form: "survives" } } : made;
    });
  }

  // body makes a block of an arrow function's expression too.
  body(fn, kind) {
    const claim = this.ofRunner(fn);
    if (fn.body.type === "BlockStatement") return { ...this.arm("body", fn.body), claim: claim ?? this.typeCheck(fn) };
    const value = this.convert(fn.body);
    const statement = marked(kind ? this.make(fn.body, kind, "", [value]) : value, "expression");
    return { ...as("body", this.make(fn.body, "block", "", [statement], "expression")), claim };
  }

  // ofRunner returns the claim of a test that can go red though none of its checks does: one that is expected to fail,
  // or a property that gives an answer.
  ofRunner(fn) {
    const { role, words } = declaration(outerOf(fn).up, this.roles) ?? {};
    if (role !== "test") return undefined;
    const returns = (n) => n.type === "ReturnStatement" && n.argument && around(n, isFunction) === fn;
    const answers = words.includes("prop") && (fn.body.type !== "BlockStatement" || holds(fn, returns));
    return answers || words.includes("fails") || words.includes("failing") ? { form: "escapes" } : undefined;
  }

  // typeCheck returns the claim of a test that asserts nothing and spells out types.
  typeCheck(fn) {
    if (declaration(outerOf(fn).up, this.roles)?.role !== "test") return undefined;
    const spellsType = (n) => /^TS(TypeAlias|Satisfies)/.test(n.type) || (n.init && n.id?.typeAnnotation);
    const asserts = (n) => n.callee && claimOf(this.names.links(n), true);
    return holds(fn, spellsType) && !holds(fn, asserts) ? { form: "compiles" } : undefined;
  }

  // isDropped reports a callback that a test itself hands to a timer or a promise.
  isDropped(fn) {
    const { callee } = outerOf(fn).up;
    const starts = callee && STARTS_LATER.test(callee.name ?? keyName(callee));
    return starts && declaration(around(fn, isFunction)?.up, this.roles);
  }

  // Expressions.

  Identifier(node) {
    if (node.name === "undefined") return this.make(node, "literal", node.name, [], "nil");
    const isBare = node.type !== "Identifier" || node.up.operator === "typeof" && !this.names.declared.has(node.name);
    const name = node.name ?? "this";
    return this.make(node, "name", name, [], this.names.isBuiltin(name) && "builtin", isBare && "fixed");
  }
  ThisExpression = this.Identifier;
  Super = (node) => this.make(node, "name", "super", [], "builtin");
  JSXIdentifier = (node) => (/^[A-Z]/.test(node.name) || node.up.object ? this.Identifier(node) : word(node.name));
  JSXText = (node) => /\S|^ +$/.test(node.value) &&
    this.make(node, "literal", node.value.replace(/\s+/g, " "), [], "text");

  StringLiteral = (node) => this.make(node, "literal", node.value, [], "text", node.value && "truthy");
  NumericLiteral = (node) => this.make(node, "literal", `${node.value}`, [], "number", node.value && "truthy");
  BooleanLiteral = (node) => this.make(node, "literal", `${node.value}`, [], "boolean");
  NullLiteral = (node) => this.make(node, "literal", "null", [], "nil");
  RegExpLiteral = (node) => this.make(node, "literal", node.pattern, [word(node.flags)], "pattern", "truthy");
  TemplateElement = (node) => this.make(node, "literal", node.value.cooked ?? node.value.raw, [], "text");
  TemplateLiteral = (node) => (node.expressions.length > 0 ? this.other(node)
    : this.make(node, "literal", node.quasis[0].value.cooked ?? "", [], "text"));
  AwaitExpression = (node) => this.make(node, "await", "", [this.convert(node.argument)]);
  SpreadElement = (node) => this.make(node, "", "...", [this.convert(node.argument)]);
  UpdateExpression = (node) => this.make(node, "assign", node.operator + node.prefix, [this.target(node.argument)]);
  AssignmentExpression = (node) => this.make(node, "assign", node.operator, [
    this.target(node.left), this.values([node.right])]);
  ObjectExpression = (node) => this.make(node, "list", "{}", this.values(node.properties).map((entry) =>
    entry.kind === "function" ? { ...entry, kind: "pair", facts: [], kids: [entry] } : entry), "truthy");

  ArrayExpression(node) {
    const { callee } = outerOf(node).up;
    const rows = callee && this.roles.has(calleeChain(callee)?.[0]) && hasRows([keyName(callee)]);
    return this.make(node, "list", "[]", this.values(node.elements), "truthy", rows && "rows");
  }

  ObjectProperty(node) {
    const key = node.computed && as("target", this.make(node.key, "", "[]", [this.convert(node.key)]));
    const [value] = this.values([node.value]);
    return this.make(node, "pair", keyName(node), [key, marked(value, node.shorthand && "shorthand")]);
  }

  UnaryExpression(node) {
    const { operator, argument } = node;
    if (operator === "-" && argument.type === "NumericLiteral") {
      return this.make(node, "literal", `-${argument.value}`, [], "number");
    }
    const operand = operator === "delete" ? this.target(argument) : this.convert(argument);
    return this.make(node, "operator", operator, [operand], ...(operator === "typeof" ? ["asks-type", "truthy"] : []));
  }

  BinaryExpression(node) {
    const operator = /^[=!]==$/.test(node.operator) ? "is" : node.operator;
    const made = this.make(node, "operator", operator, [this.convert(node.left), this.convert(node.right)]);
    marked(made, operator === "instanceof" && "asks-type");
    return node.operator === "!==" ? this.make(node, "operator", "!", [made]) : made;
  }
  LogicalExpression = this.BinaryExpression;

  MemberExpression(node) {
    const name = keyName(node) || (node.computed ? "" : node.property.name);
    const kids = [this.convert(node.object), !name && this.convert(node.property), node.optional && word("?.")];
    const isPure = kids[0].facts.includes("builtin") && PURE_MEMBER.test(memberPath(node));
    const made = this.make(node, "member", name, kids,
      isPure && "builtin", /^(length|size)$/.test(name) && "not-negative");
    return this.claimed(node, made);
  }

  CallExpression(node) {
    if (requiredModule(node)) return this.imported(node, requiredModule(node), "", "");
    const path = this.names.links(node).map((link) => link.name).join(".");
    const [first] = node.arguments.map(unwrap);
    if (path.endsWith(".forEach") && node.callee.object && isFunction(first) && !first.async) {
      const kids = [this.parameters(first), this.values([node.callee.object]), this.body(first)];
      return this.make(node, "loop", "forEach", kids, "scope", "callback");
    }
    const kids = [as("callee", this.convert(node.callee)), this.values(node.arguments)];
    const context = this.handedContext(node);
    if (context >= 0) kids[1][context].claim = { form: "escapes" };
    const isRaise = /^(done|reject)$/.test(path) && first?.type === "NewExpression" && !this.isStandIns(node, path);
    if (isRaise) return this.make(node, "raise", "", kids);
    const facts = CALL_FACTS.filter(([, paths]) => paths.test(path)).map(([fact]) => fact);
    const isMochas = this.runner === "mocha" && !this.names.declared.has(path);
    if (isMochas && /^(setup|teardown)$/.test(path)) facts.push("hook");
    if (this.origins.polls(node) || /^vi\.wait(For|Until)$/.test(path)) facts.push("polls", "truthy", "never-nil");
    const made = this.make(node, "call", node.optional ? "?." : "", kids, ...facts, HOISTED.test(path) && "hoisted");
    if (!declaration(node, this.roles)) return this.claimed(node, made);
    const claim = this.unread.some((test) => test.call === node) ? { form: "escapes" } : undefined;
    return { ...marked(made, "test"), text: typeof first.value === "string" ? first.value : "", claim };
  }

  NewExpression(node) {
    const kids = [as("callee", this.convert(node.callee)), this.values(node.arguments)];
    const made = this.make(node, "call", "new", kids, "makes", "truthy", /Error$/.test(node.callee.name) && "useless");
    return waitsForSignal(node) ? { ...made, claim: { form: "survives" } } : made;
  }

  // handedContext returns which argument gives node's own object for a test to a package, which can then fail the test.
  handedContext(call) {
    if (this.runner !== "node" || !this.names.ofPackages.has(calleeChain(call.callee)?.[0])) return -1;
    const test = around(call, (outer) => isFunction(outer) && declaration(outerOf(outer).up, this.roles));
    return call.arguments.findIndex(({ name }) => name && name === test?.params[0]?.name);
  }

  // isStandIns reports a name that a function which a test keeps takes after its data. The guarded code gave that
  // callback, so an error for it is an input. A function that is handed over at once may be a subtest.
  isStandIns(node, name) {
    const owner = around(node, (outer) => isFunction(outer) && outer.params.some((param) => param.name === name));
    const isTest = (outer) => declaration(outer, this.roles)?.role === "test";
    if (!owner || name !== "done" || owner.params[0].name === name || outerOf(owner).up.callee) return false;
    return Boolean(around(owner, isTest));
  }

  // followsCall reports a statement behind another that only calls something, and that may be the one to throw.
  followsCall(node) {
    const statement = around(node, (outer) => outer.type === "ExpressionStatement");
    const siblings = isStatement(node) && Array.isArray(statement?.up.body) ? statement.up.body : [];
    return siblings.slice(0, siblings.indexOf(statement)).some(({ expression }) => {
      const call = expression?.type === "AwaitExpression" ? expression.argument : expression;
      return call?.callee && !claimOf(this.names.links(call), true);
    });
  }

  // claimed adds what a chain asserts. One that is expected to throw, as in a test of a matcher, asserts nothing.
  claimed(node, made) {
    const { up } = outerOf(node);
    const links = this.names.links(node);
    const continues = CHAIN.test(up.type) && unwrap(up.object ?? up.callee) === node && keyName(up) !== NOTIFY;
    let claim = continues || up.left === node ? undefined : claimOf(links, isStatement(node));
    if (made.kind === "call" && QUERY.test(links.at(-1).name)) {
      // A query whose element is used may only be the way to a button.
      const whole = up.type === "AwaitExpression" ? up : node;
      marked(made, !claim && !this.origins.called(node) && "guessed");
      const stands = isStatement(whole) || outerOf(whole).up.body || [...this.restatements.values()].includes(node);
      claim ??= { form: stands ? "asserts" : "tentative" };
    }
    marked(made, links.map((link) => link.name).join(".") === WAIT && "passes-on");
    if (claim && this.restatements.has(node)) claim = { form: "tentative" };
    if (this.origins.called(node) === REMOVAL) claim ??= { form: "asserts" };
    if (claim && isStatement(node) && this.origins.onlyPrepares(node, links)) {
      const flaw = "it is never awaited, so its request is never sent";
      const isSent = isSentElsewhere(node, links, (chain) => this.names.links(chain));
      claim = isSent ? { form: "tentative" } : { ...claim, form: "unfinished", flaw };
    }
    if (claim) claim.flaw ??= this.origins.needless(node, links);
    if (claim && this.origins.onlyAnswers(node, links)) {
      claim = { ...claim, form: "unfinished", flaw: "supertest ignores what its function answers, unless that throws" };
    }
    marked(made, (node.type.startsWith("JSX") || (continues && node.type.startsWith("Optional"))) && "fixed");
    const expectsThrow = (outer) => outer.callee && claimOf(this.names.links(outer))?.relation === "throws";
    if (!claim || (around(node, expectsThrow) && !this.followsCall(node))) return made;
    if (claim.relation === "throws" && links[0].name === "assert" && this.names.usesNodeAssert) {
      claim.operands = claim.operands.filter((operand, i) => i === 0 || operand.type !== "StringLiteral");
    }
    const operands = claim.operands?.map((operand) => operand.type
      ? this.make(unwrap(operand), "", "")
      : { kind: "literal", text: operand, facts: ["text"] });
    const isLater = /^(jest|mocha|node)$/.test(this.runner) && links.some((link) => DEFERRED.test(link.name));
    return { ...marked(made, isLater && "later"), claim: { ...claim, operands } };
  }
}
