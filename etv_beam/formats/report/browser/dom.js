// Small helpers. Users' text enters the page only as text nodes and attribute values, through these.

const byId = (id) => document.getElementById(id);
const html = (tag, ...rest) => filled(document.createElement(tag), ...rest);
const svg = (tag, ...rest) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

/** An attribute that is null is left out. `children` may hold lists. */
function filled(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat()) element.append(child);
  return element;
}

const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const figures = (number) => number.toLocaleString("en");
const counted = (count, one, many = `${one}s`) => `${figures(count)} ${count === 1 ? one : many}`;
const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** Gives a class to these elements, and takes it from all others. */
function flag(name, elements) {
  for (const element of byId("panes").querySelectorAll(`section .${name}`)) {
    element.classList.remove(name);
  }
  for (const element of elements) element?.classList.add(name);
}

/** Centres an element in its pane, unless it is in sight already. */
function reveal(element, pane, behavior = "instant") {
  if (!element) return;
  const table = element.closest(".scroller");
  table?.scrollBy(offsetInto(element, table)[0], 0);
  const [left, top] = offsetInto(element, pane);
  pane.scrollBy({ left, top, behavior });
}

const isInSight = (element, pane) => Boolean(element) && offsetInto(element, pane)[1] === 0;

function offsetInto(element, pane) {
  const [inner, outer] = [element, pane].map((part) => part.getBoundingClientRect());
  const along = (start, length, room) => {
    const gap = inner[start] - outer[start];
    return gap >= 0 && gap + inner[length] <= room ? 0 : gap - Math.max(room - inner[length], 0) / 2;
  };
  return [along("left", "width", pane.clientWidth), along("top", "height", pane.clientHeight)];
}
