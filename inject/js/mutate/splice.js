// A Splice adds text around stretches of a file, and moves no line. Stretches nest, and outer ones are added first.
class Splice {
  constructor(text) {
    this.text = text;
    this.edits = [];
  }

  wrap(from, to, open, close) {
    const order = this.edits.length + 1;
    this.edits.push({ at: from, order, text: open }, { at: to, order: -order, text: close });
  }

  insert(at, text, drop = 0) {
    this.edits.push({ at, order: this.edits.length + 1, text, drop });
  }

  // prepend puts a statement first in a block or a program, behind its directives and leading comments.
  prepend(block, statement) {
    const at = Splice.opening(block);
    this.insert(at, (block.directives?.length ? ";" : "") + statement);
  }

  static opening(block) {
    if (block.directives?.length) return block.directives.at(-1).end;
    return block.type === "Program" ? (block.body[0]?.start ?? block.end) : block.start + 1;
  }

  toString() {
    let out = "";
    let done = 0;
    for (const edit of [...this.edits].sort((a, b) => a.at - b.at || a.order - b.order)) {
      out += this.text.slice(done, edit.at) + edit.text;
      done = Math.max(done, edit.at + (edit.drop ?? 0));
    }
    return out + this.text.slice(done);
  }
}
