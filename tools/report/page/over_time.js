// What a launch did from its start to its end.

/** Each of `series` is a label, and the function that gives an interval's level from its number and its cycles. */
function levelsPanel(kernel, title, unit, series, limits = {}) {
  const { interval_cycles: width, warp_cycles: { length } } = kernel.over_time;
  const starts = Array.from({ length }, (_, interval) => kernel.launch_firmware_cycles + interval * width).filter((start) => start < kernel.cycles);
  const datasets = series.map(([label, level], place) => {
    const points = starts.map((x, interval) => ({ x, y: level(interval, Math.min(width, kernel.cycles - x)) }));
    return { label, data: [...(starts[0] ? [{ x: 0, y: 0 }] : []), ...points, { x: kernel.cycles, y: points.at(-1).y }], borderColor: colorOf(place), backgroundColor: colorOf(place),
      borderWidth: 2, showLine: true, pointRadius: 0, pointHitRadius: 6, stepped: "before", clip: false };
  });
  const peaks = datasets.map(({ label, data: points }) => `${label} peaks at ${significant(greatest(points.map(({ y }) => y)))}`);
  const scales = { x: axis("cycles since the launch", { min: 0, max: kernel.cycles }), y: axis(unit, { min: 0, ...limits }) };
  return panel(title, chart(`${peaks.join(", and ")} (${unit})`, "scatter", { datasets }, { scales, plugins: { legend: { display: series.length > 1 } } }));
}

function ratePanels(kernel) {
  const sums = kernel.over_time;
  const sms = run.config["gpu.sms"];
  const slots = (sms * run.config["sm.max_threads"]) / 32;
  const bytesPerNs = (bytes, cycles) => (bytes / cycles) * (kernel.cycles / kernel.nanoseconds);
  return element("div.panels",
    levelsPanel(kernel, "IPC over time", `mean of all ${counted(sms, "SM")}`, [["IPC", (at, cycles) => sums.warp_instructions[at] / cycles / sms]]),
    levelsPanel(kernel, "Occupancy over time", "% of the GPU's warp slots", [["Occupancy", (at, cycles) => (100 * sums.warp_cycles[at]) / cycles / slots]], { max: 100 }),
    levelsPanel(kernel, "Bandwidth over time", "GB/s", [
      ["DRAM", (at, cycles) => bytesPerNs(sums.dram_bytes[at], cycles)],
      ...(kernel.l2_sectors ? [["L2", (at, cycles) => bytesPerNs(32 * sums.l2_sectors[at], cycles)]] : [])]));
}

/** Each SM is a band, in which blocks that are resident together take separate rows. */
function blocksPanel(kernel) {
  const freeFrom = kernel.blocks_by_sm.map(() => []);
  const spans = [...kernel.blocks].sort((a, b) => a[1] - b[1]).map(([sm, start, end]) => {
    const free = freeFrom[sm].findIndex((cycle) => cycle <= start);
    const row = free < 0 ? freeFrom[sm].length : free;
    freeFrom[sm][row] = end;
    return { sm, row, start: start - kernel.start_cycle, end: end - kernel.start_cycle };
  });
  const rows = greatest(freeFrom.map((sm) => sm.length));
  const drawBlocks = ({ ctx, scales: { x, y } }) => {
    const height = ((y.getPixelForValue(1) - y.getPixelForValue(0)) * 0.85) / rows;
    for (const span of spans) {
      const left = x.getPixelForValue(span.start);
      const width = x.getPixelForValue(span.end) - left;
      ctx.fillStyle = palette[span.sm % 2 ? 4 : 0];
      ctx.fillRect(left, y.getPixelForValue(span.sm - 0.425) + span.row * height, Math.max(width - 1, width * 0.7), height * 0.85);
    }
  };
  const smAxis = { min: -0.5, max: freeFrom.length - 0.5, reverse: true, grid: { display: false }, ticks: { precision: 0, includeBounds: false } };
  const options = {
    scales: { x: axis("cycles since the launch", { min: 0, max: kernel.cycles }), y: axis("SM", smAxis) },
    plugins: { legend: { display: false }, overlay: { draw: drawBlocks } },
  };
  return panel("Blocks on SMs", chart(`When each of ${counted(spans.length, "block")} ran, by SM`, "scatter", { datasets: [] }, options, "tall"));
}

function overTimePanels(kernel) {
  return [
    kernel.over_time ? ratePanels(kernel) : null,
    kernel.blocks ? blocksPanel(kernel) : null,
    kernel.blocks?.length < product(kernel.grid) ? element("p.note", `Only the first ${figure(kernel.blocks.length)} blocks were recorded.`) : null];
}
