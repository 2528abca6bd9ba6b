// This part matches rows with the search, and marks what it found.

const search = document.getElementById("search");

const searchWords = () => search.value.toLowerCase().split(/\s+/).filter(Boolean);

// holds reports whether a row has all the words somewhere, be it open or not.
function holds(item, words) {
  if (words.length === 0) return true;
  item.text ??= textOf([item.key, item.summary(), item.body()]).toLowerCase();
  return words.every((word) => item.text.includes(word));
}

// highlight marks the words in the rows, where the browser can do so without a change to the page.
function highlight() {
  if (!CSS.highlights) return;
  const marks = new Highlight(), words = searchWords();
  for (const rows of words.length ? document.querySelectorAll(".rows:has(details)") : []) {
    const walker = document.createTreeWalker(rows, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      for (const range of words.flatMap((word) => rangesOf(walker.currentNode, word))) marks.add(range);
    }
  }
  CSS.highlights.set("found", marks);
}

function rangesOf(node, word) {
  const text = node.data.toLowerCase(), ranges = [];
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
    const end = at + word.length;
    ranges.push(new StaticRange({ startContainer: node, startOffset: at, endContainer: node, endOffset: end }));
  }
  return ranges;
}

