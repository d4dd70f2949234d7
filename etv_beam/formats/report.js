const sections = [...document.querySelectorAll("section")];

document.querySelector("input").addEventListener("input", ({ target }) => {
  const terms = target.value.split(/\s+/).filter(Boolean);
  const escaped = terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const phrase = new RegExp(escaped.join("\\s+"), "gi");
  const anyTerm = new RegExp(escaped.join("|"), "i");
  const highlight = new Highlight();
  for (const box of document.querySelectorAll(".hit")) box.classList.remove("hit");

  for (const section of sections) {
    const before = highlight.size;
    for (const { firstChild: node } of terms.length ? section.querySelectorAll("h2, p") : []) {
      for (const { index, 0: text } of node.data.matchAll(phrase)) {
        const ends = { startOffset: index, endOffset: index + text.length };
        highlight.add(new StaticRange({ startContainer: node, endContainer: node, ...ends }));
      }
    }
    const matches = highlight.size > before;
    section.hidden = terms.length > 0 && !matches;
    for (const box of matches ? section.querySelectorAll("polygon") : []) {
      box.classList.toggle("hit", anyTerm.test(box.textContent.replace(/ \(\d+%\)$|^not read$/, "")));
    }
  }
  CSS.highlights.set("hit", highlight);
  const shown = sections.filter((section) => !section.hidden).length;
  document.querySelector("output").value = terms.length ? `${shown} of ${sections.length} pages` : "";
});
