// The page of a sweep.

const varied = (key, otherwise) => (axes.includes(column(key)) ? valuesOf(column(key)) : [otherwise]).map(fileName).join(", ");

/** Time, or whatever else ranks the points, against energy and area; and those against each other. */
function tradePanels() {
  const costs = ["energy_joules", "area_um2"].filter((name) => data.figures.includes(name));
  return [data.front ? costs.map((cost) => tradePanel(data.front, cost)) : null, costs.length === 2 ? tradePanel(...costs) : null];
}

function bestPoints() {
  const byProgram = groupedBy(rows.filter(isBest), programOf);
  return [...byProgram.values()].map(([best, ...equals]) => element("p.finding", element("b", "Best: "), link(reportOf(best), settingsOf(best)),
    `, with ${data.ranked_by} ${significant(measured(best, data.ranked_by))}`, equals.length ? ` (and ${counted(equals.length, "point")} as good)` : null));
}

/** Ticking a third point lets go of the first. */
function pointsPanel() {
  const ticked = [];
  const offer = element("p.finding");
  offer.setAttribute("aria-live", "polite");
  const update = () => {
    const [before, after] = ticked.map(({ row }) => row);
    offer.replaceChildren(after ? link(`${reportOf(after)}&baseline=${encodeURIComponent(folderOf(before))}`, `Compare ${settingsOf(after)} with ${settingsOf(before)}`)
      : "Tick two points to compare them; the first is the baseline.");
  };
  const tick = (row) => {
    const box = Object.assign(element("input"), { type: "checkbox", row });
    box.setAttribute("aria-label", `Compare ${settingsOf(row)}`);
    box.onchange = () => {
      if (box.checked) ticked.push(box);
      else ticked.splice(ticked.indexOf(box), 1);
      if (ticked.length > 2) ticked.shift().checked = false;
      update();
    };
    return box;
  };
  update();
  // Its last column has the reasons, which are too long for a cell.
  const [briefHeadings, ...brief] = data.brief;
  const remarks = [...groupedBy(allRows.map((row, index) => [row, brief[index].at(-1)]), ([, remark]) => remark)].filter(([remark]) => remark)
    .map(([remark, [[row], ...more]]) => element("p.note", `${settingsOf(row)}${more.length ? `, and ${figure(more.length)} more` : ""}: ${remark}`));
  const node = table(["", "", ...briefHeadings.slice(0, -1)], allRows.map((row, index) =>
    [...(isOk(row) ? [tick(row), link(reportOf(row), isBest(row) ? "report ★" : "report")] : ["", row[column("status")]]), ...brief[index].slice(0, -1)]));
  [...node.firstChild.rows].slice(1).forEach((line, index) => isBest(allRows[index]) && line.classList.add("best"));
  return panel("Points", node, offer, remarks);
}

const plots = element("div");
const plotted = [choices().get("plot"), data.ranked_by, data.figures[0]].find((name) => data.figures.includes(name));
function plot(name) {
  refill(plots, axes.length > 1 ? heatPanel(name) : null, element("div.panels.wide", axes.map((index) => axisPanel(index, name)), tradePanels()));
}
const choice = menu(data.figures, plotted, () => {
  remember("plot", choice.value);
  plot(choice.value);
});

document.title = `Sweep of ${[varied("program", data.program), ...data.arguments].join(" ")} on ${varied("config", data.config)}`;
document.body.append(element("main",
  element("h1", document.title),
  element("p", axes.length ? `It varies ${describe(headings, axes)}` : "It varies nothing", data.overrides.length ? `, with ${data.overrides.join(", ")}` : null,
    `. ${rows.length} of ${allRows.length} points ran${data.ranked_by ? `, and are ranked by ${data.ranked_by}` : ""}. Click a point for its report.`),
  bestPoints(),
  data.noise.map((finding) => element("p.note", `Note: ${finding}.`)),
  rows.some((row) => row[column("energy_basis")] === "estimated") ? element("p.note", "Note: energy is estimated for some or all of these GPUs, and not fitted to a real one.") : null,
  plotted ? element("label.controls", "Plot ", choice) : null,
  plots,
  pointsPanel()));
if (plotted) plot(plotted);
