const traces = Object.entries(embedded("losses")).flatMap(([aspect, epochs], index) =>
  ["training", "validation"].map((kind) => ({
    name: `${plain(aspect)}, ${kind}`,
    x: epochs.map((epoch) => epoch.epoch),
    y: epochs.map((epoch) => epoch[kind]),
    mode: "lines+markers",
    line: { color: colour(index), dash: kind === "training" ? "dot" : "solid" },
  })),
);
const layout = { height: 340, xaxis: axis("Epoch"), yaxis: axis("Loss") };
plot(document.getElementById("loss-curves"), "losses", traces, layout);
