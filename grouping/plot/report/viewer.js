// One image with its curves: layers, the numbers of what is pointed at, and its review.

const PAN = 0.15; // of the view, for a key
const TIP_ROWS = 11; // a click shows the rest
const KINDS = ["artery", "vein", "unknown"];

class Viewer {
  constructor(address, review) {
    Object.assign(this, { address, review, picture: byId("picture") });
    this.hidden = new Set(["colour"]); // these choices carry over from image to image
    this.camera = new Camera(this.picture, { point: (e) => this.point(e), tap: (e) => this.tap(e) });
    this.picture.onpointerleave = () => this.highlight(null);
    const close = () => address.go({ image: "", unit: "" });
    byId("close").onclick = close;
    byId("viewer").oncancel = (event) => (event.preventDefault(), this.joining ? this.select(this.chosen) : close());
    byId("viewer").onclose = () => this.image && close();
    byId("previous").onclick = () => this.step(-1);
    byId("next").onclick = () => this.step(1);
    byId("closer").onclick = () => this.camera.zoom(1 / 1.5);
    byId("farther").onclick = () => this.camera.zoom(1.5);
    byId("fit").onclick = () => this.camera.fit();
    byId("find").oninput = (event) => address.amend({ unit: event.target.value.trim() });
    byId("rejection").onsubmit = (event) => {
      event.preventDefault();
      review.add(this.image, { action: "reject", value: byId("note").value.trim() });
    };
    document.onkeydown = (event) => this.press(event);
  }

