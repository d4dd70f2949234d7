// The review: what is listed, which page is open, and what is picked on it.
// The choices live in the address, so that Back, a reload and a bookmark all restore them.

const DEFAULTS = { query: "", show: "all", sort: "name", under: 90, entry: -1, view: "list" };
const TYPING_PAUSE_MS = 120;
const NOTICE_MS = 1500;

const state = { ...DEFAULTS };
const viewer = new Viewer();
const list = new PageList((entry) => visit(entry));
let search = { query: "", pattern: null, hits: null, missed: 0 };
/** The open page: its `content`, `matches`, the `match` and the `picked` thing, if any. */
let current = null;
/** What each element in the text or on the image stands for. */
const things = new WeakMap();
/** Work that waits for a file checks these, as the reviewer may have moved on. */
const latest = { listing: 0, opening: 0 };

function remember(how = "replaceState") {
  const changed = Object.entries(state).filter(([name, value]) => value !== DEFAULTS[name]);
  history[how](null, "", `#${new URLSearchParams(changed)}`);
}

function restore() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [name, usual] of Object.entries(DEFAULTS)) {
    const [control, value] = [byId(name), given.get(name) ?? usual];
    if (control) {
      control.value = value;
      if (!control.value) control.value = usual; // it has no such option
    }
    state[name] = usual.constructor(control?.value ?? value);
  }
  setView(state.view === "page" ? "page" : "list");
  return refresh(entries[state.entry]);
}

/** Only a narrow window shows one at a time. */
function setView(view) {
  document.body.dataset.view = state.view = view;
}

function complain(message) {
  Object.assign(byId("problem"), { textContent: message, hidden: !message });
}

/** Lists what the choices select, and opens `wanted` if it is among that, or else the first. */
async function refresh(wanted) {
  const [turn, query] = [++latest.listing, state.query];
  byId("batch").ariaBusy = true;
  if (query !== search.query || search.missed) {
    const pattern = patternFor(query);
    const found = pattern && (await searchBatch(pattern, (share) => {
      if (turn === latest.listing) byId("found").value = `Searching… ${Math.floor(100 * share)}%`;
      return turn === latest.listing;
    }));
    if (turn !== latest.listing) return;
    search = { query, pattern, hits: null, missed: 0, ...found };
  }
  const listed = chosen(state).filter((entry) => search.hits?.has(entry) ?? true);
  list.show(listed, { ...search, under: state.under });
  describe(listed);
  await openEntry(listed.includes(wanted) ? wanted : listed[0]);
  if (turn === latest.listing) byId("batch").ariaBusy = false;
}

function describe(listed) {
  const { hits, missed } = search;
  const matching = (failed) => listed.filter((entry) => hits?.get(entry) && !entry.failed === !failed);
  const total = matching(false).reduce((sum, page) => sum + hits.get(page), 0);
  const named = listed.filter((entry) => hits?.get(entry) === 0).length;
  const hidden = hits ? hits.size - listed.length : 0;
  byId("found").value = dotted(
    hits?.size === 0 && "No match",
    total && `${counted(total, "match", "matches")} on ${counted(matching(false).length, "page")}`,
    matching(true).length && counted(matching(true).length, "failure"),
    named && `${figures(named)} by name`,
    hidden && `${figures(hidden)} hidden by the filter`,
    missed && `${counted(missed, "page")} not searched`,
  );
  byId("next-match").disabled = byId("previous-match").disabled = !hits || !listed.length;
  byId("nothing").textContent = entries.length ? "Nothing matches." : "No page was read.";
  byId("nothing").hidden = listed.length > 0;
  if (!listed.length) setView("list");
}

function visit(entry) {
  remember("pushState");
  setView("page");
  const opened = openEntry(entry);
  if (!list.pane.checkVisibility()) byId(entry.failed ? "failures" : "text").focus();
  return opened;
}

