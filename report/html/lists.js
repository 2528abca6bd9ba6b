// This part draws a list of rows, with its filters and its count.

// So many rows are drawn at a time, whatever the size of the report.
const pageSize = 100;

// A List fills a section. Each row has a key for links, the labels that filter it, and views of its summary and body.
class List {
  label = null;
  #matches = [];
  #count = draw(el("span count"));
  #rows = draw(el("div rows"));
  #more = draw(el("button more", "Show more"));
  #buttons;

  // id names the section and its filter in the address, and kind names one of its rows there.
  constructor({ id, kind, items, labels, nothing }) {
    Object.assign(this, { id, kind, items, nothing });
    this.labels = labels.filter((label) => items.some((item) => item.labels.includes(label)));
    this.#buttons = this.labels.map((label) => this.#filterButton(label));
    this.#count.role = "status";
    this.#more.onclick = () => this.#extend().firstChild.focus();
    const filters = draw(el("div filters"));
    filters.append(...this.#buttons);
    document.getElementById(id).append(this.#count, filters, this.#rows, this.#more);
  }

  #filterButton(label) {
    const button = draw(el("button"));
    button.value = label;
    button.onclick = () => {
      this.label = this.label === label ? null : label;
      this.refresh();
      saveAddress();
    };
    return button;
  }

  // A row is drawn once, so whatever is open in it stays open when it is filtered out and in again.
  #element(item) {
    if (!item.element) {
      item.element = draw(fold(item.summary(), item.body, item.open));
      item.element.firstChild.onclick = () => noteRow(this.kind, item.key, !item.element.open);
    }
    return item.element;
  }

  #extend() {
    const drawn = this.#rows.childElementCount;
    const next = this.#matches.slice(drawn, drawn + pageSize).map((item) => this.#element(item));
    this.#rows.append(...next);
    this.#more.hidden = this.#rows.childElementCount >= this.#matches.length;
    return next[0];
  }

  refresh() {
    const words = searchWords();
    const found = this.items.filter((item) => holds(item, words));
    const having = (label) => found.filter((item) => item.labels.includes(label));
    for (const button of this.#buttons) {
      button.textContent = `${button.value} ${having(button.value).length}`;
      button.ariaPressed = String(button.value === this.label);
    }
    this.#matches = this.label ? having(this.label) : found;
    const [some, all] = [this.#matches.length, this.items.length];
    this.#count.textContent = some === all ? all : `${some} of ${all}`;
    this.#rows.replaceChildren();
    if (!this.#extend()) this.#rows.append(draw(el("p", all ? "Nothing matches." : this.nothing)));
  }

  // reveal opens one of the rows that match, and goes there.
  reveal(item) {
    const index = this.#matches.indexOf(item);
    while (this.#rows.childElementCount <= index) this.#extend();
    unfold(item.element);
    item.element.firstChild.focus({ preventScroll: true });
    item.element.scrollIntoView();
  }
}

