// Describes source files for outline.go, in the form of plan.File. Every position is a byte offset.

const main = eachSource(outlineFile, (error) => ({ error: error.message }));

function outlineFile({ program }, { path, text }) {
  const at = byteOffsets(text);
  const span = (node) => ({ start: at(node.start), end: at(node.end) });
  const imports = program.body.filter(importsOf).map((node) => ({ ...span(node), ...spelledImport(node) }));
  const exports = program.body.flatMap(exportsOf);
  const decls = declarations(program, span);
  const named = functions(program, span, /\.[cm]?tsx?$/.test(path));
  const declared = decls.flatMap((d) => (d.owner ? `${d.owner}.${d.names[0] ?? ""}` : d.binds));
  return {
    inside: at(program.body[0]?.start ?? text.length),
    lead: "\n",
    blank: ";",
    imports, exports, decls,
    functions: named,
    bound: imports.flatMap((imported) => imported.bindings.map((b) => b.local)),
    names: [...exports, ...declared, ...named.map((f) => f.key)],
    slots: slots(program, span),
  };
}

function spelledImport(node) {
  const { from, module, bindings } = importsOf(node);
  const spelled = bindings.map((b) => ({ ...b, form: b.typeOnly ? "import type" : "import" }));
  return { from, form: module ? "import" : "require", bindings: spelled };
}

// declarations splits a file into what can be put back alone: top-level statements, and the members of classes
// and of exported objects. A span leaves out the export keyword.
function declarations(program, span) {
  const found = [];
  const add = (key, whole, node, owner = "") => {
    const name = owner ? keyName(node) : key.endsWith(")") ? "" : key.split(".").pop();
    const parts = membersOf(node);
    found.push({
      ...span(node), ...callable(valueOf(node), span), key, owner,
      whole: span(whole),
      binds: owner ? [] : boundNames(whole),
      names: name === "constructor" ? [name, owner, "super"] : name.split(",").filter(Boolean),
      words: wordsOf(node),
      acts: owner ? node.type.startsWith("Class") : !name && node.type !== "ExportAllDeclaration",
      after: owner ? 0 : span(whole).end,
      trail: owner && /^Object|^Spread/.test(node.type) ? "," : "\n",
      ...(parts ? { inside: span(parts.holder).start + 1, lead: "\n", signature: { shape: "members" } }
        : { digest: digest(node) }),
    });
    for (const member of parts?.members ?? []) {
      const prefix = (member.static ? "static " : "") + (/^[gs]et$/.test(member.kind) ? member.kind + " " : "");
      add(`${key}.${prefix}${keyName(member) || digest(member)}`, member, member, key);
    }
  };
  for (const whole of program.body) {
    const node = whole.declaration ?? whole;
    if (importsOf(whole) || isTypeOnly(whole) || isTypeOnly(node) || node.type === "ExportNamedDeclaration") continue;
    add(keyOf(whole), whole, node);
  }
  return found;
}

// keyOf names a statement so that its earlier and later forms can be paired. One that gives no name ends in ")".
function keyOf(statement) {
  const names = boundNames(statement);
  if (names.length > 0) return names.join(",");
  if (statement.type === "ExportDefaultDeclaration") return "default";
  const expression = statement.expression;
  if (expression?.type === "AssignmentExpression") return memberPath(expression.left) || "=()";
  if (expression?.type !== "CallExpression") return `${statement.type}()`;
  const first = expression.arguments[0];
  return `${memberPath(expression.callee)}(${first?.type === "StringLiteral" ? first.value : ""})`;
}

// valueOf returns what a statement or a member declares.
function valueOf(node) {
  if (node.type === "VariableDeclaration" && node.declarations.length === 1) return unwrap(node.declarations[0].init);
  if (node.expression?.type === "AssignmentExpression") return unwrap(node.expression.right);
  return unwrap(/Property$/.test(node.type) ? node.value : node);
}

function membersOf(node) {
  const value = /Property$|Method$/.test(node.type) ? undefined : valueOf(node);
  if (/^Class(Declaration|Expression)$/.test(value?.type)) {
    return { holder: value.body, members: value.body.body.filter((m) => !isTypeOnly(m)) };
  }
  if (value?.type !== "ObjectExpression") return undefined;
  const api = exportsOf(node).length > 0 || value.properties.some((p) => isFunction(p.value ?? p));
  return api ? { holder: value, members: value.properties } : undefined;
}

