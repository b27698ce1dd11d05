// The plots of a sweep. `data.table` is results.csv, whose first `data.axes` columns are the varied keys.

const [headings, ...allRows] = data.table;
const column = (name) => headings.indexOf(name);
const isOk = (row) => row[column("status")] === "ok";
const rows = allRows.filter(isOk);
const axes = headings.slice(0, data.axes).map((_, index) => index);
const describe = (row, indices) => indices.map((index) => row[index]).join(", ");
const settingsOf = (row) => axes.map((index) => `${headings[index]}=${row[index]}`).join(", ") || "the only point";
const folderOf = (row) => fileName(row[column("folder")]);
const reportOf = (row) => `point.html?point=${encodeURIComponent(folderOf(row))}`;
const measured = (row, name) => (row && isOk(row) && row[column(name)] ? Number(row[column(name)]) : null);
/** With the sign that makes less better. */
const costOf = (row, name) => (data.more_is_better?.includes(name) ? -1 : 1) * measured(row, name);
/** Points compete only with those of their own program. */
const programOf = (row) => row[column("program")];
const isWithinNoise = (row, name) => row[column("within_noise")].split("; ").includes(name);
const isBest = (row) => row[column("rank")] === "1";

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))).push(item);
  return groups;
}

/** Of a value such as `1.5` or `48K`; NaN for any other. */
function magnitude(value) {
  const [, digits, prefix] = /^(-?[\d.]+(?:e[-+]?\d+)?)\s*([KMG]?)(?:i?B)?$/i.exec(value) ?? [];
  return Number(digits) * 1024 ** (prefix ? "KMG".indexOf(prefix.toUpperCase()) + 1 : 0);
}

const isNumeric = (values) => values.every((value) => Number.isFinite(magnitude(value)));
function valuesOf(index) {
  const values = distinct(allRows.map((row) => row[index]));
  return isNumeric(values) ? values.sort((a, b) => magnitude(a) - magnitude(b)) : values;
}

/** Each point of the datasets has its `row`, whose report a click opens. */
function pointChart(description, type, chartData, scales, legend) {
  const rowOf = ({ datasetIndex, index }) => chartData.datasets[datasetIndex].data[index].row;
  const tooltip = { callbacks: { title: () => "", label: ({ raw }) => shortened(settingsOf(raw.row), 100), footer: ([{ raw }]) => significant(raw.y) } };
  return chart(description, type, chartData, {
    scales, plugins: { tooltip, legend: { ...legend, labels: { usePointStyle: true, filter: (item) => item.text } } },
    onClick: (_, [hit]) => hit && location.assign(reportOf(rowOf(hit))),
    onHover: (_, hits, { canvas }) => (canvas.style.cursor = hits.length ? "pointer" : ""),
  }, "tall");
}

const bestMarks = (points) => ({ label: `best by ${shortened(data.ranked_by ?? "")}`, type: "line", showLine: false, data: points, clip: false, order: -1,
  pointStyle: "circle", pointRadius: 10, pointHoverRadius: 11, borderWidth: 2, borderColor: themed("ink"), backgroundColor: "transparent" });

/** Values that span a factor of 16 are spaced by their ratios. */
function numericAxis(title, values) {
  const places = values.map(magnitude);
  const logarithmic = places[0] > 0 && places.at(-1) >= 16 * places[0];
  return axis(title, { type: logarithmic ? "logarithmic" : "linear", min: places[0], max: places.at(-1), offset: true,
    afterBuildTicks: (scale) => (scale.ticks = places.map((value) => ({ value }))), ticks: { callback: (place) => values[places.indexOf(place)] } });
}

/** A figure against one key, with a line for each combination of the other keys. A point that did not run is a gap. */
function axisPanel(index, name) {
  const others = axes.filter((other) => other !== index);
  const values = valuesOf(index);
  const numeric = isNumeric(values);
  const series = [...groupedBy(rows, (row) => describe(row, others))].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
  const datasets = series.map(([label, members], place) => {
    const points = values.map((value) => {
      const row = members.find((member) => member[index] === value);
      return { x: numeric ? magnitude(value) : value, y: measured(row, name), row };
    });
    const outline = numeric ? { borderColor: colorOf(place), borderWidth: 2 }
      : { borderColor: themed("ink"), borderWidth: points.map(({ row }) => (row && isBest(row) ? 3 : 0)) };
    return { label: series.length <= 16 ? shortened(label) : "", data: points, backgroundColor: colorOf(place), ...outline, pointRadius: 4, maxBarThickness: 60, clip: false };
  });
  const best = datasets.flatMap((dataset) => dataset.data).filter(({ row }) => row && isBest(row));
  if (numeric && best.length) datasets.push(bestMarks(best));
  const x = numeric ? numericAxis(headings[index], values) : axis(headings[index], { ticks: { callback: (place) => shortened(values[place], 24) } });
  const legend = { title: { display: others.length > 0 && series.length <= 16, text: shortened(describe(headings, others)) } };
  const title = `${name} against ${headings[index]}`;
  return panel(title, pointChart(title, numeric ? "line" : "bar", { labels: numeric ? undefined : values, datasets }, { x, y: axis(name, { min: 0 }) }, legend));
}

