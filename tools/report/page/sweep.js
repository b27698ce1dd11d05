// The plots of a sweep. `data.table` is results.csv, whose first `data.axes` columns are the varied keys.

const [headings, ...allRows] = data.table;
const column = (name) => headings.indexOf(name);
const rows = allRows.filter((row) => row[column("status")] === "ok");
const axes = headings.slice(0, data.axes).map((_, index) => index);
const valuesOf = (index) => [...new Set(allRows.map((row) => row[index]))];
const describe = (row, indices) => indices.map((index) => row[index]).join(", ");

/** A figure against one key, with a line for each combination of the other keys. */
function axisPanel(index, measure) {
  const others = axes.filter((other) => other !== index);
  const labels = valuesOf(index);
  const datasets = [...new Set(rows.map((row) => describe(row, others)))].map((label, place) => {
    const byValue = new Map(rows.filter((row) => describe(row, others) === label).map((row) => [row[index], row[measure]]));
    const color = palette[place % palette.length];
    const values = labels.map((value) => (byValue.get(value) ? Number(byValue.get(value)) : null));
    return { label, data: values, borderColor: color, backgroundColor: color, borderWidth: 2, spanGaps: true, maxBarThickness: 60 };
  });
  const legend = { display: others.length > 0 && datasets.length <= 16, labels: { boxWidth: 12 }, title: { display: true, text: describe(headings, others) } };
  const options = { scales: { x: axis(headings[index]), y: axis(headings[measure], { min: 0 }) }, plugins: { legend } };
  const type = labels.every((value) => /^[\d.]+\s*[a-z]{0,3}$/i.test(value)) ? "line" : "bar";
  return panel(`${headings[measure]} against ${headings[index]}`, chart(type, { labels, datasets }, options, "tall"));
}

function paretoPanel() {
  const missesClock = (row) => row[column("clock")] === "missed";
  const point = (row) => ({ x: Number(row[column("area_um2")]), y: Number(row[column(data.front)]), label: describe(row, axes) + (missesClock(row) ? " (misses its clock)" : "") });
  const onFront = (row) => row[column("pareto")] === "yes";
  const sized = rows.filter((row) => row[column("area_um2")]);
  const programOf = (row) => row[column("program")];
  const fronts = [...new Set(sized.map(programOf))].map((program, place) => {
    const color = palette[1 + (place % (palette.length - 1))];
    const points = sized.filter((row) => onFront(row) && programOf(row) === program).map(point).sort((a, b) => a.x - b.x);
    return { label: program ? `Pareto front of ${program}` : "Pareto front", data: points, showLine: true, stepped: "before",
      borderColor: color, backgroundColor: color, pointRadius: 5 };
  });
  const others = sized.filter((row) => !onFront(row)).map(point);
  const datasets = [...fronts, { label: "other points", data: others, backgroundColor: palette[0], pointRadius: 4 }];
  const slow = sized.filter(missesClock).map(point);
  if (slow.length > 0) datasets.push({ label: "misses its clock", data: slow, pointStyle: "crossRot", borderColor: "crimson", pointRadius: 10 });
  const tooltip = { callbacks: { label: ({ raw }) => raw.label } };
  const options = { scales: { x: axis("area of the logic, µm²"), y: axis(data.front) }, plugins: { tooltip } };
  return panel(`${data.front} against area`, chart("scatter", { datasets }, options, "tall"));
}

const plots = element("div.panels");
const choice = element("select", data.figures.map((name) => element("option", name)));
if (data.ranked_by) choice.value = data.ranked_by;
function plot() {
  for (const old of Object.values(Chart.instances)) old.destroy();
  plots.replaceChildren(...axes.map((index) => axisPanel(index, column(choice.value))));
  if (data.front) plots.append(paretoPanel());
}
choice.addEventListener("change", plot);

document.title = `Sweep of ${headings.slice(0, data.axes).join(", ")}`;
document.body.append(
  element("h1", document.title),
  element("p", `${rows.length} of ${allRows.length} points ran${data.ranked_by ? `, and are ranked by ${data.ranked_by}` : ""}. `, element("label", "Plot ", choice)),
  plots,
  panel("Points", table(data.brief[0], data.brief.slice(1))));
plot();
