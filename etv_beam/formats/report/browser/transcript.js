// The page's text: its fields, and its blocks with their roles and tables.

/** In characters. A paragraph of such lines would wrap raggedly, so they run together. */
const LONG_LINE = 50;

/** Nodes for all of it. Each word, block and field gets the `label` that stands for it. */
function transcript(content, matches) {
  const { text, words } = content;
  let next = 0;

  // Blocks and cells come in the order of their words.
  function stretch(start, end) {
    const nodes = [];
    for (; next < words.length && words[next].end <= end; next++) {
      const word = words[next];
      if (!word.spelling) continue;
      nodes.push(...marked(text, matches, start, word.start));
      const spelling = word.unread ? [] : marked(text, matches, word.start, word.end);
      nodes.push((word.label = html("span", { class: "word" }, spelling)));
      start = word.end;
    }
    return [...nodes, ...marked(text, matches, start, end)];
  }

  function cell([start, end, rowspan, colspan, isHeader]) {
    return html(isHeader ? "th" : "td", { rowspan, colspan, dir: "auto" }, stretch(start, end));
  }

  function body({ role, rows, span }) {
    if (!rows) {
      const lines = text.slice(...span).split("\n").slice(0, -1);
      const flows = role !== "code" && lines.every((line) => line.length > LONG_LINE);
      const attributes = { dir: "auto", class: flows ? "flowing" : null };
      return html(role === "title" ? "h3" : "p", attributes, stretch(...span));
    }
    const table = html("table", {}, rows.map((cells) => html("tr", {}, cells.map(cell))));
    return html("div", { class: "scroller" }, table);
  }

  function section(block) {
    const { role, level } = block;
    const name = `${role.replace("_", " ")} ${level ?? ""}`.trim();
    // Plain text is the rule, and a label on each paragraph would hide the exceptions.
    if (role !== "text") block.label = html("button", { class: "role" }, name);
    const attributes = { class: "block", "data-role": role, "data-level": level };
    return html("div", attributes, block.label ?? [], body(block));
  }

  function part(value) {
    if (typeof value === "boolean") return value ? "☑ checked" : "☐ unchecked";
    return typeof value === "string" ? value : marked(text, matches, ...value);
  }

  function row(field) {
    return (field.label = html("tr", { tabindex: 0 },
      html("th", { scope: "row", dir: "auto" }, part(field.name)),
      html("td", { dir: "auto" }, part(field.value)),
      html("td", {}, `${field.percent}%`)));
  }

  const fields = html("div", { class: "block" },
    html("span", { class: "role" }, "fields"),
    html("table", { class: "fields" }, content.fields.map(row)));
  return [content.fields.length ? fields : [], noteOn(content), content.blocks.map(section)].flat();
}

function noteOn({ text, words }) {
  const note = (message) => html("p", { class: "note" }, message);
  if (!text && !words.length) return note("No text was found on this page.");
  if (!words.length || !words.every((word) => word.unread)) return [];
  return note(`Found ${counted(words.length, "word")} on this page, but read none.`);
}

const FAILURES_AROUND = 100;

/** One failure among its neighbours, so that their causes can be read at a glance. */
function failureCards(failure, listed, pattern) {
  const all = listed.filter((entry) => entry.failed);
  const at = all.indexOf(failure);
  const shown = all.slice(Math.max(at - FAILURES_AROUND, 0), at + FAILURES_AROUND + 1);
  const cards = shown.map((entry) =>
    html("article", { "aria-current": entry === failure || null },
      html("h3", {}, highlighted(entry.source, pattern)),
      html("p", { class: "bad" }, highlighted(entry.message, pattern)),
      html("small", {}, `${placeOf(entry)} · `, highlighted(causeOf(entry), pattern))));
  const rest = all.length - shown.length;
  return [...cards, html("p", { class: "note" }, rest ? `The list has ${figures(rest)} more.` : "")];
}
