// The list of pages and failures. Only the rows in sight exist, so its length costs nothing.

class PageList {
  static SPARE_ROWS = 4;
  static SNIPPET = { before: 12, after: 80 };
  pane = byId("list");
  rowHeight = parseFloat(getComputedStyle(this.pane).getPropertyValue("--row-height"));
  entries = [];

  constructor(onChoice) {
    this.pane.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.select(this.selected)).observe(this.pane);
    this.pane.addEventListener("click", ({ target }) => {
      const row = target.closest(".row");
      if (row) onChoice(this.entries[row.ariaPosInSet - 1]);
    });
  }

  /** `hits` has each entry's number of matches. */
  show(entries, { under, pattern, hits }) {
    Object.assign(this, { entries, under, pattern, hits });
    this.pane.hidden = !entries.length;
    byId("rows").style.height = `${entries.length * this.rowHeight}px`;
    this.pane.scrollTop = 0;
  }

  get rowsInSight() {
    return Math.ceil(this.pane.clientHeight / this.rowHeight);
  }

  select(entry) {
    this.selected = entry;
    const top = this.entries.indexOf(entry) * this.rowHeight;
    const { scrollTop, clientHeight } = this.pane;
    this.pane.scrollTop = clamp(scrollTop, top + this.rowHeight - clientHeight, top);
    this.pane.setAttribute("aria-activedescendant", entry ? `row-${entry.id}` : "");
    this.draw();
  }

  draw() {
    const { SPARE_ROWS } = PageList;
    const first = Math.max(Math.floor(this.pane.scrollTop / this.rowHeight) - SPARE_ROWS, 0);
    const shown = this.entries.slice(first, first + this.rowsInSight + 2 * SPARE_ROWS);
    byId("rows").replaceChildren(...shown.map((entry, at) => this.row(entry, first + at)));
  }

  row(entry, at) {
    const attributes = {
      id: `row-${entry.id}`,
      class: "row",
      role: "option",
      title: entry.source,
      style: `top: ${at * this.rowHeight}px`,
      "aria-selected": entry === this.selected,
      "aria-posinset": at + 1,
      "aria-setsize": this.entries.length,
    };
    const number = entry.count > 1 || (entry.failed && entry.number) ? ` p. ${entry.number}` : "";
    const name = html("span", { class: "name" },
      html("bdi", {}, highlighted(nameOf(entry), this.pattern)), html("small", {}, number));
    const matches = this.hits?.get(entry);
    return html("div", attributes, name, this.verdict(entry),
      html("small", {}, this.detail(entry, matches)),
      html("small", {}, matches ? counted(matches, "match", "matches") : ""));
  }

  verdict(entry) {
    if (entry.failed) return html("span", { class: "bad" }, "Failed");
    if (isBlank(entry)) return html("small", {}, entry.fields ? "No text" : "Blank");
    const percent = percentOf(entry);
    return html("span", { class: percent < this.under ? "low" : "quiet" }, `${percent}%`);
  }

  detail(entry, matches) {
    if (entry.failed) return highlighted(entry.message, this.pattern);
    if (matches) return this.snippet(held("text", entry));
    const doubtful = toCheck(entry, this.under) - entry.unread;
    const notes = [
      doubtful && html("span", { class: "low" }, `${figures(doubtful)} doubtful`),
      entry.unread && html("span", { class: "bad" }, `${figures(entry.unread)} not read`),
      entry.tables && counted(entry.tables, "table"),
      entry.fields && counted(entry.fields, "field"),
    ].filter(Boolean);
    return notes.flatMap((note, at) => (at ? [" · ", note] : note));
  }

  snippet(text) {
    const { before, after } = PageList.SNIPPET;
    const [match] = matchesIn(text, this.pattern);
    const start = Math.max(match.start - before, 0);
    return [start ? "…" : "", ...marked(text.replaceAll(UNREAD, "…"), [match], start, match.end + after)];
  }
}
