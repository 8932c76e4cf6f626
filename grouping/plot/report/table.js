// The table holds one page of rows at a time, which keeps it quick for any number of images.

const PAGE_ROWS = 100;
const STATUSES = ["failed", "flagged", "ok"];
const TEXT_COLUMNS = ["source", "remarks"];
const NATURAL = new Intl.Collator(undefined, { numeric: true });

class Table {
  constructor(images, columns, address, review) {
    Object.assign(this, { columns, address, review });
    this.images = images.toSorted((a, b) => NATURAL.compare(a.cells.source, b.cells.source));
    this.numeric = new Set(columns.filter((name) => images.some((i) => Number.isFinite(i.cells[name]))));
    this.headings = columns.map((name) => {
      const button = html("button", {}, name);
      button.onclick = () => address.go({ sort: this.sort === name ? `-${name}` : name, page: "" });
      return html("th", { class: this.numeric.has(name) ? "number" : "" }, button);
    });
    byId("headings").append(...this.headings);
    byId("earlier").onclick = () => address.go({ page: this.page - 1 });
    byId("later").onclick = () => address.go({ page: this.page + 1 });
    byId("filter").oninput = (event) => address.amend({ filter: event.target.value, page: "" });
  }

  show({ sort = "status", filter = "", page }) {
    const changed = sort !== this.sort || filter !== this.filter;
    if (changed) this.arrange(sort, filter);
    const last = Math.max(1, Math.ceil(this.listed.length / PAGE_ROWS));
    const wanted = Math.min(Math.max(parseInt(page) || 1, 1), last);
    if (changed || wanted !== this.page) byId("scroller").scrollTop = 0;
    this.page = wanted;
    this.draw();
  }

  arrange(sort, filter) {
    Object.assign(this, { sort, filter });
    byId("filter").value = filter;
    const [name, direction] = sort.startsWith("-") ? [sort.slice(1), -1] : [sort, 1];
    const key = ({ cells }) => (name === "status" ? STATUSES.indexOf(cells.status) : cells[name]);
    const isBlank = (value) => (value ?? "") === "";
    this.listed = this.images.filter((image) => image.searched.includes(filter.toLowerCase()));
    this.listed.sort((first, second) => {
      const [a, b] = [key(first), key(second)];
      if (isBlank(a) || isBlank(b)) return isBlank(a) - isBlank(b); // last in either direction
      return direction * (typeof a === "string" ? NATURAL.compare(a, b) : a - b);
    });
    this.headings.forEach((heading, column) => {
      const order = direction > 0 ? "ascending" : "descending";
      heading.setAttribute("aria-sort", this.columns[column] === name ? order : "none");
    });
    drawSpread(DATA.measures, this.listed);
  }

  draw() {
    const [first, total] = [(this.page - 1) * PAGE_ROWS, this.listed.length];
    const images = this.listed.slice(first, first + PAGE_ROWS);
    byId("rows").replaceChildren(...images.map((image) => this.row(image)));
    byId("range").textContent = total ? `${first + 1} to ${first + images.length} of ${total}` : "No match";
    byId("earlier").disabled = first === 0;
    byId("later").disabled = first + PAGE_ROWS >= total;
  }

  row(image) {
    const row = html("tr", {}, ...this.columns.map((name) => this.cell(image, name)));
    if (image.pictured) {
      row.className = "opens";
      row.onclick = () => this.address.go({ image: image.folder });
    }
    return row;
  }

  cell(image, name) {
    const text = shown(image.cells[name]);
    if (name === "status") {
      const marks = [text, this.review.markOf(image)].filter(Boolean);
      return html("td", {}, ...marks.map((mark) => html("span", { class: `status ${mark}` }, mark)));
    }
    if (name === "source" && image.pictured) {
      const thumbnail = html("img", { loading: "lazy", alt: "", src: `./${image.link}/thumbnail.jpg` });
      return html("td", { class: "text" }, html("button", {}, thumbnail, text));
    }
    return html("td", { class: TEXT_COLUMNS.includes(name) ? "text" : this.numeric.has(name) ? "number" : "" }, text);
  }
}
