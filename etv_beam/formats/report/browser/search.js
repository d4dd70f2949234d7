// Search. One pattern both counts the matches in the batch and marks them on the open page.

const PLAIN_FORMS = [
  [/[‘’‚‛ʼ′´]/g, "'"],
  [/[“”„‟«»″]/g, '"'],
  [/[‐‑‒–—―−]/g, "-"],
  [/⁄/g, "/"],
];
/** Accents, the vowel points of Hebrew and Arabic, and characters of no width. */
const IGNORED = /[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u200b-\u200f\ufeff]/g;
const UNSPACED = /[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff]/;
const LETTER = /[\p{L}\p{M}]/u;
/** A hyphen at the end of a line, or a soft one anywhere. */
const DIVISION = "(?:-\\n+|\\xad\\n*)";
const foldedCharacters = new Map();

function foldCharacter(character) {
  if (!foldedCharacters.has(character)) {
    const plain = (text) => PLAIN_FORMS.reduce((rest, form) => rest.replace(...form), text);
    const bare = plain(plain(character).normalize("NFKD")).replace(IGNORED, "").normalize();
    // By way of capitals, so that ß is ss and both sigmas are one.
    foldedCharacters.set(character, bare.toLowerCase().toUpperCase().toLowerCase());
  }
  return foldedCharacters.get(character);
}

/** The text without the differences that nobody types. */
const fold = (text) => text.replace(/[^\0-\x7f]/gu, foldCharacter).toLowerCase();

/** For folded text, or null for an empty query. A line may end, with a hyphen, within any word. */
function patternFor(query) {
  const characters = [...fold(query).trim().replace(/\s+/g, " ")];
  const pieces = characters.map((character, at) => {
    const [before, after] = [characters[at - 1] ?? "", characters[at + 1] ?? ""];
    if (character === " ") {
      return LETTER.test(before) && LETTER.test(after) ? "(?:\\s+|-\\s*)" : "\\s+";
    }
    const literal = character.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
    if (!after || after === " ") return literal;
    if (UNSPACED.test(character) || UNSPACED.test(after)) return `${literal}\\s*`;
    if (LETTER.test(character) && LETTER.test(after)) return `${literal}${DIVISION}?`;
    return "-/".includes(character) && before ? `${literal}\\n*` : literal;
  });
  return pieces.length ? new RegExp(pieces.join(""), "g") : null;
}

/** Each match's start and end, in the text as it is. */
function matchesIn(text, pattern) {
  if (!pattern) return [];
  const [starts, ends] = [[], []];
  let at = 0;
  for (const character of text) {
    const { length } = foldCharacter(character);
    if (!length && ends.length) ends[ends.length - 1] += character.length;
    for (let unit = 0; unit < length; unit++) {
      starts.push(at);
      ends.push(at + character.length);
    }
    at += character.length;
  }
  return [...fold(text).matchAll(pattern)].map(({ index, 0: { length } }) => (
    { start: starts[index], end: ends[index + length - 1] }
  ));
}

/** A stretch of text as nodes, with a mark in each of its matches, which the match then lists. */
function marked(text, matches, start = 0, end = text.length) {
  const nodes = [];
  for (const match of matches) {
    if (match.start >= end) break;
    const [from, to] = [Math.max(match.start, start), Math.min(match.end, end)];
    if (from >= to) continue;
    const mark = html("mark", {}, text.slice(from, to));
    (match.marks ??= []).push(mark);
    nodes.push(text.slice(start, from), mark);
    start = to;
  }
  return [...nodes, text.slice(start, end)].filter(Boolean);
}

const highlighted = (text, pattern) => marked(text, matchesIn(text, pattern));

const SEARCH_SLICE_MS = 30;
const PARTS_AHEAD = 4;

/**
 * The entries that match, each with its number of matches, and the pages that could not be
 * searched. It gives way to the browser now and then, and ends early if `goesOn(share)` says no.
 */
async function searchBatch(pattern, goesOn) {
  const count = (folded) => folded.match(pattern)?.length ?? 0;
  const result = { hits: new Map(), missed: 0, problem: "" };
  const load = (page) =>
    page && loadPart(partOf("text", page)).catch(({ message }) => (result.problem = message));
  let rested = performance.now();
  for (const entry of [...failures, ...pages]) {
    if (entry.index % about.pagesAPart === 0) {
      load(pages[entry.index + PARTS_AHEAD * about.pagesAPart]);
      await load(entry);
      if (performance.now() - rested > SEARCH_SLICE_MS) {
        await new Promise((resolve) => setTimeout(resolve));
        rested = performance.now();
      }
      if (!goesOn(entry.index / pages.length)) return null;
    }
    const text = entry.failed ? `${entry.message}\n${causeOf(entry)}` : held("text", entry);
    if (text === undefined) result.missed++;
    else entry.folded ??= fold(text);
    entry.foldedName ??= fold(`${entry.source}\n${entry.key ?? ""}`);
    const matches = count(entry.folded ?? "");
    if (matches || count(entry.foldedName)) result.hits.set(entry, matches);
  }
  return result;
}

const causeOf = (failure) => `${failure.error}, at the stage ${failure.stage}`;