// callable returns a function's signature and the span of its body, or nothing for any other value.
function callable(fn, span) {
  if (!isFunction(fn)) return {};
  const params = fn.params.map((p) => p.parameter ?? p);
  const spell = (p) => (/^(Object|Array)Pattern$/.test(p.type) ? p.type : boundNames(p).join());
  const signature = {
    shape: `${fn.async ? "async " : ""}function${fn.generator ? "*" : ""}`,
    positional: params.map((p) => spell(p.left ?? p)),
    required: params.filter((p) => !p.left && !p.optional && p.type !== "RestElement").length,
  };
  return { signature, body: span({ start: fn.body.extra?.parenStart ?? fn.body.start, end: fn.end }) };
}

// wordsOf returns every name in the code, those of properties too.
function wordsOf(node) {
  const words = new Set();
  walk(node, (n) => {
    if (n.type === "Identifier" || n.type === "JSXIdentifier") words.add(n.name);
    if (n.type === "PrivateName") words.add("#" + n.id.name);
  });
  return [...words];
}

// functions returns the functions that have a name, each with the names of what holds it: Cart.total.
function functions(program, span, typed) {
  const found = [];
  const visit = (node, path, named) => {
    const own = nameGivenBy(node);
    if (own && !(named && node.id)) [path, named] = [[...path, own], true];
    if (isFunction(node) && named) {
      const key = path.join(".");
      const names = node.kind === "constructor" ? [] : [key];
      found.push({ ...callable(node, span), key, names, whole: span(node), gut: gut(node, span, typed) });
    }
    const holdsOthers = /^(Class(Declaration|Expression)|ObjectExpression|ArrayExpression)$/.test(node.type);
    for (const child of children(node)) visit(child, path, named && !holdsOthers && !isFunction(node));
  };
  visit(program, [], false);
  return found;
}

// gut keeps the old body behind the return. In TypeScript it also keeps that body reachable for the compiler,
// which would otherwise reject unused names and lose what it had narrowed.
function gut(fn, span, typed) {
  const { start, end } = span(fn.body);
  const zero = zeroOf(fn) || "(undefined as never)";
  if (fn.body.type !== "BlockStatement") {
    return typed ? { start, end: start, text: `(true as boolean) ? ${zero} : ` } : { start, end, text: "undefined" };
  }
  // A constructor has to call its parent's before it may return. The statement before may lack its semicolon.
  const before = fn.body.body.find((s) => s.expression?.callee?.type === "Super") ?? fn.body.directives.at(-1);
  const entry = before ? span(before).end : start + 1;
  const text = typed ? ` if (true as boolean) return ${zero};` : " return;";
  return { start: entry, end: entry, text: before ? ";" + text : text };
}

function nameGivenBy(node) {
  if (/^(VariableDeclarator|(Function|Class)(Declaration|Expression))$/.test(node.type)) return node.id?.name;
  if (/^(Object|Class)\w*(Method|Property)$/.test(node.type)) return keyName(node);
  if (node.type === "ExportDefaultDeclaration" && !node.declaration.id) return "default";
  if (node.type !== "AssignmentExpression") return undefined;
  const target = memberPath(node.left).replace(/^(module\.exports|exports|this)(\.|$)|prototype\./g, "");
  return target || (isFunction(node.right) && !node.right.id ? "default" : "");
}

// zeroOf returns the empty value of a function's declared result, or "".
function zeroOf(fn) {
  let type = fn.returnType?.typeAnnotation;
  if (fn.async && type?.typeName?.name === "Promise") type = (type.typeParameters ?? type.typeArguments)?.params[0];
  if (fn.generator) return "";
  const zeros = { Number: "0", String: '""', Boolean: "false", ArrayType: "[]", BigInt: "0n" };
  return zeros[type?.type.replace(/^TS|Keyword$/g, "")] ?? "";
}

// slots returns the places where a marker can go. A marker there runs whenever any code of the slot's span does.
function slots(program, span) {
  const found = [];
  walk(program, (node, parent) => {
    if (isTypeOnly(node)) return false;
    const block = isFunction(node) ? node.body : node;
    if (block !== node && block.type !== "BlockStatement") {
      found.push({ ...span(node), form: "expression", at: span(block) });
    } else if (block !== node || (block.type === "BlockStatement" && !isFunction(parent))) {
      const start = block.directives.length > 0 ? span(block.directives.at(-1)).end : span(block).start + 1;
      found.push({ ...span(node), form: "statement", at: { start, end: start } });
    }
    const list = parent?.type === "SwitchCase" ? parent.consequent : parent?.type !== "ClassBody" && parent?.body;
    const listed = Array.isArray(list) && parent.test !== node;
    if (listed && /Statement$|Declaration$/.test(node.type) && !isFunction(valueOf(node.declaration ?? node))) {
      found.push({ ...span(node), form: "statement", at: span(node) });
    } else if (parent?.type === "IfStatement" && parent.test !== node && node.type !== "BlockStatement") {
      found.push({ ...span(node), form: "branch", at: span(node) });
    }
  });
  return found;
}
