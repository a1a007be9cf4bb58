// The search page. It ranks the records in SECTIONS, which book/_tools/search.py writes.
"use strict";

const FORMULA = /\\\(.*?\\\)/g;
const PIECE = /(?:\\\(.*?\\\)|\S)+/g; // a word with its punctuation; a formula is never cut
const FILLERS = new Set("a an and are do doe for how i in is it of the to what why".split(" "));
const SNIPPET_PIECES = 36;
const MOST_RESULTS = 30;

// What a match is worth in each field, and in a chapter, which teaches what other pages only list.
const WEIGHTS = { names: 3, heading: 1.5, defines: 1.5, text: 1, page: 0.7, code: 0.3 };
const IN_A_CHAPTER = 1.25;

/** One form for "adapters" and "adapter", or "regularized" and "regularisation". */
function stem(word) {
  const singular = word.replace(/(?<=..)ies$/, "y").replace(/(?<=.[^s])s$/, "");
  return singular.replace(/(?<=...[iy])z/, "s").replace(/(?<=...)(ation|ing|ed|e)$/, "");
}

function stems(text) {
  const plain = text.replace(FORMULA, " ").toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
  return (plain.match(/\d+(?:[.,]\d+)*|(?:--)?[\p{L}\d]+/gu) ?? []).map(stem);
}

const records = SECTIONS.map((section) => {
  const fields = Object.keys(WEIGHTS).map((field) => [field, stems(section[field])]);
  return { section, fields: Object.fromEntries(fields), words: new Set(fields.flatMap((f) => f[1])) };
});
const usualLength = records.reduce((sum, r) => sum + r.fields.text.length, 0) / records.length;

/** A test for words. A word that the book lacks may be the start of one that it has. */
function matcher(wanted) {
  const isKnown = /^\d/.test(wanted) || records.some((record) => record.words.has(wanted));
  return (word) => (isKnown ? word === wanted : word.startsWith(wanted));
}

/** How often the matchers match one after another. */
function occurrences(words, phrase) {
  return words.filter((_, at) => phrase.every((matches, i) => matches(words[at + i] ?? ""))).length;
}

/** As in BM25, repeats count for less and less, and for less in a long text. */
function strength(record, phrase) {
  let sum = 0;
  for (const [field, words] of Object.entries(record.fields)) {
    const count = occurrences(words, phrase);
    const damping = 1.2 * (0.5 + (0.5 * words.length) / usualLength);
    const isLong = field === "text" || field === "code";
    sum += WEIGHTS[field] * (isLong ? (2.2 * count) / (count + damping) : Math.min(count, 1));
  }
  return sum;
}

/** The sections that have every word, best first. Rare words count most, and so does their order. */
function rank(phrase, required) {
  const having = required.map((matches) => records.filter((r) => [...r.words].some(matches)));
  const rarity = having.map((some) => Math.log(1 + records.length / some.length));
  const total = rarity.reduce((a, b) => a + b);
  const score = (record) => {
    const apart = required.reduce((sum, m, i) => sum + rarity[i] * strength(record, [m]), 0) / total;
    const together = phrase.length > 1 ? 2 * strength(record, phrase) : 0;
    return (apart + together) * (record.section.teaches ? IN_A_CHAPTER : 1);
  };
  const found = having.reduce((kept, some) => kept.filter((record) => some.includes(record)));
  return found.map((r) => [score(r), r.section]).sort((a, b) => b[0] - a[0]).map((pair) => pair[1]);
}

/** The passage with most of the words, from the start of its sentence if that is near. */
function snippet(section, required) {
  const has = (text) => required.filter((matches) => stems(text).some(matches)).length;
  const isCode = !has(section.text) && has(section.code) > 0;
  const pieces = (isCode ? section.code : section.text).match(PIECE) ?? [];
  const near = pieces.map((piece, at) => has(piece) && has(pieces.slice(at, at + 4).join(" ")));
  const best = section.names ? 0 : Math.max(0, near.indexOf(Math.max(...near)));
  const startsSentence = (at) => at === 0 || /[.!?]$/.test(pieces[at - 1]);
  let start = best;
  while (!startsSentence(start) && best - start < SNIPPET_PIECES / 2) start -= 1;

  const passage = document.createElement(isCode ? "code" : "p");
  if (!startsSentence(start)) passage.append("… ");
  for (const piece of pieces.slice(start, start + SNIPPET_PIECES)) {
    passage.append(has(piece) ? withText("mark", piece) : piece, " ");
  }
  if (start + SNIPPET_PIECES < pieces.length) passage.append("…");
  return passage;
}

function withText(tag, textContent) {
  return Object.assign(document.createElement(tag), { textContent });
}

function result(section, required) {
  const item = document.createElement("li");
  item.append(Object.assign(withText("a", section.heading), { href: section.address }));
  if (section.page !== section.heading) item.append(withText("small", section.page));
  item.append(snippet(section, required));
  return item;
}

function search(query) {
  const words = stems(query);
  const telling = words.filter((word) => !FILLERS.has(word));
  const required = (telling.length ? telling : words).map(matcher);
  const found = words.length ? rank(words.map(matcher), required) : [];
  const list = document.getElementById("fl-results");
  MathJax.typesetClear([list]);
  list.replaceChildren(...found.slice(0, MOST_RESULTS).map((section) => result(section, required)));
  document.getElementById("fl-count").textContent = query.trim() && summary(found.length);
  MathJax.typesetPromise([list]);
}

function summary(count) {
  if (count === 0) return "No section has all of these words. Try fewer, or other ones.";
  if (count === 1) return "One section matches.";
  return `${count} sections match.${count > MOST_RESULTS ? ` Here are the best ${MOST_RESULTS}.` : ""}`;
}

addEventListener("load", async () => {
  await MathJax.startup.promise;
  const input = document.querySelector(".bd-search-container input");
  input.value ||= new URLSearchParams(location.search).get("q") ?? "";
  input.addEventListener("input", () => {
    history.replaceState(null, "", `?${new URLSearchParams({ q: input.value })}`);
    search(input.value);
  });
  search(input.value);
  if (!input.value) input.focus();
});
