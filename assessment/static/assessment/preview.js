const KINDS = {
  depth: {
    titles: ["Depth of leaf terms", "Share of leaves"],
    bins: (set) => [set.leaf_depths, (i) => i],
    style: { type: "bar" },
  },
  information: {
    titles: ["Total information (bits)", "Share of proteins"],
    bins: ({ information }) => [information.counts, (i) => (i + 0.5) * information.bin_width],
    style: { mode: "lines", line: { shape: "hvh" } },
  },
};

for (const figure of document.querySelectorAll("[data-kind]")) {
  const { aspect, label, kind } = figure.dataset;
  const { titles, bins, style } = KINDS[kind];
  const traces = embedded("sets")
    .filter((set) => set.aspect === aspect)
    .map((set, index) => {
      const [counts, position] = bins(set);
      const total = counts.reduce((sum, count) => sum + count, 0);
      return {
        ...style,
        name: set.group,
        x: counts.map((_, i) => position(i)),
        y: counts.map((count) => count / total),
        marker: { color: colour(index) },
        visible: total > 0,
      };
    });
  plot(figure, `${label}-${kind}`, traces, {
    height: 260,
    xaxis: axis(`${plain(label)}: ${titles[0]}`),
    yaxis: axis(titles[1], { tickformat: ".0%", rangemode: "tozero" }),
    legend: { x: 1, xanchor: "right" },
  });
}
