// Put the page together from DATA, the summary's columns and rows.

const images = DATA.rows.map((values, k) => {
  const row = Object.fromEntries(DATA.columns.map((name, column) => [name, values[column]]));
  const { folder, error, flags, notes, ...cells } = row;
  cells.remarks = [error, flags, notes].filter(Boolean).join("; ");
  if (cells.status === "ok" && flags) cells.status = "flagged";
  const searched = `${cells.source}\n${cells.status}\n${cells.remarks}`.toLowerCase();
  return { cells, searched, link: DATA.links[k] };
});

const leading = ["source", "status", "remarks", ...DATA.measures];
const columns = [...new Set([...leading, ...DATA.columns])].filter((name) =>
  images.some((image) => shown(image.cells[name]) !== ""),
);
const counted = STATUSES.map((status) => [status, images.filter((i) => i.cells.status === status).length]);
byId("counts").textContent =
  `${images.length} ${images.length === 1 ? "image" : "images"}: ` +
  counted.filter(([, count]) => count).map(([status, count]) => `${count} ${status}`).join(", ");

const viewer = new Viewer();
window.vgroupView = (view) => viewer.receive(view);
drawSpread(DATA.measures, images);
new Table(images, columns, (image, listed) => viewer.open(image, listed));
