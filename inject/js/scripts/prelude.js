// What every script that reads JavaScript shares. The module @babel/parser is in scope as babel.

// parse reads JavaScript, TypeScript or JSX as leniently as the runners do, and throws on a syntax error.
function parse(path, text) {
  const dialects = /\.[cm]?ts$/.test(path) ? [["typescript"]]
    : /\.tsx$/.test(path) ? [["typescript", "jsx"]]
    : [["jsx"], ["jsx", "flow"]];
  let first;
  for (const decorators of ["decorators-legacy", "decorators"]) {
    for (const dialect of dialects) {
      try {
        return babel.parse(text, {
          sourceType: "unambiguous",
          plugins: [...dialect, decorators, "decoratorAutoAccessors", "explicitResourceManagement",
            "deprecatedImportAssert"],
          allowReturnOutsideFunction: true,
          allowAwaitOutsideFunction: true,
          allowUndeclaredExports: true,
        });
      } catch (error) {
        first ??= error;
      }
    }
  }
  throw first;
}

// eachSource returns a main that parses each of some sources and describes it. One that is malformed, or nested too
// deeply, gets what broken makes of the error.
const eachSource = (describe, broken = () => null) => (sources) => (sources ?? []).map((source) => {
  let ast;
  try {
    ast = parse(source.path, source.text);
    return describe(ast, source);
  } catch (error) {
    if (!ast || error instanceof RangeError) return broken(error);
    throw error;
  }
});

const LAYOUT_KEYS = new Set(["start", "end", "loc", "range", "extra", "leadingComments", "trailingComments",
  "innerComments", "comments", "errors"]);
const TYPE_KEYS = new Set(["typeAnnotation", "returnType", "typeParameters", "typeArguments", "superTypeParameters",
  "superTypeArguments", "implements", "accessibility", "readonly"]);
const WRAPPERS = new Set(["ParenthesizedExpression", "TSAsExpression", "TSSatisfiesExpression", "TSNonNullExpression",
  "TSTypeAssertion", "TypeCastExpression"]);

function children(node) {
  const found = [];
  for (const key in node) {
    if (LAYOUT_KEYS.has(key)) continue;
    const value = node[key];
    for (const child of Array.isArray(value) ? value : [value]) {
      if (typeof child?.type === "string") found.push(child);
    }
  }
  return found;
}

// walk visits a node and all below it. A visit that returns false skips the node's children.
function walk(node, visit, parent) {
  if (visit(node, parent) === false) return;
  for (const child of children(node)) walk(child, visit, node);
}

// byteOffsets returns a function from an index of the string to the same place in its UTF-8 bytes.
function byteOffsets(text) {
  if (Buffer.byteLength(text) === text.length) return (index) => index;
  const offsets = new Uint32Array(text.length + 1);
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    const surrogate = unit >= 0xd800 && unit < 0xe000;
    offsets[i + 1] = offsets[i] + (unit < 0x80 ? 1 : unit < 0x800 || surrogate ? 2 : 3);
  }
  return (index) => offsets[index];
}

// isTypeOnly reports whether a statement leaves nothing behind when types are stripped.
function isTypeOnly(node) {
  return /^((TS)?InterfaceDeclaration|TSTypeAliasDeclaration|TSDeclare(Function|Method)|TypeAlias)$/.test(node.type) ||
    node.declare === true || node.importKind === "type" || node.exportKind === "type";
}

// digest is equal for code that differs only in layout, comments and types.
function digest(nodes) {
  const text = JSON.stringify(nodes, (key, value) => {
    if (LAYOUT_KEYS.has(key) || TYPE_KEYS.has(key)) return undefined;
    if (typeof value === "bigint") return String(value);
    if (Array.isArray(value)) return value.filter((item) => !item?.type || !isTypeOnly(item));
    return value?.type ? unwrap(value) : value;
  });
  return require("node:crypto").createHash("sha256").update(text ?? "").digest("hex").slice(0, 16);
}

function unwrap(node) {
  while (node && WRAPPERS.has(node.type)) node = node.expression;
  return node;
}

function isFunction(node) {
  return /^(FunctionDeclaration|(Arrow)?FunctionExpression|(Object|Class|ClassPrivate)Method)$/.test(node?.type);
}

