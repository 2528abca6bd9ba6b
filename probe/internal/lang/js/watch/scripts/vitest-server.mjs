// Keeps vitest and its transformed files warm, with one worker that runs a test file again for each request.
// The arguments are vitest's folder, a temporary folder that outlives the runs, a number, and vitest's own flags. If
// several projects run a file, the number says which of them this server is for.
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import warm from "./warm.cjs";

const [pkg, temp, place, ...flags] = process.argv.slice(2);
const runner = fileURLToPath(new URL("vitest-runner.mjs", import.meta.url));

// A file's first run pays for transforming its imports, and a worker's first run for loading packages.
// Only a worker that is stuck needs more than that and the time that it gives its waiting tests.
const [NEW_FILE_MS, STUCK_MS, EACH_TEST_MS] = [60_000, 1000, 80];

const manifest = JSON.parse(readFileSync(join(pkg, "package.json"), "utf8"));

function entry(name) {
  let target = manifest.exports[name];
  while (target && typeof target !== "string") target = target.import ?? target.default;
  return target && pathToFileURL(join(pkg, target)).href;
}

async function startVitest() {
  const { createVitest, parseCLI } = await import(entry("./node"));
  const { options } = parseCLI(["vitest", "run", ...flags]);
  const { TMPDIR } = process.env;
  // From version 5 on the runner's core is no package of its own, and only the browser's entry exports startTests.
  const core = manifest.dependencies["@vitest/runner"]
    ? pathToFileURL(createRequire(join(pkg, "package.json")).resolve("@vitest/runner")).href
    : entry("./internal/browser");
  const GUARDPROBE_VITEST = JSON.stringify([entry("."), entry("./runners"), core, temp, manifest.version]);
  Object.assign(process.env, { TMPDIR: temp, TEST: "true", VITEST: "true", GUARDPROBE_VITEST });
  process.env.NODE_ENV ??= "test";
  const vitest = await createVitest("test", {
    ...options, run: true, watch: false, reporters: [{}], coverage: { enabled: false }, typecheck: { enabled: false },
    cache: false, includeTaskLocation: true, maxWorkers: 1, bail: 0, allowOnly: true, update: options.update ?? false,
  });
  process.env.TMPDIR = TMPDIR;
  for (const { config } of vitest.projects) {
    const hasOwnWay = config.runner || config.browser?.enabled || config.experimental?.viteModuleRunner === false;
    if (hasOwnWay || !/^(forks|threads)$/.test(config.pool)) continue;
    Object.assign(config, { runner, pool: "forks", isolate: true, includeTaskLocation: true });
  }
  return vitest;
}

mkdirSync(temp, { recursive: true });
warm.dropMailToTheDead();
const vitest = await startVitest();
rmSync(join(temp, "socket"), { force: true });
const server = warm.inFolder(temp, (name) => createServer().listen(name));

// To vitest the end of a worker is a fatal error. Here it is one run's outcome.
for (const event of ["unhandledRejection", "uncaughtException"]) process.removeAllListeners(event).on(event, () => {});

// Version 2 has other names for these, and its specifications lead to another form of the project.
const isOld = !vitest.runTestSpecifications;
const specifications = await (isOld ? vitest.globTestSpecs() : vitest.globTestSpecifications());
const projectIn = (specification) => (isOld ? specification[0] : specification.project);
const runIn = (project, file) => isOld
  ? vitest.runFiles([project.createSpec(file, "forks")], false)
  : vitest.runTestSpecifications([project.createSpecification(file)], false);

const firstRuns = new Map();
let worker;

function projectsOf(file) {
  const own = specifications.filter((spec) => spec.moduleId === file && spec.pool !== "typescript");
  const isTaken = own.length > 0 && own.every((spec) => projectIn(spec).config.runner === runner);
  if (!isTaken) throw new Error("this file cannot be run warm");
  return own.map(projectIn).sort((a, b) => vitest.projects.indexOf(a) - vitest.projects.indexOf(b));
}

const projectOf = (file) => projectsOf(file)[place];

// suits reports whether the worker may make a run. It never turns to another file, which would get what this one has
// added to expect.
function suits({ file, fresh, careful }) {
  return worker.file === file && !worker.spent && !fresh && !(careful && worker.keepsPackages && worker.tainted);
}

async function startWorker(file) {
  const project = projectOf(file);
  const connected = once(server, "connection");
  const ended = runIn(project, file).catch(() => {}).then(() => []);
  const [socket] = await Promise.race([connected, ended]);
  if (!socket) throw new Error("the worker did not start");
  const lines = createInterface({ input: socket }).on("error", () => {})[Symbol.asyncIterator]();
  const next = () => lines.next().then(({ value }) => value && JSON.parse(value), () => undefined);
  socket.on("error", () => {});
  return { file, socket, next, ended, runs: 0, ...(await next()) };
}

// retire lets an idle worker finish, and kills one that is stuck.
async function retire(stuck) {
  const { socket, pid, ended } = worker;
  worker = undefined;
  socket.end();
  try {
    if (stuck || !(await warm.within(1000, ended))) process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
  await ended;
}

await warm.serve(async (request) => {
  if (worker && !suits(request)) await retire();
  worker ??= await startWorker(request.file);
  worker.tainted ??= request.settings.site > 0;
  const reused = worker.runs++ > 0;
  const loading = !firstRuns.has(request.file) ? NEW_FILE_MS : (reused ? 1 : 3) * firstRuns.get(request.file);
  const room = loading + STUCK_MS + EACH_TEST_MS * request.settings.tests;
  const started = performance.now();
  worker.socket.write(`${JSON.stringify(request)}\n`);
  const reply = await warm.within(request.timeout + room, worker.next(), { timedOut: true });
  const elapsed = performance.now() - started;
  if (!firstRuns.has(request.file)) firstRuns.set(request.file, Math.min(elapsed, NEW_FILE_MS / 4));
  if (reply?.report) Object.assign(worker, { spent: reply.spent, keepsPackages: reply.keepsPackages });
  else await retire(true);
  return { ...reply, shared: reused && reply?.keepsPackages, elapsed, projects: projectsOf(request.file).length };
});
