// Finds the places of a file where a defect can go, and writes the version of the file that holds a switch at each.

const INERT_KEYS = new Set([...LAYOUT_KEYS, ...TYPE_KEYS, "decorators", "predicate", "directives"]);
const RUNS_IN_TYPESCRIPT =
  /^TS((As|Satisfies|NonNull|Instantiation)Expression|TypeAssertion|Module\w+|ParameterProperty|ExportAssignment)$/;
const NEVER_RUNS = /^(Import|ExportAll|Declare|Interface|Enum|TypeAlias|OpaqueType|TS)/;
const READS_DECORATORS = /^@(angular|stencil)\//; // Their compilers need each decorator as it is written.
const LITERAL = /^(String|Numeric|Boolean|BigInt|RegExp)Literal$/;
const PRIMARY = /Literal$|^(Identifier|ThisExpression|(Call|Member|Array)Expression)$/;
const PLAIN_TEXT = /^((?:\s*\n\s*)?)([^\s&](?:[^\n\r&]*[^\s&])?)(?:\s*\n\s*)?$/;
const STRICT_OPERATORS = new Set("+ - * / % < <= > >= == != === !== << >> >>>".split(" "));
const VALUE_PLACES = new Set(["VariableDeclarator.init", "AssignmentExpression.right", "AssignmentPattern.right",
  "ObjectProperty.value", "ClassProperty.value", "ClassPrivateProperty.value", "CallExpression.arguments",
  "OptionalCallExpression.arguments", "NewExpression.arguments", "ArrayExpression.elements",
  "TemplateLiteral.expressions", "JSXExpressionContainer.expression", "YieldExpression.argument",
  "ExportDefaultDeclaration.declaration", "ForOfStatement.right", "ThrowStatement.argument",
  "SwitchStatement.discriminant"]);

class Sites {
  constructor(program, source, first) {
    Object.assign(this, { text: source.text, first, sites: [], uses: Object.create(null),
      splice: new Splice(source.text) });
    this.bytes = byteOffsets(source.text);
    const imports = program.body.filter((node) => READS_DECORATORS.test(node.source?.value));
    this.compiled = new Set(imports.flatMap((node) => node.specifiers ?? []).map(({ local }) => local?.name));
    this.splice.prepend(program, `__gp.load(${JSON.stringify(source.path)});`);
    this.descend(program, "");
    this.switched = `${this.splice}\n;__gp.loaded();\n`;
  }

  source(node) {
    return this.text.slice(node.start, node.end);
  }

  add(form, node, scope, more) {
    const [from, to] = [this.bytes(more?.start ?? node.start), this.bytes(more?.end ?? node.end)];
    return this.first + this.sites.push({ form, from, to, line: node.loc.start.line, scope, ...more }) - 1;
  }

  descend(node, scope) {
    for (const key of Object.keys(node)) {
      if (INERT_KEYS.has(key) || (key === "key" && !node.computed)) continue;
      for (const child of [node[key]].flat()) {
        if (typeof child?.type === "string") this.visit(child, node, key, scope);
      }
    }
  }

  visit(node, parent, key, outer) {
    if (node.declare || (NEVER_RUNS.test(node.type) && !RUNS_IN_TYPESCRIPT.test(node.type)) || key === "source") return;
    if (readByTools(node, parent, key)) return;
    const scope = this.scopeOf(node, parent, outer);
    if (/^(JSX)?Identifier$/.test(node.type)) (this.uses[scope] ??= new Set()).add(node.name);
    if (key === "body" && /^(For|While|DoWhile)/.test(parent.type)) {
      this.splice.wrap(node.start, node.end, "{__gp.at(0);", "}");
    }
    if (isFunction(node)) this.entry(node, scope);
    else if (node.type.endsWith("Statement")) this.statement(node, scope);
    else if (!this.markup(node, parent, key, scope)) this.expression(node, parent, key, scope);
    for (const decorator of node.decorators ?? []) this.decorator(decorator, scope);
    if (node.type === "ObjectPattern") node.properties.forEach((p) => (p.inPattern = true));
    if (exportsObject(node)) node.right.properties.forEach((p) => (p.exported = true));
    this.descend(node, scope);
  }

