// The buttons and the keys, and the start.

const ACTIONS = {
  "next-match": () => stepMatch(1),
  "previous-match": () => stepMatch(-1),
  "next-page": () => stepPage(1),
  "previous-page": () => stepPage(-1),
  "next-doubt": () => stepDoubt(1),
  "previous-doubt": () => stepDoubt(-1),
  "zoom-in": () => viewer.zoomBy(Viewer.STEP),
  "zoom-out": () => viewer.zoomBy(1 / Viewer.STEP),
  fit: () => viewer.fit(),
  turn: () => viewer.turn(),
  boxes: () => viewer.toggleBoxes(),
  copy: copyText,
  "open-list": showList,
  "failure-total": showFailures,
  "open-help": () => byId("help").showModal(),
};

/** For the help: the keys as it names them, and what they do. Then each key's action. */
const KEYS = [
  ["/", "Search", { "/": () => byId("query").select() }],
  ["Enter, Shift+Enter", "Next and previous match", {}],
  ["J, K", "Next and previous page", { j: ACTIONS["next-page"], k: ACTIONS["previous-page"] }],
  ["N, P", "Next and previous word to check", {
    n: ACTIONS["next-doubt"],
    p: ACTIONS["previous-doubt"],
  }],
  ["→, ←", "Next and previous word", { arrowright: () => stepWord(1), arrowleft: () => stepWord(-1) }],
  ["+, -, 0", "Zoom in, zoom out, fit", {
    "+": ACTIONS["zoom-in"],
    "=": ACTIONS["zoom-in"],
    "-": ACTIONS["zoom-out"],
    0: ACTIONS.fit,
  }],
  ["B", "Boxes on or off", { b: ACTIONS.boxes }],
  ["R", "Turn the image", { r: ACTIONS.turn }],
  ["C", "Copy the page's text", { c: copyText }],
  ["L", "Go to the list", { l: showList }],
  ["Esc", "Leave the search, or drop the picked word", { escape: () => pick(null) }],
  ["?", "These keys", { "?": ACTIONS["open-help"] }],
];
const ANYWHERE = Object.assign({}, ...KEYS.map(([, , actions]) => actions));
const IN_LIST = {
  arrowdown: () => stepPage(1),
  arrowup: () => stepPage(-1),
  pagedown: () => stepPage(list.rowsInSight),
  pageup: () => stepPage(-list.rowsInSight),
  home: () => openAt(0),
  end: () => openAt(Infinity),
  enter: () => list.selected && visit(list.selected),
};

function actionFor({ key, target, shiftKey }) {
  const name = key.toLowerCase();
  if (target.matches("input") && name === "escape") return () => target.blur();
  if (target.matches("input:not(#query), select, dialog, dialog *")) return null;
  // The image keeps its arrows, to pan with.
  if (target === viewer.pane && name.startsWith("arrow")) return null;
  if (target === list.pane && IN_LIST[name]) return IN_LIST[name];
  if (name === "enter" && target.matches("tr")) return () => pick(thingAt(target));
  if (name === "enter" && !target.matches("button")) return () => stepMatch(shiftKey ? -1 : 1);
  return target.matches("input") ? null : ANYWHERE[name];
}

addEventListener("keydown", (event) => {
  const isTheBrowsers = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
  const action = !isTheBrowsers && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("popstate", restore);
for (const [id, action] of Object.entries(ACTIONS)) byId(id).addEventListener("click", action);
for (const name of ["show", "sort", "under"]) {
  byId(name).addEventListener("change", () => choose(name));
}
byId("query").addEventListener("input", () => {
  byId("batch").ariaBusy = true;
  latest.listing++;
  clearTimeout(typing);
  typing = setTimeout(() => choose("query"), TYPING_PAUSE_MS);
});
byId("text").addEventListener("scroll", followText);
byId("position").addEventListener("change", ({ target }) => {
  openAt(Number(target.value.replace(/\D/g, "")) - 1);
});
for (const pane of [viewer.pane, byId("text")]) {
  const point = (thing) => flag("pointed", [thing?.box, thing?.label]);
  pane.addEventListener("click", ({ target }) => thingAt(target) && pick(thingAt(target)));
  pane.addEventListener("pointerover", ({ target }) => point(thingAt(target)));
  pane.addEventListener("pointerleave", () => point(null));
}

byId("page-total").textContent = counted(pages.length, "page");
byId("failure-total").textContent = counted(failures.length, "failure");
byId("failure-total").disabled = !failures.length;
filled(byId("under"), {}, about.thresholds.map((value) => html("option", { value }, `${value}%`)));
filled(byId("keys"), {}, KEYS.flatMap(([keys, use]) => [html("dt", {}, keys), html("dd", {}, use)]));
restore();