/** Those that no other beats in one figure without losing in the other, in order of the first. */
function frontOf(members, across, up) {
  let lowest = Infinity;
  return [...members].sort((a, b) => costOf(a, across) - costOf(b, across) || costOf(a, up) - costOf(b, up))
    .filter((row) => costOf(row, up) < lowest && ((lowest = costOf(row, up)), true));
}

function tradePanel(up, across) {
  const point = (row) => ({ x: measured(row, across), y: measured(row, up), row });
  const placed = rows.filter((row) => measured(row, across) !== null && measured(row, up) !== null);
  const fronts = [...groupedBy(placed, programOf)].map(([program, members], place) => ({
    label: shortened(program ? `front of ${fileName(program)}` : "Pareto front of these two"), data: frontOf(members, across, up).map(point),
    showLine: true, stepped: "before", borderColor: colorOf(place), borderWidth: 2, backgroundColor: colorOf(place), pointRadius: 5,
  }));
  const onFront = new Set(fronts.flatMap((front) => front.data.map(({ row }) => row)));
  const datasets = [...fronts,
    { label: "other points", data: placed.filter((row) => !onFront.has(row)).map(point), backgroundColor: themed("grey"), pointRadius: 4 },
    { label: "misses its clock", data: placed.filter((row) => row[column("clock")] === "missed").map(point), pointStyle: "crossRot", borderColor: themed("red"), pointRadius: 10 },
    bestMarks(placed.filter(isBest).map(point))].filter((dataset) => dataset.data.length);
  const title = `${up} against ${across}`;
  const scale = (name) => axis(name, { grace: "5%", ticks: { callback: (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 7 }) } });
  return panel(title, pointChart(title, "scatter", { datasets }, { x: scale(across), y: scale(up) }));
}

/** `fixed` has a value for each key, of which those of `down` and `across` are not used. */
function heatMap(name, down, across, fixed) {
  const slice = allRows.filter((row) => axes.every((index) => index === down || index === across || row[index] === fixed[index]));
  const cells = new Map(slice.map((row) => [JSON.stringify([row[down], row[across]]), row]));
  const rivals = groupedBy(slice.filter((row) => measured(row, name) !== null), programOf);
  const ranges = new Map([...rivals].map(([program, members]) => [program, [least, greatest].map((end) => end(members.map((row) => costOf(row, name))))]));
  const cell = (row) => {
    if (measured(row, name) === null) return Object.assign(element("td.idle", isOk(row) ? "none" : row[column("status")]), { title: row[column("reason")] });
    const node = element(isBest(row) ? "td.best" : "td", link(reportOf(row), significant(measured(row, name))), isBest(row) ? " ★" : isWithinNoise(row, name) ? " ≈" : null);
    const [low, high] = ranges.get(programOf(row));
    node.style.setProperty("--share", `${high > low ? (100 * (costOf(row, name) - low)) / (high - low) : 0}%`);
    return node;
  };
  const columns = valuesOf(across);
  return scroller(element("table.heat", element("tr", element("td.idle", `${headings[across]} →\n${headings[down]} ↓`), columns.map((value) => element("th", value))),
    valuesOf(down).map((value) => element("tr", element("th", value), columns.map((other) => cell(cells.get(JSON.stringify([value, other]))))))));
}

function heatPanel(name) {
  const keys = axes.map((index) => headings[index]);
  const fixed = (rows.find(isBest) ?? rows[0]).slice(0, data.axes);
  const drawing = element("div");
  const [down, across] = keys.slice(-2).map((key) => menu(keys, key, draw));
  const settings = axes.map((index) => element("label", `${keys[index]} `, menu(valuesOf(index), fixed[index], (event) => {
    fixed[index] = event.target.value;
    draw();
  })));
  function draw() {
    const shown = [down.selectedIndex, across.selectedIndex];
    settings.forEach((setting, index) => (setting.hidden = shown.includes(index)));
    drawing.replaceChildren(shown[0] === shown[1] ? element("p", "Choose two different keys.") : heatMap(name, ...shown, fixed));
  }
  draw();
  return panel(`${name} by two keys`, element("p", "Redder is worse. ★ marks the best point, and ≈ one that is within placement noise of it."),
    axes.length > 2 ? element("div.controls", element("label", "Down ", down), element("label", "Across ", across), settings) : null, drawing);
}
