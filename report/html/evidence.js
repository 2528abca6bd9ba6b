// This part says what the row of a finding, a test or a past fix holds.

const guardsById = Map.groupBy(data.guards, (g) => g.id);

// guardOf returns the entry that a finding is about. One test has several if it guards several defects.
function guardOf(finding) {
  const entries = guardsById.get(finding.guard) ?? [];
  return entries.find((g) => g.name && finding.headline.startsWith(`${g.name} `)) ?? entries[0];
}

const findingsByGuard = Map.groupBy(data.findings, guardOf);

const rowLink = (kind, key, ...text) => wired(el("a", text), (link) => linkTo(link, kind, key));
const links = (...parts) => el("p links", parts);
const cureOf = (finding) => finding.cure && el(`p cure ${toneOf(finding.standing)}`, finding.cure);

// findingSource shows the test that a finding is about, or the lines round it unless its diff has them.
function findingSource(finding, guard) {
  if (guard) return source(guard, finding);
  const inDiff = finding.defect?.diff && finding.defect.file === finding.file;
  return !inDiff && source({ onSubject: finding.onSubject }, finding);
}

function findingBody(finding) {
  const guard = guardOf(finding);
  const approvable = data.command === "review" && finding.standing === "error";
  return [
    cureOf(finding),
    approvable && el("p note", "To accept it as it is: ", el("code", `--approve ${finding.id}`)),
    findingSource(finding, guard),
    finding.middle?.map((text) => el("p", text)),
    diff(finding.defect),
    output(finding.output),
    links(
      el("span kind", `${finding.kind} · ${finding.id}`),
      guard ? rowLink("test", guard.key, guard.label) : finding.guard && el("span", finding.guard),
      rowLink("finding", finding.id, "Link to this finding"),
    ),
  ];
}

function findingRow(finding, i) {
  return {
    key: finding.id,
    labels: [finding.standing],
    open: i === 0 && ["error", "warning"].includes(finding.standing),
    summary: () => [tag(finding.standing), el("span title", finding.headline), el("span aside", place(finding))],
    body: () => findingBody(finding),
  };
}

function trialFold(t, open) {
  const title = [t.defect.kind, place(t.defect)].filter(Boolean).join(" at ");
  return fold([el("span title", title), el("span aside", `result: ${t.result}`)], () => trial(t), open);
}

function guardBody(guard) {
  const trials = guard.trials ?? [];
  const findings = findingsByGuard.get(guard) ?? [];
  const isOnlyEvidence = trials.length === 1 && !guard.assertions?.length;
  return [
    guard.detail && el("p", `It ${guard.detail}.`),
    findings.map((f) => el(`p cure ${toneOf(f.standing)}`, rowLink("finding", f.id, f.headline), f.cure)),
    guard.why && el("p note", `Why it ran: ${guard.why}.`),
    output(guard.output),
    source(guard),
    trials.length > 0 && el("h3", "Trials"),
    trials.map((t) => trialFold(t, isOnlyEvidence)),
    links(rowLink("test", guard.key, "Link to this test")),
  ];
}

// guardTitle lets a long id break between its file and its name.
function guardTitle({ label, file }) {
  const start = label.startsWith(`${file}::`) ? `${file}::` : "";
  return el("span title", el("span file", start), el("span name", label.slice(start.length)));
}

function guardRow(guard) {
  const checks = (guard.assertions ?? []).filter((a) => a.status !== "setup" && a.status !== "waived");
  const fired = checks.filter((a) => a.status === "fired").length;
  const aside = [
    guard.reason,
    guard.strength && `strength: ${guard.strength}`,
    checks.length && `${fired} of ${checks.length} fired`,
  ].filter(Boolean).join(" · ");
  const weak = guard.weak ? ["weak"] : [];
  return {
    key: guard.key,
    labels: [guard.verdict, ...weak, ...checks.map((a) => `has ${a.status}`)],
    open: data.guards.length === 1 && data.findings.length + data.history.length === 0,
    summary: () => [tag(guard.verdict), weak.map(tag), guardTitle(guard), el("span aside", aside)],
    body: () => guardBody(guard),
  };
}

function pastFixBody(fix, short) {
  const finding = data.findings.find((f) => !f.guard && f.headline.includes(` when ${short} "`));
  const guard = guardsById.get(fix.guard)?.find((g) => g.name?.endsWith(short));
  return [
    finding && [cureOf(finding), el("p", "This undoes the fix:"), diff(finding.defect)],
    fix.guard && el("p", guard ? rowLink("test", guard.key, fix.guard) : fix.guard, " fails when the fix is undone."),
    guard?.trials?.map(trial),
    fix.status === "outdated" && el("p", "It can no longer be undone, or the tests do not build without it."),
    links(el("span kind", fix.commit), rowLink("fix", short, "Link to this fix")),
  ];
}

function pastFixRow(fix) {
  const short = fix.commit.slice(0, 7);
  return {
    key: short,
    labels: [fix.status],
    summary: () => [tag(fix.status), el("span title", fix.subject), el("span aside", short)],
    body: () => pastFixBody(fix, short),
  };
}