// keyName returns the name of a property, a method or a member access, or "" if it is computed.
function keyName(node) {
  const key = node.key ?? node.property;
  if (key?.type === "StringLiteral" || key?.type === "NumericLiteral") return String(key.value);
  if (key?.type === "PrivateName") return "#" + key.id.name;
  return key?.type === "Identifier" && !node.computed ? key.name : "";
}

// boundNames returns the names that a pattern or a declaration introduces.
function boundNames(node) {
  switch (node?.type) {
    case "Identifier": return [node.name];
    case "ObjectPattern": return node.properties.flatMap((p) => boundNames(p.value ?? p));
    case "ArrayPattern": return node.elements.flatMap(boundNames);
    case "RestElement": return boundNames(node.argument);
    case "AssignmentPattern": return boundNames(node.left);
    case "TSParameterProperty": return boundNames(node.parameter);
    case "VariableDeclaration": return node.declarations.flatMap((d) => boundNames(d.id));
    case "ImportDeclaration": return node.specifiers.map((s) => s.local.name);
    case "ExportNamedDeclaration":
    case "ExportDefaultDeclaration":
      return /Declaration$/.test(node.declaration?.type) ? boundNames(node.declaration) : [];
    default: return /Declaration$/.test(node?.type) ? boundNames(node.id) : [];
  }
}

// memberPath spells a chain of member accesses, as in module.exports.name, or returns "".
function memberPath(node) {
  node = unwrap(node);
  if (node.type === "Identifier") return node.name;
  if (node.type === "ThisExpression") return "this";
  if (!/MemberExpression$/.test(node.type)) return "";
  const object = memberPath(node.object);
  return object && keyName(node) && `${object}.${keyName(node)}`;
}

// requiredModule returns the module that an expression loads, as in require("x") or await import("x"), or "".
function requiredModule(node) {
  node = unwrap(node);
  if (node?.type === "AwaitExpression") return requiredModule(node.argument);
  const loads = node?.type === "CallExpression" && (node.callee.type === "Import" || node.callee.name === "require");
  const name = node?.type === "ImportExpression" ? node.source : loads ? node.arguments[0] : undefined;
  return name?.type === "StringLiteral" ? name.value : "";
}

// importsOf returns what a statement takes from another module, or undefined if it is no import.
// A binding's name is "*" for the whole module.
function importsOf(node) {
  if (node.type === "ImportDeclaration") {
    const name = (s) => s.imported?.name ?? s.imported?.value ?? (/Default/.test(s.type) ? "default" : "*");
    const bindings = node.specifiers.map((s) =>
      ({ local: s.local.name, name: name(s), typeOnly: isTypeOnly(node) || isTypeOnly(s) }));
    return { from: node.source.value, module: true, bindings };
  }
  if (node.type !== "VariableDeclaration" || node.declarations.length !== 1) return undefined;
  const { id, init } = node.declarations[0];
  const member = unwrap(init)?.type === "MemberExpression" ? unwrap(init) : undefined;
  const from = requiredModule(member ? member.object : init);
  if (from && id.type === "Identifier") {
    return { from, bindings: [{ local: id.name, name: (member && keyName(member)) || "*" }] };
  }
  if (!from || member || id.type !== "ObjectPattern" ||
    id.properties.some((p) => p.value?.type !== "Identifier" || !keyName(p))) return undefined;
  return { from, bindings: id.properties.map((p) => ({ local: p.value.name, name: keyName(p) })) };
}

// exportsOf returns the names that a top-level statement exports. "*" stands for another module's.
function exportsOf(node) {
  if (isTypeOnly(node)) return [];
  if (node.type === "ExportDefaultDeclaration") return ["default"];
  if (node.type === "ExportAllDeclaration") return ["*"];
  if (node.type === "ExportNamedDeclaration") {
    return [...boundNames(node),
      ...node.specifiers.filter((s) => !isTypeOnly(s)).map((s) => s.exported.name ?? s.exported.value)];
  }
  const assignment = node.type === "ExpressionStatement" && node.expression.operator === "=" && node.expression;
  const target = assignment && /^(?:module\.)?exports(?:\.([^.]+))?$/.exec(memberPath(assignment.left));
  if (!target) return [];
  if (target[1]) return [target[1]];
  const value = unwrap(assignment.right);
  return value.type === "ObjectExpression" ? value.properties.map((p) => keyName(p) || "*") : ["*"];
}
