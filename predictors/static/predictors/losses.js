const losses = JSON.parse(document.getElementById("losses").textContent);
const colours = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"];

const traces = Object.entries(losses).flatMap(([aspect, epochs], index) =>
  ["training", "validation"].map((kind) => ({
    name: `${aspect.replaceAll("<", "&lt;")}, ${kind}`,
    x: epochs.map((epoch) => epoch.epoch),
    y: epochs.map((epoch) => epoch[kind]),
    mode: "lines+markers",
    line: { color: colours[index % colours.length], dash: kind === "training" ? "dot" : "solid" },
  })),
);
const layout = {
  height: 340,
  margin: { t: 10 },
  xaxis: { title: { text: "Epoch" } },
  yaxis: { title: { text: "Loss" } },
};
Plotly.newPlot("loss-curves", traces, layout, { displayModeBar: false, responsive: true });
