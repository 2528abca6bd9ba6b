// What Testing Library and supertest say of their calls. A name counts as theirs by where it comes from.

const LIBRARIES = Object.entries({ queries: /^@testing-library\//, requests: /^supertest$/ });
const QUERY = /^(get|find)(All)?By(Text|Role|LabelText|TestId|PlaceholderText|AltText|Title|DisplayValue)$/;
const PRESENCE = /^expect\.(toBeInTheDocument|toBeTruthy|toBeDefined|not\.toBeNull|to\.exist)$/;
const HTTP_METHOD = /^(get|head|post|put|patch|del|delete|options)$/;
const REMOVAL = "waitForElementToBeRemoved";
// The queries that do not throw, the matchers that take all that they give, and what that is if they find nothing.
const ALWAYS = [
  [/^queryBy/, /^expect\.(toBeDefined|not\.toBeUndefined)$/, "null"],
  [/^queryAllBy/, /^expect\.(toBeDefined|toBeTruthy|not\.toBe(Null|Undefined|Falsy))$/, "an empty list"],
];

// mayStart reports a link of supertest that sends the request.
function mayStart({ name, args }) {
  const isValue = (argument) => /Literal$|^(Object|Array)Expression$/.test(unwrap(argument).type);
  const hasCallback = name === "expect" && args?.length > 1 && !isValue(args.at(-1));
  return hasCallback || /^(then|catch|finally|end|pipe)$/.test(name);
}

// isSentElsewhere reports a chain of supertest that adds to a request in a variable, which other code may send.
function isSentElsewhere(call, links, linksOf) {
  if (links.some(({ name, args }) => args && HTTP_METHOD.test(name))) return false;
  const { name } = links[0];
  const declares = (node) => node.type === "VariableDeclarator" && node.id.name === name;
  const scope = around(call, isFunction);
  if (!scope || !holds(scope, declares)) return true;
  let sends = false;
  walk(scope, (node) => {
    const isDropped = node.type === "ExpressionStatement" && node.expression.callee && !holds(node, isFunction);
    const chain = isDropped ? linksOf(node.expression) : [];
    if (chain[0]?.name === name && !chain.some(mayStart)) return false;
    sends ||= node.name === name && !declares(node.up);
    return true;
  });
  return sends;
}

// subjectOf returns what a chain with some matchers looks at, also by way of a constant, or undefined.
function subjectOf(chain, links, matchers) {
  const [subject] = links[0]?.args ?? [];
  if (!subject || !matchers.test(links.map((link) => link.name).join("."))) return undefined;
  const declares = (statement) => statement.kind === "const" && statement.declarations[0].id.name === subject.name;
  const block = subject.name && around(chain, (node) => node.type === "BlockStatement" && node.body.some(declares));
  return unwrap(block ? block.body.find(declares).declarations[0].init : subject);
}

// Origins knows which names of one file come from a library, directly or as what one of its calls gave.
class Origins {
  #names = new Map(); // For each, its library and the name that it has there.

  // passingOn has the modules of the project that export all of Testing Library.
  constructor(program, passingOn) {
    const libraryOf = (from) =>
      passingOn?.includes(from) ? "queries" : LIBRARIES.find(([, modules]) => modules.test(from))?.[0];
    walk(program, (node) => {
      for (const { from, bindings } of importsIn(node)) {
        const library = libraryOf(from);
        for (const { local, name } of library ? bindings : []) this.#names.set(local, { library, name });
      }
      const isAssignment = node.type === "AssignmentExpression";
      const [target, value] = isAssignment ? [node.left, node.right] : [node.id, node.init];
      if (!target || node.type !== "VariableDeclarator" && !isAssignment && !isFunction(node)) return;
      const library = value && (this.libraryOf(value) ?? libraryOf(requiredModule(value.callee ?? value)));
      for (const name of boundNames(target)) {
        if (library && !this.#names.has(name)) this.#names.set(name, { library, name });
        if (isFunction(node) || isFunction(unwrap(value))) this.#names.delete(name); // The file has its own.
      }
    });
  }

  // libraryOf returns the library of the name at the start of a chain, or undefined.
  libraryOf(outer) {
    const node = unwrap(outer);
    if (node.type === "AwaitExpression") return this.libraryOf(node.argument);
    const inner = CHAIN.test(node.type) && (node.callee ?? node.object);
    return inner ? this.libraryOf(inner) : this.#names.get(node.name)?.library;
  }

  // called returns the name that Testing Library has for what a call calls, or "".
  called(call) {
    if (!call.callee || this.libraryOf(call) !== "queries") return "";
    return this.#names.get(unwrap(call.callee).name)?.name ?? keyName(unwrap(call.callee));
  }

  // polls reports a call that tries something until it holds, and tells of a failure only through its promise.
  polls(call) {
    const name = this.called(call);
    return name === "waitFor" || name === REMOVAL || (QUERY.test(name) && name.startsWith("find"));
  }

  // restated returns the query whose element a chain only asserts to be there, if that is on another line. The query
  // has thrown already if it is not.
  restated(chain, links) {
    const value = subjectOf(chain, links, PRESENCE);
    const query = value?.type === "AwaitExpression" ? unwrap(value.argument) : value;
    const isFound = query && QUERY.test(this.called(query)) && (query !== value || !this.polls(query));
    return isFound && query.loc.start.line !== chain.loc.start.line ? query : undefined;
  }

  // needless returns why a chain holds whatever a query finds, or "".
  needless(chain, links) {
    for (const [queries, matchers, result] of ALWAYS) {
      const query = subjectOf(chain, links, matchers);
      const name = query ? this.called(query) : "";
      if (queries.test(name)) return `${name} gives ${result} if it finds nothing, and that passes too`;
    }
    return "";
  }

  // onlyAnswers reports a chain of supertest whose checks are all functions that give a comparison, which it ignores.
  onlyAnswers(call, links) {
    const compares = (body) => body.type === "BinaryExpression" && /^[=!<>]/.test(body.operator);
    const answers = ({ args }) => args?.length === 1 && isFunction(unwrap(args[0])) && compares(unwrap(args[0]).body);
    const checks = links.filter((link) => link.name === "expect");
    return this.libraryOf(call) === "requests" && links.at(-1).name === "expect" && checks.every(answers);
  }

  // onlyPrepares reports a chain of supertest that does not send its request, given that its value is dropped. Only a
  // wait for it, or a callback, does.
  onlyPrepares(call, links) {
    return this.libraryOf(call) === "requests" && links.at(-1).name === "expect" && !links.some(mayStart);
  }
}
