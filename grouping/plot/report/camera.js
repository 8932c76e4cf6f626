// Zoom and pan a picture by mouse, touch or keys, and tell taps from drags.

const SMALLEST_VIEW = 12; // image pixels across, at the deepest zoom
const TAP = 6; // screen pixels that a pointer may move in a tap

class Camera {
  constructor(picture, { point, tap }) {
    Object.assign(this, { picture, held: new Map(), size: [1, 1], box: [0, 0, 1, 1] });
    picture.ondblclick = () => this.fit();
    picture.onwheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp((event.deltaY * (event.deltaMode ? 30 : 1)) / 400), this.placeOf(event));
    };
    picture.onpointerdown = (event) => {
      if (event.button) return;
      picture.setPointerCapture(event.pointerId);
      this.travelled = this.held.size ? Infinity : 0;
      this.held.set(event.pointerId, event);
    };
    picture.onpointermove = (event) => (this.held.has(event.pointerId) ? this.drag(event) : point(event));
    picture.onpointerup = (event) => this.held.delete(event.pointerId) && this.travelled < TAP && tap(event);
    picture.onpointercancel = (event) => this.held.delete(event.pointerId);
  }

  // Screen pixels to an image pixel.
  get scale() {
    return this.picture.getScreenCTM().a;
  }

  get zoomed() {
    return this.box[2] < this.size[0] * 0.999;
  }

  placeOf({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.picture.getScreenCTM().inverse());
  }

  // With two fingers, the one that moves stretches the picture about the other.
  drag(event) {
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    const before = this.held.get(event.pointerId);
    const other = [...this.held.values()].find((held) => held !== before);
    this.held.set(event.pointerId, event);
    this.travelled += apart(event, before);
    if (other) return this.zoom((apart(before, other) + 1) / (apart(event, other) + 1), this.placeOf(other));
    const [from, to] = [this.placeOf(before), this.placeOf(event)];
    this.pan((from.x - to.x) / this.box[2], (from.y - to.y) / this.box[3]);
  }

  // By shares of what is in view.
  pan(right, down) {
    const [x, y, width, height] = this.box;
    this.show([x + right * width, y + down * height, width, height]);
  }

  zoom(factor, about) {
    const [x, y, width, height] = this.box;
    const centre = about ?? { x: x + width / 2, y: y + height / 2 };
    const side = Math.max(width, height);
    const by = Math.min(Math.max(factor, SMALLEST_VIEW / side), (2 * Math.max(...this.size)) / side);
    this.show([centre.x + (x - centre.x) * by, centre.y + (y - centre.y) * by, width * by, height * by]);
  }

  fit(size = this.size) {
    this.size = size;
    this.show([-0.5, -0.5, ...size]);
  }

  // Bring a box into the middle, with room round it.
  frame({ x, y, width, height }) {
    const share = Math.min(1, Math.max(0.2, (1.6 * width) / this.size[0], (1.6 * height) / this.size[1]));
    const [across, down] = this.size.map((side) => side * share);
    if (share === 1) this.fit();
    else this.show([x + (width - across) / 2, y + (height - down) / 2, across, down]);
  }

  show(box) {
    this.box = box;
    this.picture.setAttribute("viewBox", box.join(" "));
    this.picture.classList.toggle("magnified", this.scale > 4);
  }
}
