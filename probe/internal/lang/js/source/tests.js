// Finds the tests that a file declares. It needs the prelude of inject/js.

const FRAMEWORK = /^(vitest|bun:test|node:test|mocha|@jest\/globals)$/;
const TEST_WORDS = new Map([
  ...["test", "it", "xit", "fit", "xtest", "specify", "xspecify"].map((word) => [word, "test"]),
  ...["describe", "suite", "xdescribe", "fdescribe", "context", "xcontext"].map((word) => [word, "group"]),
]);
const MODIFIERS = /^(only|skip|todo|each|for|concurrent|sequential|serial|shuffle|failing|fails|if|\w+If|prop)$/;
const HOOK = /^(before|after)(Each|All)?$|^suite(Setup|Teardown)$/;
const ROW_PLACEHOLDER = /\0|%[sdifjopOc#$]|\$[\w#]+(?:\.\w+)*/;
const ANY_TITLE = { text: "*", parts: ["", ""], loose: true };

// listTests describes a file as package titled has it.
function listTests(ast, { text, declarers }) {
  const bytes = byteOffsets(text);
  const hooks = [];
  walk(ast.program, (node) => {
    if (node.callee && HOOK.test(calleeChain(node)?.at(-1))) hooks.push([node.loc.start.line, node.loc.end.line]);
  });
  const used = usedNames(ast.program);
  const described = ({ call, titles, ancestors }) => ({
    name: titles.map((title) => title.text).join(" > "),
    titles,
    offset: call.type === "Program" ? -1 : bytes(call.start),
    line: call.loc.start.line,
    endLine: call.loc.end.line,
    forOthers: titles[0]?.loose && !lenderOf({ titles, ancestors }).some((name) => used.has(name)),
    heads: [...ancestors.filter(mayDeclare), call].map((node) => node.loc.start.line),
  });
  const calls = [];
  const roles = testWords(ast.program, declarers);
  const found = findTests(ast, text, roles, (call) => calls.push(call));
  const pending = calls.flatMap((call) => placeholder(call, roles, text) ?? []).map(described);
  const loading = calls.filter((call) => !call.loose);
  const borrowed = borrowings(ast.program, found, loading).map((call) => ({ ...call.source, at: described(call) }));
  const lent = found.flatMap((test) => lenderOf(test).map((name) => ({ name, test: described(test) })));
  return { tests: found.map(described), pending, hooks, borrowed, lent };
}

// placeholder returns a call with its title, if it gives a runner's function a title and no more.
function placeholder(call, roles, text) {
  const [root, ...words] = calleeChain(call.call.callee) ?? [];
  const [title, ...more] = call.call.arguments ?? [];
  if (!roles.has(root) || !title || more.length > 0 || !words.every((word) => MODIFIERS.test(word))) return undefined;
  return { ...call, titles: [...call.titles, { ...titleOf(title, words, text), loose: call.loose }] };
}

// usedNames returns the names that a file calls or hands on as it loads, also within the functions that have those.
function usedNames(program) {
  const used = new Set();
  const visit = (node, parent) => {
    const isKept = isFunction(node) && !parent.callee;
    if (isKept && !used.has(node.id?.name ?? parent.id?.name)) return false;
    for (const { name } of node.callee ? [node.callee, ...(node.arguments ?? [])] : []) if (name) used.add(name);
    return true;
  };
  for (let known = -1; known < used.size; walk(program, visit)) known = used.size;
  return used;
}

// borrowings returns those of some calls that are of an imported function, which may declare tests. A group that has
// no other test stands for them already.
function borrowings(program, found, calls) {
  const imports = program.body.map(importsOf).filter(Boolean);
  return calls.flatMap((call) => {
    const [root, ...members] = calleeChain(call.call.callee) ?? [];
    const imported = imports.find(({ bindings }) => bindings.some(({ local }) => local === root));
    const holdsCall = (test) => test.titles.at(-1) === ANY_TITLE && call.ancestors.includes(test.call);
    if (!imported || found.some(holdsCall)) return [];
    const { name } = imported.bindings.find(({ local }) => local === root);
    return [{ ...call, source: { module: imported.from, name: members.at(-1) ?? name.replace("*", "default") } }];
  });
}

// lenderOf returns the names of the outermost function around a test, if nothing but a call of that declares it.
function lenderOf({ titles, ancestors }) {
  const at = ancestors.findIndex(isFunction);
  if (!titles[0].loose || at < 0) return [];
  const holder = ancestors[at - 1];
  const assigned = holder.left && memberPath(holder.left).replace(/^module\.exports$/, "default").split(".").at(-1);
  const isDefault = holder.type === "ExportDefaultDeclaration" && "default";
  return [...new Set([ancestors[at].id?.name, holder.id?.name, holder.key?.name, assigned, isDefault])].filter(Boolean);
}

const mayDeclare = (statement) => /^(Expression|For\w*)Statement$/.test(statement.type);

function holds(node, test) {
  let found = false;
  walk(node, (inner) => !(found ||= Boolean(test(inner))));
  return found;
}

// findTests returns each test in the order of the source. A group, or a file, that gets its tests from somewhere else
// stands for them all.
//   titles     for each describe around it, and itself: {text, parts, loose}. Anything may stand between two parts,
//              and other titles may stand before a loose one.
//   call, fn   the call that declares it, and its callback
//   ancestors  the nodes around the call, outermost first
// onCall gets the same for each call that stands by itself outside a test, and whether that is loose.
function findTests(ast, text, roles, onCall) {
  const strays = strayGroups(ast.program);
  const found = [];
  const visit = (node, ancestors, outer, loose) => {
    const inner = [...ancestors, node];
    const { role, fn, words } = declaration(node, roles) ?? {};
    if (!role) {
      const standsAlone = node.callee && ancestors.at(-1).type === "ExpressionStatement";
      const isBody = node.callee && ancestors.at(-1).body === node;
      if (standsAlone || isBody) onCall?.({ titles: outer, call: node, ancestors, loose: loose || isBody });
      const callee = ancestors.at(-1)?.callee;
      const inline = callee === node || /^(forEach|map|flatMap)$/.test(keyName(callee ?? {}));
      for (const child of children(node)) visit(child, inner, outer, loose || (isFunction(node) && !inline));
      return;
    }
    if (fn && strays.includes(calleeChain(node.callee)[0])) return visit(fn.body, [...inner, fn], outer, loose);
    const titles = [...outer, { ...titleOf(node.arguments[0], words, text), loose }];
    const before = found.length;
    if (role === "test") found.push({ titles, call: node, fn, ancestors });
    else if (fn) visit(fn.body, [...inner, fn], titles, false);
    const isHollow = found.length === before && fn?.body.body?.length !== 0;
    if (isHollow) found.push({ titles: [...titles, ANY_TITLE], call: node, fn, ancestors });
  };
  visit(ast.program, [], [], false);
  if (found.length === 0 && ast.program.body.some(mayDeclare)) {
    return [{ titles: [ANY_TITLE], call: ast.program, ancestors: [] }];
  }
  const spelled = found.filter((test) => test.titles.at(-1) !== ANY_TITLE);
  return spelled.some((test) => test.titles.some((title) => title.loose)) ? spelled : found;
}

// strayGroups returns the names of node's groups in a file whose tests are another runner's, which ignores them.
function strayGroups(program) {
  const imports = program.body.map(importsOf).filter((imported) => FRAMEWORK.test(imported?.from));
  const taken = (role, isOfNode) => imports.filter(({ from }) => (from === "node:test") === isOfNode)
    .flatMap(({ bindings }) => bindings.filter(({ name }) => TEST_WORDS.get(name) === role).map(({ local }) => local));
  return taken("test", false).length > 0 ? taken("group", true) : [];
}

// testWords returns the role of each name that declares a test or a group in this file. declarers has those of the
// modules that it imports.
function testWords(program, declarers) {
  const roles = new Map(TEST_WORDS);
  for (const { from, bindings } of program.body.map(importsOf).filter(Boolean)) {
    for (const { local, name } of bindings) {
      if (Object.hasOwn(declarers?.[from] ?? {}, name)) roles.set(local, declarers[from][name]);
    }
    for (const { local } of from === "jest-each" ? bindings : []) roles.set(local, "table");
    for (const { local, name } of FRAMEWORK.test(from) ? bindings : []) {
      if (TEST_WORDS.has(name) || name === "*" || name === "default") roles.set(local, TEST_WORDS.get(name) ?? "test");
    }
  }
  walk(program, (node, parent) => {
    if (node.type === "FunctionDeclaration" && parent === program) roles.delete(node.id.name);
    const chosen = chosenBy(node.type === "VariableDeclarator" ? node.init : node);
    if (node.id && roles.has(chosen?.[0]) && chosen.slice(1).every((word) => MODIFIERS.test(word))) {
      roles.set(node.id.name, roles.get(chosen[0]));
    }
    if (node.type !== "VariableDeclarator" || node.id.type !== "Identifier" || !node.init) return;
    const [root, ...words] = calleeChain(node.init) ?? [];
    const derived = roles.has(root) && words.every((word) => word === "extend" || MODIFIERS.test(word));
    if (derived && (words.length > 0 || !unwrap(node.init).callee)) roles.set(node.id.name, roles.get(root));
  });
  return roles;
}

// chosenBy returns the words of what a function gives, if it does nothing but give that, or choose it.
function chosenBy(fn) {
  if (!fn || !isFunction(fn)) return undefined;
  const [only, ...more] = fn.body.type === "BlockStatement" ? fn.body.body : [{ argument: fn.body }];
  const given = more.length === 0 && only?.argument && unwrap(only.argument);
  const words = given && !unwrap(given.consequent ?? given).callee ? calleeChain(given) : undefined;
  return fn.params.some((param) => holds(param, ({ name }) => name === words?.[0])) ? undefined : words;
}

// calleeChain returns the words of test.skip.each(table), or undefined for other code.
function calleeChain(outer) {
  const node = unwrap(outer);
  if (node.type === "Identifier") return [node.name];
  const inner = node.callee ?? node.tag ?? node.consequent;
  if (inner) return calleeChain(inner);
  const chain = node.object && calleeChain(node.object);
  return chain && [...chain, keyName(node)];
}

// declaration returns what a node declares, if it is the call of a test or a group.
function declaration(call, roles) {
  if (call?.type !== "CallExpression" || call.arguments.length === 0) return undefined;
  const [root, ...words] = calleeChain(call.callee) ?? [];
  const role = roles.has(root) && TEST_WORDS.has(words[0]) ? TEST_WORDS.get(words.shift()) : roles.get(root);
  if (!role || role === "table" || !words.every((word) => MODIFIERS.test(word))) return undefined;
  if (roles.get(root) === "table") words.push("each");
  const fn = call.arguments.map(unwrap).findLast(isFunction);
  const titled = /^(String|Template)Literal$/.test(call.arguments[0].type);
  if (root === "context" && !(fn && call.arguments.length === 2)) return undefined; // The word has other uses.
  const isPending = titled && (words.includes("todo") || /^x?(it|specify)$/.test(root));
  return fn || call.arguments.length > 1 || isPending ? { role, fn, words } : undefined;
}

const hasRows = (words) => words.includes("each") || words.includes("for");

// titleOf takes the second sign of %% for computed, since some tables drop it and others do not.
function titleOf(node, words, text) {
  let [parts, spelled] = [[""], ""];
  for (const piece of titlePieces(unwrap(node))) {
    let own = ["", ""];
    if (piece.type) spelled += "${" + text.slice(piece.start, piece.end).replace(/\s+/g, " ") + "}";
    else spelled += piece;
    if (!piece.type) own = hasRows(words) ? piece.replaceAll("%%", "%\0").split(ROW_PLACEHOLDER) : [piece];
    parts = [...parts.slice(0, -1), parts.at(-1) + own[0], ...own.slice(1)];
  }
  if (words.includes("prop")) parts.push(""); // Property tests add their seed.
  return { text: spelled.trim().replace(/\s*\n\s*/g, " "), parts };
}

// titlePieces splits a title into text and the expressions between.
function titlePieces(node) {
  if (node.type === "StringLiteral" || node.type === "NumericLiteral") return [String(node.value)];
  if (node.quasis) return node.quasis.flatMap((quasi, i) => [quasi.value.cooked, ...node.expressions.slice(i, i + 1)]);
  if (node.operator === "+" && node.left) return [...titlePieces(node.left), ...titlePieces(node.right)];
  return isFunction(node) ? [node.id?.name ?? "<anonymous>"] : [node];
}
