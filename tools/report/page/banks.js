// The picture of a launch's worst bank conflict. A warp is served in phases, each of some consecutive lanes.
// A phase has a pass for each wavefront, which lists for each bank the lanes that it serves.

function conflictPanel(conflict) {
  const { phases } = conflict;
  const title = `Worst bank conflict: ${conflict.wavefronts} wavefronts at ${placeOf(conflict)}`;
  if (!phases) return panel(title, element("p", `The rule ${run.config["sm.shared_memory.bank_rule"]} does not give that many for the recorded addresses, so they are not drawn.`));
  const cell = (lanes) => (lanes.length ? Object.assign(element("td.served", lanes.join(",")), { title: `lane ${lanes.join(", ")}` }) : element("td"));
  const nameOf = (phase) => {
    const words = phases.filter(({ first }) => first === phase.first);
    return `lanes ${phase.first}–${phase.last}${words.length > 1 ? `, word ${words.indexOf(phase)}` : ""}`;
  };
  const rows = phases.flatMap((phase) => phase.passes.map((pass, index) =>
    element(index ? "tr.later" : "tr.first", element("th", index ? (pass.flat().length ? "conflict" : "extra pass") : nameOf(phase)), pass.map(cell))));
  return panel(title,
    element("p", `Each lane moves ${counted(conflict.bytes, "byte")}, and the warp is served in ${counted(phases.length, "phase")}, ` +
      `with ${counted(conflict.wavefronts - phases.length, "conflict")}. A row is a wavefront, a column is a bank, and a cell lists the lanes that it serves.`),
    scroller(element("table.banks", element("tr", element("th", "bank"), phases[0].passes[0].map((_, bank) => element("th", bank))), rows)));
}