  // scopeOf names the top-level declaration, or the member of a top-level class, that holds a node.
  scopeOf(node, parent, outer) {
    if (parent.type === "ClassBody" && !outer.includes(".")) return `${outer}.${keyName(node) || "static"}`;
    if (outer) return outer;
    if (node.type === "VariableDeclarator") return boundNames(node.id)[0] ?? "";
    if (node.type === "AssignmentExpression" && !exportsObject(node)) {
      return node.left.property?.name ?? node.left.name ?? "";
    }
    if (parent.type === "ExportDefaultDeclaration") return node.id?.name ?? "default";
    if (node.exported === true) return keyName(node);
    return /^(Function|Class)Declaration$/.test(node.type) ? (node.id?.name ?? "") : "";
  }

  entry(fn, scope) {
    if (fn.body.type !== "BlockStatement") return;
    const at = Splice.opening(fn.body);
    const place = { start: at, end: at, before: fn.body.directives?.length ? "; " : " " };
    const n = this.add("entry", fn.body, scope, place);
    let code = `if(__gp.at(${n}))return __gp.v(${n});`;
    for (const param of fn.params) {
      const name = (param.left ?? param).name;
      if (!name || name === "this") continue;
      code += `__gp.p(${this.add("parameter", fn.body, scope, { ...place, code: name, simple: true })},${name});`;
    }
    this.splice.prepend(fn.body, code);
  }

  statement(node, scope) {
    const acts = node.type === "ExpressionStatement" && node.expression.callee?.type !== "Super" &&
      !this.exports(node.expression);
    if (!acts && !/^(Throw|Break|Continue)/.test(node.type) &&
      !(node.type === "ReturnStatement" && !node.argument)) return;
    const n = this.add(node.type === "ThrowStatement" ? "throw" : "statement", node, scope);
    this.splice.wrap(node.start, node.end, `{if(!__gp.at(${n}))`, "}");
  }

  decorator(node, scope) {
    const { expression } = node;
    if (this.compiled.has(memberPath(expression.callee ?? expression).split(".")[0])) return;
    const n = this.add("decorator", node, scope);
    this.splice.wrap(node.start + 1, node.end, `(__gp.v(${n},__gp.at(${n})?0:(`, ")))");
  }

  exports(node) {
    return /^(module\.exports|exports\b|Object\.defineProperty\(\s*exports)/.test(this.source(node));
  }

  // markup handles the parts of JSX that are no expressions, and reports whether the node was one.
  markup(node, parent, key, scope) {
    const braces = { before: "{", after: "}" };
    if (key === "children" && node.type === "JSXElement") {
      const n = this.add("element", node, scope, braces);
      this.splice.wrap(node.start, node.end, `{__gp.at(${n})?null:`, "}");
    } else if (node.type === "JSXText") {
      const [, lead, words] = PLAIN_TEXT.exec(this.source(node)) ?? [];
      if (words) this.quoted(node, scope, node.start + lead.length, words.length, words);
    } else if (parent.type === "JSXAttribute" && node.type === "StringLiteral") {
      if (!/[&\n\r]/.test(this.source(node))) this.quoted(node, scope, node.start, node.end - node.start, node.value);
    } else {
      return key === "children" || parent.type === "JSXAttribute";
    }
    return true;
  }

  quoted(node, scope, start, length, value) {
    const code = JSON.stringify(value);
    const n = this.add("constant", node, scope, { start, end: start + length, code,
      simple: true, literal: "StringLiteral", before: "{", after: "}" });
    this.splice.insert(start, `{__gp.v(${n},__gp.at(${n})?0:${code})}`, length);
  }

  expression(node, parent, key, scope) {
    const form = formOf(node, parent, key);
    if (form) {
      const tight = form !== "condition" && form !== "return" && !VALUE_PLACES.has(`${parent.type}.${key}`);
      const before = parent.shorthand ? `${this.source(parent.key)}: ` : "";
      const n = this.add(form, node, scope, { before, tight, body: key === "body",
        declared: parent.type === "VariableDeclarator" && parent.id.name === scope && Boolean(unwrap(node).callee),
        simple: PRIMARY.test(node.type), literal: node.type });
      this.splice.wrap(node.start, node.end, ` ${before}__gp.v(${n},__gp.at(${n})?0:(`, "))");
    }
    const inner = key === "callee" || parent.type === "ExpressionStatement" ? undefined : wrapped(node);
    const line = inner && oneLine(this.source(inner));
    if (line) {
      const code = inner.extra?.parenthesized ? `(${line})` : line;
      const n = this.add("wrapper", node, scope, { code, simple: true });
      this.splice.wrap(node.start, node.end, ` __gp.id(__gp.at(${n})?(${code}):`, ")");
    }
    if (node.type === "BinaryExpression" && STRICT_OPERATORS.has(node.operator)) this.binary(node, scope);
  }

  binary(node, scope) {
    const gap = /^(?:[\s)]|\/\*[^]*?\*\/|\/\/.*)*/.exec(this.text.slice(node.left.end, node.right.start))[0];
    const start = node.left.end + gap.length;
    const n = this.add("operator", node, scope, { start, end: start + node.operator.length, code: node.operator });
    this.splice.wrap(node.start, node.end, ` __gp.b(${n},`, ")");
    this.splice.insert(start, `,"${node.operator}",`, node.operator.length);
  }
}