/** Whether it is now open. */
async function openEntry(entry) {
  const turn = ++latest.opening;
  const main = document.querySelector("main");
  state.entry = entry?.id ?? DEFAULTS.entry;
  if (entry && main.checkVisibility()) setView("page"); // it stays if the window narrows
  remember();
  list.select(entry);
  showHeading(entry);
  complain(search.problem ?? "");
  current = null;
  main.ariaBusy = true;
  if (entry?.failed) {
    main.dataset.shows = "failure";
    byId("failures").replaceChildren(...failureCards(entry, list.entries, search.pattern));
    reveal(byId("failures").querySelector("[aria-current]"), byId("failures"));
  } else {
    const isHeld = entry && held("layout", entry) && held("text", entry) !== undefined;
    if (!isHeld) for (const id of ["stage", "text", "picked"]) byId(id).replaceChildren();
    main.dataset.shows = entry ? "page" : "nothing";
    const content = entry && (await contentOf(entry).catch((error) => error));
    if (turn !== latest.opening) return false;
    if (content instanceof Error) complain(content.message);
    else if (content) showPage(entry, content);
  }
  main.ariaBusy = false;
  return true;
}

function showHeading(entry) {
  const at = list.entries.indexOf(entry);
  byId("position").value = at + 1;
  byId("length").textContent = `of ${figures(list.entries.length)}`;
  byId("previous-page").disabled = at <= 0;
  byId("next-page").disabled = at + 1 >= list.entries.length;
  byId("title").replaceChildren();
  if (!entry) return;
  const matches = matchesIn(entry.source, search.pattern);
  const split = entry.source.length - nameOf(entry).length;
  const folder = html("span", { class: "folder" }, marked(entry.source, matches, 0, split));
  const sure = !entry.failed && !isBlank(entry) && `${percentOf(entry)}% sure`;
  filled(byId("title"), { title: entry.source },
    html("bdi", {}, folder, marked(entry.source, matches, split)),
    html("small", {}, dotted(placeOf(entry), entry.key && `key ${entry.key}`, sure)));
}

const needsCheck = (word) => word.unread || word.percent < state.under;

function showPage(page, content) {
  const matches = matchesIn(content.text, search.pattern);
  current = { content, matches };
  viewer.show(content);
  byId("text").replaceChildren(filled(new DocumentFragment(), {}, transcript(content, matches)));
  byId("text").scrollTo(0, 0);
  for (const thing of [...content.words, ...content.blocks, ...content.fields]) {
    for (const element of [thing.box, thing.label].filter(Boolean)) {
      things.set(element, thing);
      if (needsCheck(thing)) element.classList.add(thing.unread ? "unread" : "doubtful");
    }
  }
  for (const match of matches) {
    const overlaps = (start, end) => start < match.end && end > match.start;
    const holdsIt = (part) => Array.isArray(part) && overlaps(...part);
    match.boxes = [
      ...content.words.filter((word) => word.spelling && overlaps(word.start, word.end)),
      ...content.fields.filter(({ name, value }) => holdsIt(name) || holdsIt(value)),
    ].map(({ box }) => box);
  }
  flag("match", matches.flatMap(({ boxes }) => boxes));
  const count = toCheck(page, state.under);
  byId("to-check").textContent = `${count ? figures(count) : "None"} here`;
  pick(null);
  if (matches.length) showMatch(matches[0]);
  else if (state.sort === "word") pick(leastSure(content.words.filter(needsCheck)));
}

function leastSure(words) {
  const rank = (word) => (word.unread ? -1 : word.percent);
  return words.toSorted((a, b) => rank(a) - rank(b))[0];
}

function showMatch(match) {
  current.match = match;
  flag("current", [...(match.marks ?? []), ...match.boxes]);
  reveal(match.marks?.[0], byId("text"));
  reveal(match.boxes[0], viewer.pane);
}

/** Marks a word, a block or a field on both sides, and brings it into sight. */
function pick(thing) {
  if (!current) return;
  current.picked = thing;
  flag("picked", [thing?.box, thing?.label]);
  byId("picked").replaceChildren();
  if (!thing) return;
  if ("spelling" in thing) {
    const verdict = thing.unread ? "Found, but not read" : `${thing.percent}% sure`;
    filled(byId("picked"), {}, current.content.image ? viewer.closeUp(thing.quad) : [],
      html("div", {},
        html("b", { dir: "auto" }, thing.unread ? "" : thing.spelling),
        html("span", { class: needsCheck(thing) ? "low" : "quiet" }, verdict)));
  }
  reveal(thing.box, viewer.pane);
  reveal(thing.label, byId("text"));
}

