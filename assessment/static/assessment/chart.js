// Draws the descriptions of assessment/figures/chart.py.

function lineTraces(chart, nameWidth) {
  const faint = { mode: "lines", line: { color: "#dde3e8", width: 1 }, hoverinfo: "skip", showlegend: false };
  const own = chart.series.flatMap(({ name, look, x, y, hints, optimum }, index) => {
    const shared = { legendgroup: `${index}`, name: wrapped(name, nameWidth) };
    const marker = { color: look.colour, symbol: look.marker, size: 7, maxdisplayed: optimum ? 8 : 0 };
    const line = { color: look.colour, width: 2, dash: look.is_broken ? "dash" : "solid" };
    const hovertemplate = `${plain(name)}<br>%{x:.3~f}, %{y:.3~f} ${hints.length ? "(%{text})" : ""}<extra></extra>`;
    const drawn = { ...shared, x, y, text: hints, mode: "lines+markers", line, marker, hovertemplate };
    if (!optimum) return [drawn];
    const large = { ...marker, size: 14, line: { color: "black", width: 1 } };
    return [drawn, { ...shared, x: [optimum[0]], y: [optimum[1]], marker: large, showlegend: false, hoverinfo: "skip", zorder: 1 }];
  });
  return [...chart.guides.map(([x, y]) => ({ x, y, ...faint })), ...own];
}

const barTraces = (chart) =>
  chart.series.map(({ name, look, x, y, whisker }) => ({
    type: "bar", orientation: "h", name: plain(name), x, y, width: chart.bar_thickness,
    marker: { color: look.colour, line: { color: look.colour, width: 1 }, pattern: { shape: look.is_broken ? "/" : "", size: 6 } },
    error_x: whisker && { array: [whisker[1] - x[0]], arrayminus: [x[0] - whisker[0]], color: "#1c2730", thickness: 1.2 },
    hovertemplate: `${plain(name)}: %{x:.3~f}<extra></extra>`,
  }));

function cellTraces({ cells, x, y }) {
  const table = (field) => y.labels.map((_, row) => x.labels.map((_, column) =>
    cells.find((cell) => cell.row === row && cell.column === column)?.[field] ?? (field === "text" ? "" : null)));
  const colorscale = [[0, "#eb9a5c"], [0.5, "white"], [1, "#6aaed9"]];
  const look = { zmin: -1, zmax: 1, colorscale, showscale: false, xgap: 2, ygap: 2, hoverinfo: "skip" };
  return [{ type: "heatmap", z: table("shade"), text: table("text"), texttemplate: "%{text}", ...look }];
}

const axis = ({ title, labels, limits, is_whole }, labelWidth, values) => ({
  title: { text: plain(title) }, showline: true, zeroline: false, showgrid: false, ticks: "outside",
  linecolor: "#55626e", automargin: true, rangemode: "tozero", range: limits,
  ...(is_whole && { dtick: Math.ceil(Math.max(1, ...values) / 10) }),
  ...(labels.length && { tickvals: [...labels.keys()], ticktext: labels.map((text) => wrapped(text, labelWidth)), rangemode: "normal" }),
});

function drawChart(figure, chart) {
  const isNarrow = figure.clientWidth < 700, nameWidth = isNarrow ? 16 : 40, rows = chart.y.labels;
  const traces = { lines: lineTraces, bars: barTraces, cells: cellTraces }[chart.kind](chart, 34);
  const legendLines = chart.has_legend ? chart.series.reduce((sum, one) => sum + Math.ceil(one.name.length / 34), 0) : 0;
  const rowHeight = 14 + 16 * Math.ceil(Math.max(1, ...rows.map((name) => name.length)) / nameWidth);
  const height = (rows.length ? 70 + rowHeight * rows.length : Math.min(440, figure.clientWidth)) + (chart.x.labels.length ? 50 : 0);
  const notes = chart.series.filter((one) => one.note).map(({ note, y }) => (
    { text: plain(note), xref: "paper", x: 1, xanchor: "left", y: y[0], showarrow: false, font: { size: 12 } }));
  return plot(figure, traces, {
    // On a phone, the legend goes below the figure.
    height: isNarrow ? height + 22 * legendLines : Math.max(height, 90 + 22 * legendLines),
    legend: isNarrow ? { x: 0, y: 0, yref: "container", maxheight: 1, tracegroupgap: 0 } : { x: 1.03, tracegroupgap: 2 },
    showlegend: legendLines > 0,
    barmode: "overlay",
    annotations: notes,
    margin: { t: 10, r: notes.length ? 100 : 10, b: 50, l: 50 },
    xaxis: axis(chart.x, 24, chart.series.flatMap((one) => one.x)),
    yaxis: { ...axis(chart.y, nameWidth, chart.series.flatMap((one) => one.y)), ...(rows.length && { range: [rows.length - 0.5, -0.5] }) },
  });
}

// A description stands beside its figure, and is replaced when more of it has come.
function drawEmbedded() {
  for (const figure of document.querySelectorAll(".plot:not([data-url])")) {
    const description = figure.previousElementSibling.textContent;
    if (description !== figure.drawn) drawChart(figure, JSON.parse((figure.drawn = description)));
  }
}
drawEmbedded();
addEventListener("htmx:afterSettle", drawEmbedded);

// One that is slow to describe is fetched, so that the page need not wait.
for (const figure of document.querySelectorAll(".plot[data-url]")) {
  fetch(figure.dataset.url)
    .then((response) => response.json())
    .then((chart) => {
      const card = figure.closest(".card");
      for (const part of ["title", "subject", "caption"]) card.querySelector(`[data-${part}]`).textContent = chart[part];
      return drawChart(figure, chart);
    })
    .catch(() => (figure.textContent = "The figure could not be loaded."));
}