  press(event) {
    const { camera } = this;
    const typing = event.target.matches("input[type=text]");
    const sideways = (way) => (camera.zoomed || event.shiftKey ? camera.pan(way * PAN, 0) : this.step(way));
    const act = {
      ArrowLeft: () => sideways(-1),
      ArrowRight: () => sideways(1),
      ArrowUp: () => camera.pan(0, -PAN),
      ArrowDown: () => camera.pan(0, PAN),
      p: () => this.step(-1),
      n: () => this.step(1),
      "+": () => camera.zoom(1 / 1.5),
      "=": () => camera.zoom(1 / 1.5),
      "-": () => camera.zoom(1.5),
      0: () => camera.fit(),
    }[event.key];
    if (!this.image || !act || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  }

  show(image, images) {
    const changed = image !== this.image;
    Object.assign(this, { image, images, place: images.indexOf(image) });
    if (!image) return byId("viewer").close();
    byId("previous").disabled = this.place <= 0;
    byId("next").disabled = this.place === images.length - 1;
    if (changed) this.open(image);
    else if (this.drawing) this.update();
  }

  open(image) {
    const { source, status, remarks, ...facts } = image.cells;
    byId("title").textContent = source;
    byId("remarks").textContent = remarks;
    byId("note").value = "";
    listFacts(byId("facts"), facts);
    Object.assign(this, { drawing: null, chosen: null, joining: false });
    for (const id of ["picture", "layers", "charts", "decisions"]) byId(id).replaceChildren();
    byId("tip").hidden = byId("chosen").hidden = true;
    if (!byId("viewer").open) byId("viewer").showModal();

    this.script = html("script", { src: `./${image.link}/view.js` });
    this.script.onload = (event) => event.target.remove();
    this.script.onerror = () => {
      byId("remarks").textContent = "Its folder is missing. Keep this page beside the results.";
    };
    document.head.append(this.script);
  }

  step(by) {
    const image = this.images[this.place + by];
    if (image) this.address.amend({ image: image.folder, unit: "" });
  }

  receive(view) {
    if (document.currentScript !== this.script || !this.image) return; // the reader has moved on
    this.view = view;
    this.drawing = new Drawing(view, this.image.link);
    const { groups } = this.drawing;
    const overlays = ["pending", "selection", "highlight"].map((id) => svg("g", { id }));
    this.picture.replaceChildren(...Object.values(groups), ...overlays);
    const legends = Object.fromEntries(view.marks.map((set) => [set.name, legend(set.legend, true)]));
    byId("layers").replaceChildren(
      ...(view.layers.length > 1 ? view.layers.map((layer) => this.choice(layer)) : []),
      html("div", { id: "key" }),
      ...[...Object.keys(groups), "colour"].flatMap((name) => [this.toggle(name), legends[name] ?? ""]),
    );
    byId("charts").replaceChildren(...(view.charts ?? []).map(chart));
    if (view.total > view.curves.length) {
      byId("remarks").append(` The first ${view.curves.length} of ${view.total} curves are shown.`);
    }
    this.camera.fit([view.width, view.height]);
    this.update();
  }

  toggle(name) {
    const box = html("input", { type: "checkbox", name });
    box.checked = !this.hidden.has(name);
    box.onchange = () => {
      this.hidden[box.checked ? "delete" : "add"](name);
      if (name !== "colour") this.drawing.groups[name].style.display = box.checked ? "" : "none";
      this.picture.classList.toggle("faded", this.hidden.has("colour") && !this.hidden.has("curves"));
    };
    box.onchange();
    return html("label", {}, box, name === "colour" ? " image in colour" : ` ${name}`);
  }

  choice({ name }) {
    const radio = html("input", { type: "radio", name: "layer", value: name });
    radio.onchange = () => this.address.amend({ layer: name });
    return html("label", { class: "choice" }, radio, ` ${name}`);
  }

  // Bring all that the address or the review decides up to date.
  update() {
    const { layer: name, unit = "" } = this.address.state;
    const layer = this.view.layers.find((one) => one.name === name) ?? this.view.layers[0];
    for (const radio of document.getElementsByName("layer")) radio.checked = radio.value === layer.name;
    byId("key").replaceChildren(legend(layer.legend, false), html("div", { class: "legend" }, layer.about ?? ""));
    const decisions = this.review.of(this.image);
    this.paint(layer, decisions.filter((one) => !one.applied));
    byId("decisions").replaceChildren(
      ...decisions.map((one) => html("li", {}, described(one), button("Undo", () => this.review.undo(this.image, one)))),
    );
    byId("rejection").hidden = !this.image.fingerprint;
    byId("unreviewable").hidden = Boolean(this.image.fingerprint);

    if (byId("find").value.trim() !== unit) byId("find").value = unit;
    const target = this.drawing.curves.find(({ row }) => String(row.id) === unit);
    byId("absent").hidden = !unit || Boolean(target);
    if (target && target !== this.chosen?.target) {
      const [line] = target.lines;
      this.chosen = { target, x: line[0], y: line[1], found: true };
      this.camera.frame(target.element.getBBox());
    }
    this.select(target ? this.chosen : null);
  }

  // Decisions that are yet to be applied show at once. Branches follow a vessel's kind.
  paint(layer, pending) {
    const { drawing } = this;
    const said = (action) => new Map(pending.filter((one) => one.action === action).map((one) => [one.unit, one.value]));
    const [kinds, removed] = [said("kind"), said("remove")];
    const kindOf = (row) => row && (kinds.get(row.id) ?? kindOf(drawing.curves[row.parent - 1]?.row));
    drawing.curves.forEach(({ element, row }, k) => {
      element.setAttribute("color", (kinds.size && layer.legend[kindOf(row)]) || layer.colours[k]);
      element.classList.toggle("removed", removed.has(row.id));
    });
    byId("pending").replaceChildren(
      ...pending.flatMap((one) => {
        if (one.action === "part") return [drawing.dot(one, "mark square", "#f33")];
        if (one.action !== "join") return [];
        const [a, b] = [one, { x: one.other_x, y: one.other_y }].map((place) => drawing.placed(place));
        return [svg("path", { class: "join", d: `M${a.x} ${a.y}L${b.x} ${b.y}` })];
      }),
    );
  }

  select(hit, joining = false) {
    Object.assign(this, { chosen: hit, joining });
    byId("chosen").hidden = !hit;
    byId("selection").replaceChildren();
    if (!hit) return;
    const place = this.drawing.unplaced(hit);
    byId("selection").append(hit.target.element.cloneNode(true), hit.found ? "" : this.drawing.dot(place, "mark", "#fff"));
    listFacts(byId("numbers"), hit.target.row);
    const decide = (action, more) => () => this.review.add(this.image, { action, unit: hit.target.row.id, ...more });
    const actions =
      this.image.cells.command === "vessels"
        ? KINDS.map((value) => button(value, decide("kind", { value })))
        : [
            button("Remove", decide("remove", place)),
            hit.found ? "" : button("Part here", decide("part", place)),
            button("Join to…", () => this.select(hit, true)),
          ];
    const prompt = html("b", {}, "Click the other unit, on the side to keep. Esc cancels.");
    byId("actions").replaceChildren(...(joining ? [prompt] : this.image.fingerprint ? actions : []));
  }

  // Where curves lie on each other, each tap takes the next.
  tap(event) {
    if (!this.drawing) return;
    const [place, zoom] = [this.camera.placeOf(event), this.camera.scale];
    const near = this.drawing.curvesNear(place, zoom).filter((hit) => !this.joining || hit.target !== this.chosen.target);
    const tied = near.filter((hit) => hit.distance < near[0].distance + 2 / zoom);
    const hit = tied[(tied.findIndex(({ target }) => target === this.chosen?.target) + 1) % tied.length];
    if (this.joining && hit) {
      const [one, other] = [this.chosen, hit].map((end) => ({ unit: end.target.row.id, ...this.drawing.unplaced(end) }));
      return this.review.add(this.image, { action: "join", ...one, other: other.unit, other_x: other.x, other_y: other.y });
    }
    const junction = hit && this.drawing.markNear(hit, zoom);
    this.chosen = hit && { ...hit, ...(junction && nearestOn(hit.target.lines, junction)) };
    this.address.amend({ unit: hit?.target.row.id ?? "" });
    if (event.pointerType !== "mouse") this.point(event);
  }

  point(event) {
    if (!this.drawing) return;
    const [place, zoom] = [this.camera.placeOf(event), this.camera.scale];
    this.highlight((this.drawing.markNear(place, zoom) ?? this.drawing.curvesNear(place, zoom)[0])?.target);
    const [tip, stage] = [byId("tip"), byId("stage").getBoundingClientRect()];
    const beside = (at, size, room) => Math.max(0, at + size + 20 < room ? at + 16 : at - size - 16);
    tip.style.left = `${beside(event.clientX - stage.left, tip.offsetWidth, stage.width)}px`;
    tip.style.top = `${beside(event.clientY - stage.top, tip.offsetHeight, stage.height)}px`;
  }

  highlight(target) {
    if (target && target === this.pointed) return;
    this.pointed = target;
    byId("highlight")?.replaceChildren(...(target ? [target.element.cloneNode(true)] : []));
    byId("tip").hidden = !target;
    if (target) listFacts(byId("tip"), Object.fromEntries(Object.entries(target.row).slice(0, TIP_ROWS)));
  }
}

function button(text, onclick) {
  return Object.assign(html("button", { type: "button" }, text), { onclick });
}

// Marks differ in shape as well as in colour.
function legend(colours, shaped) {
  const keys = Object.entries(colours).map(([name, colour], k) => {
    const swatch = html("i", { class: shaped && k % 2 === 0 ? "square" : "", style: `background: ${colour}` });
    return html("span", {}, swatch, name);
  });
  return html("div", { class: "legend" }, ...keys);
}
