// Histograms of the main measures over the images, and the charts of one image.

const BINS = 24;

function bars(name, heights, titles, ends, median) {
  const most = Math.max(...heights);
  const columns = heights.map((height, bin) =>
    html("div", { style: `height: ${height && Math.max(4, (100 * height) / most)}%`, title: titles[bin] ?? "" }),
  );
  const line = median ? [html("b", { class: "median", style: `left: ${100 * median.place}%` })] : [];
  return html(
    "figure",
    {},
    html("figcaption", {}, html("b", {}, name), median ? html("span", {}, `median ${shown(median.value)}`) : ""),
    html("div", { class: "bars" }, ...columns, ...line),
    html("div", { class: "ends" }, ...ends.map((end) => html("span", {}, shown(end)))),
  );
}

// In micrometres, if every image that has the measure has it so.
function inBestUnit(name, images) {
  const other = name.replace(/_px$/, "_um");
  const measured = images.filter(({ cells }) => Number.isFinite(cells[name]));
  return measured.every(({ cells }) => Number.isFinite(cells[other])) ? other : name;
}

function histogram(name, images) {
  const values = Float64Array.from(images.map((image) => image.cells[name]).filter(Number.isFinite));
  if (values.length < 2) return [];
  values.sort();
  const [low, high] = [values[0], values.at(-1)];
  // Counts get a whole number of values in each bin, or the bars would beat against them.
  const whole = values.every(Number.isInteger);
  const step = whole ? Math.ceil((high - low + 1) / BINS) : (high - low) / BINS || 1;
  const counts = new Array(Math.min(BINS, Math.floor((high - low) / step + 1.000001))).fill(0);
  for (const value of values) counts[Math.min(counts.length - 1, Math.floor((value - low) / step))]++;

  const middle = (values.length - 1) / 2;
  const value = (values[Math.floor(middle)] + values[Math.ceil(middle)]) / 2;
  const place = high > low ? (value - low + whole / 2) / (step * counts.length) : 0.5;
  const titles = counts.map((count, bin) => `${count} from ${shown(low + bin * step)}`);
  return bars(name, counts, titles, [low, high], { value, place });
}

function drawSpread(measures, images) {
  byId("spread").replaceChildren(...measures.flatMap((name) => histogram(inBestUnit(name, images), images)));
}

// Petals point as the lines do in the picture. Their areas, not their lengths, are the shares.
function rose(name, heights) {
  const half = Math.PI / heights.length / 2;
  const petals = [...heights, ...heights].map((height, k) => {
    const tip = (way) => [Math.cos, Math.sin].map((f) => Math.sqrt(height) * f((2 * k + way) * half));
    return svg("path", { d: `M0 0L${tip(-1)}L${tip(1)}Z` });
  });
  const drawn = svg("svg", { class: "rose", viewBox: "-1.05 -1.05 2.1 2.1" }, svg("circle", { r: 1 }), ...petals);
  return html("figure", {}, html("figcaption", {}, html("b", {}, name)), drawn);
}

function chart({ form, name, heights, end }) {
  return form === "rose" ? rose(name, heights) : bars(name, heights, [], [0, end]);
}
