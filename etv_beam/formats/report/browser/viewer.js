// The page's image with its boxes: zoom, pan and turn.

const corners = (quad) =>
  quad.length === 4 ? [0, 1, 2, 1, 2, 3, 0, 3].map((at) => quad[at]) : quad;
const outline = (quad, attributes) => svg("polygon", { points: corners(quad), ...attributes });

class Viewer {
  static STEP = 1.5;
  static MAX_SCALE = 8;
  static MAX_FITTED_SCALE = 2;
  /** A strip is drawn at least so many pixels thick, or at its own size, and then scrolls. */
  static MIN_THICKNESS = 120;
  static WHEEL_PIXELS_A_STEP = 100;
  static DRAG_PIXELS = 4;
  /** Around a word in its close-up, in the word's heights. */
  static CLOSE_UP_MARGIN = 0.3;
  pane = byId("stage");
  /** Against the scale that fits the width. It carries over to the next page. */
  zoom = 1;
  density = devicePixelRatio;

  constructor() {
    new ResizeObserver(() => this.resized()).observe(this.pane, { box: "border-box" });
    this.pane.addEventListener("dblclick", (event) => this.zoomBy(Viewer.STEP ** 2, event));
    this.pane.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const steps = clamp(-event.deltaY / Viewer.WHEEL_PIXELS_A_STEP, -1, 1);
      this.zoomBy(Viewer.STEP ** steps, event);
    }, { passive: false });
    this.pane.addEventListener("pointermove", (event) => this.drag(event));
    this.pane.addEventListener("pointerdown", (event) => (this.grip = event));
  }

  /** Each word, block and field gets its `box`. */
  show(content) {
    const [width, height] = content.size;
    this.content = content;
    this.turns = (Math.round(-content.rotation / 90) + 4) % 4;
    const areas = [...content.blocks, ...content.fields].filter(({ quad }) => quad);
    for (const area of areas) area.box = outline(area.quad, { class: "area" });
    for (const word of content.words) word.box = outline(word.quad, { class: "word" });
    const image = this.image();
    byId("no-image").hidden = Boolean(content.image);
    image.addEventListener("error", () => (byId("no-image").hidden &&= !image.isConnected));
    this.sheet = svg("g", {}, image, [...areas, ...content.words].map(({ box }) => box));
    this.drawing = svg("svg", { viewBox: [0, 0, width, height] }, this.sheet);
    this.pane.replaceChildren(this.drawing);
    this.layOut();
    this.pane.scrollTo(0, 0);
  }

  image() {
    const { image: href, size: [width, height] } = this.content;
    return svg("image", { href, width, height, preserveAspectRatio: "none" });
  }

  /** As it is shown. */
  get size() {
    return this.turns % 2 ? this.content.size.toReversed() : this.content.size;
  }

  get room() {
    const padding = 2 * parseFloat(getComputedStyle(this.pane).padding);
    return [this.pane.clientWidth - padding, this.pane.clientHeight - padding];
  }

  get fitted() {
    const thick = Math.min(Viewer.MIN_THICKNESS / Math.min(...this.size), 1);
    return clamp(this.room[0] / this.size[0], thick, Viewer.MAX_FITTED_SCALE);
  }

  /** The zoom at which all of the page is in sight. */
  get whole() {
    return Math.min(...this.room.map((room, axis) => room / this.size[axis] / this.fitted), 1);
  }

  layOut() {
    if (!this.content || !this.pane.clientWidth) return;
    const [[width, height], [ownWidth, ownHeight]] = [this.size, this.content.size];
    this.scale = this.fitted * this.zoom;
    filled(this.drawing, {
      viewBox: [0, 0, width, height],
      width: Math.floor(width * this.scale),
      height: Math.floor(height * this.scale),
    });
    const turn = `rotate(${90 * this.turns}) translate(${-ownWidth / 2} ${-ownHeight / 2})`;
    filled(this.sheet, { transform: `translate(${width / 2} ${height / 2}) ${turn}` });
  }

  /** The browser's own zoom narrows the pane, and fitting the image to that would undo it. */
  resized() {
    if (this.scale && this.pane.clientWidth && devicePixelRatio !== this.density) {
      this.zoom = this.scale / this.fitted;
    }
    this.density = devicePixelRatio;
    this.layOut();
  }

  /** What is under the pointer stays there, or else the picked word, the match or the middle. */
  zoomBy(factor, pointer) {
    if (!this.content) return;
    const picked = this.drawing.querySelector(".picked") ?? this.drawing.querySelector(".current");
    const middle = (picked ?? this.pane).getBoundingClientRect();
    const { x, y } = pointer ?? { x: middle.x + middle.width / 2, y: middle.y + middle.height / 2 };
    const before = this.drawing.getBoundingClientRect();
    this.zoom = clamp(this.zoom * factor, this.whole, Viewer.MAX_SCALE / this.fitted);
    this.layOut();
    const after = this.drawing.getBoundingClientRect();
    this.pane.scrollBy(
      after.x + ((x - before.x) * after.width) / before.width - x,
      after.y + ((y - before.y) * after.height) / before.height - y,
    );
    if (!pointer) reveal(picked, this.pane);
  }

  fit() {
    if (!this.content) return;
    this.zoom = this.zoom === 1 ? this.whole : 1;
    this.layOut();
  }

  turn() {
    this.turns = (this.turns + 1) % 4;
    this.layOut();
  }

  toggleBoxes() {
    byId("boxes").ariaPressed = !this.pane.classList.toggle("bare");
  }

  /** A finger scrolls the pane by itself. Capturing the pointer keeps a drag from picking a word. */
  drag(event) {
    if (event.buttons !== 1 || event.pointerType !== "mouse") this.grip = null;
    if (!this.grip) return;
    const way = [this.grip.x - event.x, this.grip.y - event.y];
    if (!this.pane.hasPointerCapture(event.pointerId)) {
      if (Math.hypot(...way) < Viewer.DRAG_PIXELS) return;
      this.pane.setPointerCapture(event.pointerId);
    }
    this.pane.scrollBy(...way);
    this.grip = event;
  }

  /** A piece of the image, upright and enlarged. */
  closeUp(quad) {
    const [x, y, x1, y1, , , x3, y3] = corners(quad);
    const [width, height] = [Math.hypot(x1 - x, y1 - y), Math.hypot(x3 - x, y3 - y)];
    const margin = Viewer.CLOSE_UP_MARGIN * height;
    const degrees = (Math.atan2(y1 - y, x1 - x) * 180) / Math.PI;
    const viewBox = [-margin, -margin, width + 2 * margin, height + 2 * margin];
    const transform = `rotate(${-degrees}) translate(${-x} ${-y})`;
    return svg("svg", { viewBox, "aria-hidden": true },
      svg("g", { transform }, this.image(), outline(quad)));
  }
}
