const terms = JSON.parse(document.getElementById("terms").textContent);
const graph = document.getElementById("graph");
const byId = Object.fromEntries(terms.map((term) => [term.term, term]));
// Each outcome has a sign as well as a colour.
const OUTCOMES = {
  true: ["True", "", "#d3e7f5"],
  found: ["True and predicted", "✓ ", "#d3e7f5"],
  missed: ["True, but missed", "○ ", "#eeeeee"],
  wrong: ["Predicted, but wrong", "✗ ", "#fbe2cf"],
};

const edges = terms.flatMap((term) =>
  term.parents.split(" ").filter(Boolean).flatMap((parent) => [byId[parent], term, {}]),
);
const lines = {
  x: edges.map((end) => end.column),
  y: edges.map((end) => end.row),
  mode: "lines",
  line: { color: "#aab5bf", width: 1 },
  hoverinfo: "skip",
  showlegend: false,
};
const legend = Object.entries(OUTCOMES)
  .filter(([outcome]) => terms.some((term) => term.outcome === outcome))
  .map(([, [name, sign, color]]) => ({
    x: [null], y: [null], name: sign + name, mode: "markers",
    marker: { color, size: 14, symbol: "square", line: { color: "#55626e", width: 1 } },
  }));
const columns = Math.max(...terms.map((term) => term.column)) + 1;
const reach = Math.max(...terms.map((term) => term.row)) + 0.6;
// Boxes narrow to fit the page, but not so far that they cannot be read.
const columnWidth = Math.min(185, Math.max(96, graph.clientWidth / columns));
const label = ({ name, term, outcome }) => wrapped(OUTCOMES[outcome][1] + (name || term), Math.floor((columnWidth - 24) / 6));
const lineCount = Math.max(...terms.map((term) => label(term).split("<br>").length));
plot(graph, [lines, ...legend], {
  width: Math.max(graph.clientWidth, Math.floor(columnWidth * columns)),
  height: 70 + 2 * reach * (14 + 13 * lineCount),
  showlegend: true,
  margin: { t: 50, r: 5, b: 5, l: 5 },
  xaxis: { visible: false, range: [-0.5, columns - 0.5], fixedrange: true },
  yaxis: { visible: false, range: [reach, -reach], fixedrange: true },
  legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
  annotations: terms.map((term) => ({
    x: term.column, y: term.row, text: label(term), showarrow: false, width: columnWidth - 20, borderpad: 2,
    font: { size: 10 }, bgcolor: OUTCOMES[term.outcome][2], bordercolor: "#55626e",
    hovertext: plain(`${term.term} ${term.name}${term.score ? `: ${term.score}` : ""}`),
  })),
});

for (const button of document.querySelectorAll(".saves button")) {
  const size = { width: null, height: null, scale: button.value === "png" ? 3 : 1 };
  button.onclick = () => Plotly.downloadImage(graph, { format: button.value, filename: graph.dataset.name, ...size });
}