/** Keeps the image at the place to which the text has scrolled. What was singled out goes first. */
function followText() {
  const pane = byId("text");
  if (!current || [...pane.querySelectorAll(".picked, .current")].some((e) => isInSight(e, pane))) {
    return;
  }
  // From the top of the pane to its bottom, so that the first and the last line both get a turn.
  const progress = pane.scrollTop / Math.max(pane.scrollHeight - pane.clientHeight, 1);
  const level = pane.getBoundingClientRect().top + progress * pane.clientHeight;
  const words = current.content.words.filter((word) => word.label);
  const word = words.find(({ label }) => label.getBoundingClientRect().bottom > level);
  reveal((word ?? words.at(-1))?.box, viewer.pane, "smooth");
}

function thingAt(element) {
  while (element && !things.has(element)) element = element.parentElement;
  return things.get(element);
}

// Each of these takes a `way`, which is 1 for forward and -1 for back.

function openAt(place) {
  const entry = list.entries[clamp(place, 0, list.entries.length - 1)];
  return entry === list.selected ? showHeading(entry) : openEntry(entry);
}

const stepPage = (way) => openAt(list.entries.indexOf(list.selected) + way);

/** The nearest listed entry that passes the test, going round past the end. */
function nextEntry(way, test) {
  const at = list.entries.indexOf(list.selected);
  const others = [...list.entries.slice(at + 1), ...list.entries.slice(0, at)];
  return [...(way > 0 ? others : others.reverse()), list.selected].find((e) => e && test(e));
}

/** The first or the last. */
const endOf = (items, way) => items.at(way > 0 ? 0 : -1);

function nextWord(way, test = () => true) {
  const words = current?.content.words ?? [];
  const at = words.indexOf(current?.picked);
  const ahead = at < 0 ? words : way > 0 ? words.slice(at + 1) : words.slice(0, at);
  return endOf(ahead.filter(test), way);
}

const stepWord = (way) => pick(nextWord(way) ?? current?.picked);

async function stepDoubt(way) {
  const word = nextWord(way, needsCheck);
  if (word) return pick(word);
  const page = nextEntry(way, (entry) => FILTERS.check(entry, state.under));
  if (!page) return (byId("to-check").textContent = "None in the list");
  if (await openEntry(page)) pick(current && endOf(current.content.words.filter(needsCheck), way));
}

async function stepMatch(way) {
  if (byId("query").value !== search.query) return choose("query");
  if (!search.hits || !list.entries.length) return;
  if (!document.querySelector("main").checkVisibility()) {
    setView("page");
    return openEntry(list.selected);
  }
  const match = current?.matches[current.matches.indexOf(current.match) + way];
  if (match) return showMatch(match);
  const isOpen = await openEntry(nextEntry(way, () => true));
  if (isOpen && current?.matches.length) showMatch(endOf(current.matches, way));
}

let typing;

/** Takes a control's value. Clearing the search or moving the threshold keeps the open page. */
function choose(name) {
  clearTimeout(typing);
  state[name] = DEFAULTS[name].constructor(byId(name).value);
  const stays = name === "under" || (name === "query" && !state.query);
  remember();
  return refresh(stays ? list.selected : null);
}

function copyText() {
  if (!current) return;
  const text = current.content.plain ?? current.content.text;
  // Unlike navigator.clipboard, this also works where the report is served without HTTPS.
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  byId("copy").textContent = document.execCommand("copy") ? "Copied" : "Not copied";
  document.removeEventListener("copy", fill);
  setTimeout(() => (byId("copy").textContent = "Copy text"), NOTICE_MS);
}

function showList() {
  setView("list");
  remember();
  list.pane.focus();
}

function showFailures() {
  remember("pushState");
  byId("show").value = "failures";
  byId("query").value = state.query = "";
  setView("page");
  return choose("show");
}
