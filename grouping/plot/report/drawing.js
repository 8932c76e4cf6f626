// The curves, marks and landmarks of one image, and what lies nearest to a place.

const CURVE_REACH = 14; // screen pixels within which a curve is picked...
const MARK_REACH = 6; // ...and a mark, which comes first

class Drawing {
  // A view that an earlier vgroup wrote has no rings, origin or scale.
  constructor(view, link) {
    const { width, height, rings = [], origin = [0, 0], scale = 1 } = view;
    Object.assign(this, { origin, scale });
    this.curves = view.curves.map((curve) => this.curve(curve));
    this.marks = view.marks.map((set) => set.rows.map((row) => this.mark(row, set.legend)));
    const href = `./${link}/view.jpg`;
    this.groups = {
      image: svg("image", { href, x: -0.5, y: -0.5, width, height, preserveAspectRatio: "none" }),
      curves: svg("g", { id: "curves" }, ...this.curves.map(({ element }) => element).reverse()),
    };
    view.marks.forEach(({ name }, k) => (this.groups[name] = svg("g", {}, ...this.marks[k].map((m) => m.element))));
    if (rings.length) this.groups.landmarks = svg("g", { id: "rings" }, ...rings.map((ring) => this.ring(ring, width)));
  }

  // From the input's own coordinates to the picture's, which differ for a table of points.
  placed({ x, y }) {
    return { x: (x - this.origin[0]) * this.scale, y: (y - this.origin[1]) * this.scale };
  }

  unplaced({ x, y }) {
    const exact = (value) => Number(value.toFixed(Math.max(0, 1 + Math.ceil(Math.log10(this.scale)))));
    return { x: exact(x / this.scale + this.origin[0]), y: exact(y / this.scale + this.origin[1]) };
  }

  curve({ seen, completed, surface, row }) {
    const paths = Object.entries({ surface, casing: seen + completed, seen, completed });
    const drawn = paths.filter(([, d]) => d).map(([kind, d]) => svg("path", { class: kind, d }));
    const lines = (seen + completed).split("M").slice(1).map((line) => line.split(" ").map(Number));
    return { row, lines, element: svg("g", { class: "curve" }, ...drawn) };
  }

  mark(row, legend) {
    const shape = Object.keys(legend).indexOf(row.kind) % 2 ? "mark" : "mark square";
    return { row, ...this.placed(row), element: this.dot(row, shape, legend[row.kind] ?? "#fff") };
  }

  dot(place, shape, color) {
    const { x, y } = this.placed(place);
    const d = `M${x} ${y}h0.001`; // a line's cap keeps its size on screen at any zoom
    return svg("g", { class: shape, color }, svg("path", { class: "casing", d }), svg("path", { d }));
  }

  ring({ name, x, y, radius, dashed }, width) {
    const [arm, r] = [width / 70, radius];
    const d = r
      ? `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`
      : `M${x - arm} ${y}h${2 * arm}M${x} ${y - arm}v${2 * arm}`;
    const label = svg("text", { x, y: y - (r || arm) - arm / 3, "font-size": 1.3 * arm }, name);
    return svg("g", {}, svg("path", { d, class: dashed ? "dashed" : "" }), label);
  }

  shows(name) {
    return this.groups[name].style.display !== "none";
  }

  markNear(place, zoom) {
    const marks = this.marks.flat().filter(({ element }) => element.parentNode.style.display !== "none");
    return nearestFirst(marks.map((mark) => ({ target: mark, ...offset(place, mark) })), MARK_REACH / zoom)[0];
  }

  // Each with the nearest place on it.
  curvesNear(place, zoom) {
    const curves = this.shows("curves") ? this.curves : [];
    return nearestFirst(curves.map((curve) => ({ target: curve, ...nearestOn(curve.lines, place) })), CURVE_REACH / zoom);
  }
}

function offset(from, { x, y }) {
  return { x, y, distance: Math.hypot(x - from.x, y - from.y) };
}

function nearestFirst(hits, reach) {
  return hits.filter(({ distance }) => distance < reach).sort((a, b) => a.distance - b.distance);
}

function nearestOn(lines, place) {
  let [best, x, y] = [Infinity, 0, 0];
  for (const line of lines) {
    for (let k = 2; k < line.length; k += 2) {
      const [fromX, fromY] = [line[k - 2] - place.x, line[k - 1] - place.y];
      const [dx, dy] = [line[k] - line[k - 2], line[k + 1] - line[k - 1]];
      const t = Math.min(1, Math.max(0, -(fromX * dx + fromY * dy) / (dx * dx + dy * dy) || 0));
      const squared = (fromX + t * dx) ** 2 + (fromY + t * dy) ** 2;
      if (squared < best) [best, x, y] = [squared, line[k - 2] + t * dx, line[k - 1] + t * dy];
    }
  }
  return { x, y, distance: Math.sqrt(best) };
}
