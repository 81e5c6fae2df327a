const AXES = {
  fmax: ["Recall", "Precision"],
  wfmax: ["Weighted recall", "Weighted precision"],
  micro_fmax: ["Micro recall", "Micro precision"],
  micro_wfmax: ["Micro weighted recall", "Micro weighted precision"],
  smin: ["Remaining uncertainty (bits)", "Misinformation (bits)"],
  nsmin: ["Normalised remaining uncertainty", "Normalised misinformation"],
};

function tracesOf(curve, index, isDistance) {
  const color = colour(index);
  const best = Math.round(curve.tau * curve.thresholds.length) - 1;
  // Where a method predicts nothing, it has no precision to draw.
  const shown = [...curve.x.keys()].filter((i) => isDistance || curve.x[i] || curve.y[i]);
  const shared = { legendgroup: `${index}`, name: `${plain(curve.name)}: ${curve.value.toFixed(3)}` };
  const points = (places) => ({
    x: places.map((i) => curve.x[i]),
    y: places.map((i) => curve.y[i]),
    customdata: places.map((i) => curve.thresholds[i]),
    hovertemplate:
      `${plain(curve.name)} (${plain(curve.team)})<br>` +
      "%{x:.3f}, %{y:.3f} at threshold %{customdata}<extra></extra>",
  });
  const line = { color, width: 2, dash: curve.baseline ? "dash" : "solid" };
  const marker = { color, size: 10, line: { color: "white", width: 1.5 } };
  return [
    { ...shared, ...points(shown), mode: "lines", line },
    { ...shared, ...points([best]), mode: "markers", marker, showlegend: false, zorder: 1 },
  ];
}

function equalScoreLines() {
  return [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9].map((f) => {
    const lowest = f / (2 - f);
    const x = Array.from({ length: 61 }, (_, i) => lowest ** (1 - i / 60));
    const y = x.map((recall) => (f * recall) / (2 * recall - f));
    const line = { color: "#dde3e8", width: 1 };
    return { x, y, mode: "lines", line, hoverinfo: "skip", showlegend: false };
  });
}

async function draw(figure) {
  const { curves } = await (await fetch(figure.dataset.url)).json();
  const metric = figure.dataset.metric;
  const isDistance = metric.endsWith("smin");
  // Misinformation soars at low thresholds, far from any optimum.
  const reach = metric === "smin" ? 1.1 * Math.max(...curves.map((c) => c.x.at(-1)), 0.1) : 1.02;
  const scale = { range: [0, reach], constrain: "domain", showgrid: isDistance };
  const traces = curves.flatMap((curve, index) => tracesOf(curve, index, isDistance));
  await plot(figure, metric, [...(isDistance ? [] : equalScoreLines()), ...traces], {
    ...withLegend(figure, curves.length, Math.min(520, figure.clientWidth)),
    xaxis: axis(AXES[metric][0], scale),
    yaxis: axis(AXES[metric][1], scale),
  });
}

const figure = document.getElementById("curves");
if (figure) draw(figure).catch(() => (figure.textContent = "The curves could not be loaded."));