// readByTools reports whether a bundler or a loader needs the node just as it is written.
function readByTools(node, parent, key) {
  if (parent.type === "ExportNamedDeclaration" && key !== "declaration") return true;
  if (key !== "arguments") return false;
  let root = parent.callee;
  while (root.type === "MemberExpression") root = root.object;
  return root.type === "Import" || root.type === "MetaProperty" || root.name === "require" ||
    (parent.callee.property?.name === "defineProperty" && parent.arguments[0].name === "exports" &&
      node !== parent.arguments[2]);
}

function exportsObject(node) {
  return node.type === "AssignmentExpression" && node.right.type === "ObjectExpression" &&
    node.left.object?.name === "module" && node.left.property.name === "exports";
}

// formOf says which defects suit an expression in its place. Functions and classes stay bare, since they take their
// names from their places.
function formOf(node, parent, key) {
  const place = `${parent.type}.${key}`;
  if (/Pattern$|^(Spread|Rest)Element$|^JSXEmpty|Declaration$/.test(node.type) || parent.inPattern) return "";
  if (place === "ReturnStatement.argument" || place === "ArrowFunctionExpression.body") {
    return node.type === "BlockStatement" ? "" : "return";
  }
  if (key === "test" && parent.type !== "SwitchCase") return "condition";
  if (parent.type === "LogicalExpression" && key === "left" && parent.operator !== "??") return "condition";
  if (LITERAL.test(node.type)) return key === "id" ? "" : "constant";
  const bare = unwrap(node);
  if (isFunction(bare) || bare.type === "ClassExpression" || bare.callee?.name === "require") return "";
  if (exportsObject(parent) || (parent.exported === true && node.type === "Identifier")) return "";
  return VALUE_PLACES.has(place) ? "value" : "";
}

// oneLine returns short code without its line breaks, or "" if a comment, a template or a statement may need those.
function oneLine(code) {
  if (!code.includes("\n")) return code.length < 200 ? code : "";
  const isPlain = code.length < 800 && !/\/\/|`|\\\r?\n|(=>|\))\s*[{:]|\b(class|function)\b|\bas\s*\{|<\w/.test(code);
  return isPlain ? code.replace(/\s*\n\s*/g, " ") : "";
}

// wrapped returns what a call or a copy is made from, if that could take its place.
function wrapped(node) {
  const parts = node.elements ?? (node.type === "ObjectExpression" ? node.properties : undefined);
  const plain = (n) => (/^(Identifier|MemberExpression)$/.test(n?.type) ? n : undefined);
  if (parts) return parts[0]?.type === "SpreadElement" ? plain(parts[0].argument) : undefined;
  if (node.type !== "CallExpression" || /^(Super|Import)$/.test(node.callee.type) ||
    node.callee.name === "require") return undefined;
  const receiver = node.callee.type === "MemberExpression" ? node.callee.object : undefined;
  const isOwner = !receiver || /^(ThisExpression|Super|MetaProperty)$/.test(receiver.type) ||
    /^[A-Z]/.test(receiver.name ?? "");
  return isOwner ? plain(node.arguments[0]) : receiver;
}

let first = 1;
const main = eachSource(({ program }, source) => {
  const found = new Sites(program, source, first);
  const uses = Object.fromEntries(Object.entries(found.uses).map(([scope, names]) => [scope, [...names]]));
  first += found.sites.length;
  return { path: source.path, switched: found.switched, first: found.first, sites: found.sites, uses };
});
