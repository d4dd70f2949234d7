// The batch: its pages and failures, their filters and orders, and the parts that load on demand.

const UNREAD = "\ufffc";
const { about, rows, parts } = JSON.parse(byId("data").textContent);

const pages = rows.map(
  ([source, key, number, count, confidence, least, unread, doubtful, tables, fields], index) => (
    { source, key, number, count, confidence, least, unread, doubtful, tables, fields, index }
  ),
);
const failures = about.failures.map(([source, key, number, stage, error, message]) => (
  { source, key, number, stage, error, message, failed: true }
));
/** A page that failed stands among its document's others. */
const entries = [...pages, ...failures].sort(
  (a, b) => (a.source > b.source) - (a.source < b.source) || a.number - b.number,
);
entries.forEach((entry, id) => (entry.id = id));

const nameOf = (entry) => entry.source.split(/[/\\]/).pop() || entry.source;
const placeOf = ({ number, count }) =>
  !number ? "whole document" : count ? `page ${number} of ${count}` : `page ${number}`;
/** Rounded down, as a word's is. */
const percentOf = (page) => Math.floor(Math.round(page.confidence * 1000) / 10);
const isBlank = (page) => page.confidence === null;
const toCheck = (page, under) => page.unread + page.doubtful[about.thresholds.indexOf(under)];

const ofPages = (test) => (entry, under) => !entry.failed && test(entry, under);
const FILTERS = {
  all: () => true,
  check: ofPages(toCheck),
  unsure: ofPages((page, under) => !isBlank(page) && percentOf(page) < under),
  unread: ofPages((page) => page.unread),
  blank: ofPages(isBlank),
  tables: ofPages((page) => page.tables),
  fields: ofPages((page) => page.fields),
  failures: (entry) => entry.failed,
};
/** What has no confidence comes after all that has. */
const LAST = Number.MAX_SAFE_INTEGER;
const ORDERS = {
  name: (entry) => entry.id,
  page: (entry) => entry.confidence ?? LAST,
  word: (entry) => (entry.unread ? -1 : (entry.least ?? LAST)),
  count: (entry, under) => (entry.failed ? LAST : -toCheck(entry, under)),
};

function chosen({ show, sort, under }) {
  const rank = ORDERS[sort];
  return entries
    .filter((entry) => FILTERS[show](entry, under))
    .sort((a, b) => rank(a, under) - rank(b, under));
}

/** Each data file calls this. */
function receive(edition, name, values) {
  if (edition === about.edition) parts[name] = values;
}

const loading = new Map();

function loadPart(name) {
  if (parts[name]) return Promise.resolve();
  if (!loading.has(name)) {
    const path = `${about.folder}/${name}.js`;
    const script = html("script", { src: `${path}?${about.edition}` });
    const ended = new Promise((resolve) => (script.onload = script.onerror = resolve));
    document.head.append(script);
    loading.set(name, ended.then(({ type }) => {
      script.remove();
      loading.delete(name);
      if (parts[name]) return;
      throw new Error(
        type === "error"
          ? `${path} is missing. Keep the report's folders beside it.`
          : `${path} is from another run, or damaged. Reload the report.`,
      );
    }));
  }
  return loading.get(name);
}

const partOf = (kind, page) => `${kind}-${Math.floor(page.index / about.pagesAPart)}`;
const held = (kind, page) => parts[partOf(kind, page)]?.[page.index % about.pagesAPart];

/** A layout is many times the size of its text, so only the latest few parts are kept. */
const KEPT_LAYOUTS = 8;

async function contentOf(page) {
  const name = partOf("layout", page);
  await Promise.all([loadPart(name), loadPart(partOf("text", page))]);
  const others = Object.keys(parts).filter((other) => /^layout-[^0]/.test(other) && other !== name);
  for (const other of others.slice(0, -KEPT_LAYOUTS)) delete parts[other];
  const [text, layout] = [held("text", page), held("layout", page)];
  const words = layout.words.map(([start, end, percent, ...quad]) => {
    const spelling = text.slice(start, end);
    return { start, end, percent, quad, spelling, unread: spelling === UNREAD };
  });
  const copies = (records) => records.map((record) => ({ ...record }));
  return { ...layout, text, words, blocks: copies(layout.blocks), fields: copies(layout.fields) };
}
