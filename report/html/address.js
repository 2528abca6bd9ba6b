// This part keeps the search, the filters and the row that was opened last in the address, as in
// #q=fee&tests=vacuous&finding=3fa9c1d27b04.

const lists = [];

let currentRow = null;

function address(row) {
  const pairs = [["q", search.value], ...lists.map((list) => [list.id, list.label]), [row?.kind, row?.key]];
  const query = String(new URLSearchParams(pairs.filter(([, value]) => value)));
  return "#" + query.replaceAll("%3A", ":").replaceAll("%2F", "/");
}

const linkedRows = new WeakMap();

function linkTo(link, kind, key) {
  linkedRows.set(link, { kind, key });
  link.href = address({ kind, key });
  link.onclick = () => {
    if (link.hash === location.hash) loadAddress(); // No event comes of a link to where the page is.
  };
}

function updateLinks() {
  for (const link of document.querySelectorAll(".rows a")) link.href = address(linkedRows.get(link));
}

function saveAddress() {
  forgetHiddenRow();
  updateLinks();
  try {
    history.replaceState(null, "", address(currentRow));
  } catch {
    // A sandboxed frame refuses this, and so does Safari if it comes too often. The links still work.
  }
}

function noteRow(kind, key, opens) {
  if (opens) currentRow = { kind, key };
  else if (currentRow?.kind === kind && currentRow.key === key) currentRow = null;
  saveAddress();
}

// forgetHiddenRow keeps the address from naming a row that its own search or filter leaves out.
function forgetHiddenRow() {
  const list = lists.find(({ kind }) => kind === currentRow?.kind);
  if (!list?.items.find(({ key }) => key === currentRow.key)?.element?.isConnected) currentRow = null;
}

// loadAddress shows what the address says. A search or a filter that would hide its row gives way.
function loadAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  search.value = query.get("q") ?? "";
  for (const list of lists) list.label = list.labels.find((label) => label === query.get(list.id)) ?? null;
  const list = lists.find(({ kind }) => query.has(kind));
  const key = list && query.get(list.kind);
  const item = list?.items.find((item) => item.key === key);
  if (item && !holds(item, searchWords())) search.value = "";
  if (item && !item.labels.includes(list.label)) list.label = null;
  for (const each of lists) each.refresh();
  const missing = document.getElementById("missing");
  missing.hidden = !list || Boolean(item);
  missing.textContent = missing.hidden ? "" : printable(`This report has no ${list.kind} ${key}.`);
  currentRow = item && { kind: list.kind, key };
  if (!item) return;
  list.reveal(item);
  saveAddress();
}

