const { bins, keywords } = embedded("figures");
const TITLES = {
  identity: "Highest identity to a training protein",
  frequency: "Training proteins per true term",
  unseen: "",
};
const methods = [...new Set(bins.map((row) => row.submission))];

for (const [analysis, title] of Object.entries(TITLES)) {
  const figure = document.getElementById(analysis);
  if (!figure) continue;
  const own = (method) => bins.filter((row) => row.analysis === analysis && row.submission === method);
  const traces = methods.map(own).map((rows, index) => ({
    name: plain(rows[0]?.method ?? ""),
    x: [...rows.keys()],
    y: rows.map((row) => row.fmax),
    ...(analysis === "unseen" ? { type: "bar" } : { mode: "lines+markers" }),
    line: { dash: rows[0]?.baseline ? "dash" : "solid" },
    marker: { color: colour(index), symbol: index },
  }));
  const ticks = methods.map(own).find((rows) => rows.length).map((r) => `${r.bin}${figure.clientWidth < 700 ? " " : "<br>"}(${r.proteins})`);
  plot(figure, analysis, traces, {
    ...withLegend(figure, traces.length, 380),
    xaxis: axis(title, { tickvals: [...ticks.keys()], ticktext: ticks, tickfont: { size: 11 } }),
    yaxis: axis("Fmax", { rangemode: "tozero" }),
  });
}

if (keywords.length) {
  const bars = (name, key, index) => ({
    name, type: "bar", orientation: "h", marker: { color: colour(index) },
    x: keywords.map((row) => row[key]),
    y: keywords.map((row) => plain(row.keyword.slice(0, 40))),
  });
  const traces = [bars("All ranked methods", "methods", 0), bars("The top ten", "top_ten", 4)];
  plot(document.getElementById("keywords"), "keywords", traces, {
    height: 130 + 30 * keywords.length,
    xaxis: axis("Methods", { tickformat: "d", dtick: Math.ceil(keywords[0].methods / 8) }),
    yaxis: axis("", { type: "category", autorange: "reversed" }),
    legend: { orientation: "h", y: 1, yanchor: "bottom" },
  });
}

// Which figures there are depends on what was still coming.
addEventListener("htmx:afterSettle", () => document.getElementById("coming").hidden && location.reload());
