const { benchmarks, methods } = embedded("courses");
const figure = document.getElementById("ranks");

const traces = methods.map((method, index) => ({
  name: plain(method.name),
  x: [...benchmarks.keys()],
  y: method.ranks,
  mode: "lines+markers",
  line: { color: colour(index), width: 2, dash: method.baseline ? "dash" : "solid" },
  marker: { size: 9 },
  hovertemplate: `${plain(method.name)}: rank %{y}<extra></extra>`,
}));
const last = Math.max(1, ...methods.flatMap((method) => method.ranks));
plot(figure, "ranks", traces, {
  height: Math.max(280, 110 + 24 * methods.length),
  xaxis: axis("", { tickvals: [...benchmarks.keys()], ticktext: benchmarks.map(plain) }),
  yaxis: axis("Rank", { range: [last + 0.5, 0.5], dtick: Math.ceil(last / 15), tick0: 1 }),
});
