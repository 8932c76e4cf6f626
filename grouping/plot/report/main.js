// Put the page together from DATA, the summary's columns and rows.

const images = DATA.rows.map((values, k) => {
  const row = Object.fromEntries(DATA.columns.map((name, column) => [name, values[column]]));
  const { folder, error, flags, notes, ...cells } = row;
  cells.remarks = [error, flags, notes].filter(Boolean).join("; ");
  if (cells.status === "ok" && flags) cells.status = "flagged";
  if (cells.page) cells.source += `, page ${cells.page}`;
  const searched = [cells.source, cells.status, cells.remarks, cells.review, cells.options].join("\n").toLowerCase();
  const [link, fingerprint, corrections = [], pictured] = DATA.views[k] ?? [];
  return { cells, searched, source: row.source, folder, link, fingerprint, corrections, pictured };
});

// The folders that all sources share say nothing, and would fill the column.
let shared = images[0]?.cells.source ?? "";
for (const { cells } of images) {
  while (shared && !(cells.source.startsWith(shared) && /[/\\]$/.test(shared))) shared = shared.slice(0, -1);
}
for (const { cells } of images) cells.source = cells.source.slice(shared.length) || cells.source;

const leading = ["source", "status", "remarks", ...DATA.measures.map((name) => inBestUnit(name, images))];
const columns = [...new Set([...leading, ...DATA.columns])].filter((name) =>
  images.some((image) => shown(image.cells[name]) !== ""),
);
const counted = STATUSES.map((status) => [status, images.filter((i) => i.cells.status === status).length]);
byId("counts").textContent =
  `${images.length} ${images.length === 1 ? "image" : "images"}${shared && ` in ${shared}`}: ` +
  counted.filter(([, count]) => count).map(([status, count]) => `${count} ${status}`).join(", ");

const pictured = new Map(images.filter((image) => image.pictured).map((image) => [image.folder, image]));
const address = new Address(show);
const review = new Review(images, () => show(address.state));
const table = new Table(images, columns, address, review);
const viewer = new Viewer(address, review);
window.vgroupView = (view) => viewer.receive(view);

function show(state) {
  table.show(state);
  viewer.show(pictured.get(state.image), table.listed.filter((image) => image.pictured));
  review.showCount();
}
show(address.state);
