const terms = embedded("terms");
const byId = Object.fromEntries(terms.map((term) => [term.term, term]));
// Each outcome has a sign as well as a colour.
const OUTCOMES = {
  true: ["True", "", "#d3e7f5"],
  found: ["True and predicted", "✓ ", "#d3e7f5"],
  missed: ["True, but missed", "○ ", "#eeeeee"],
  wrong: ["Predicted, but wrong", "✗ ", "#fbe2cf"],
};

function label({ name, term, outcome }) {
  const lines = (OUTCOMES[outcome][1] + (name || term)).match(/\S.{0,21}(?=\s|$)|\S{1,22}/g);
  return lines.slice(0, 3).map(plain).join("<br>") + (lines.length > 3 ? "…" : "");
}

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
plot(document.getElementById("graph"), "protein", [lines, ...legend], {
  width: Math.max(640, 185 * columns),
  height: 70 + 120 * reach,
  margin: { t: 50, r: 5, b: 5, l: 5 },
  xaxis: { visible: false, range: [-0.5, columns - 0.5], fixedrange: true },
  yaxis: { visible: false, range: [reach, -reach], fixedrange: true },
  legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
  annotations: terms.map((term) => ({
    x: term.column, y: term.row, text: label(term), showarrow: false, width: 142, borderpad: 3,
    font: { size: 11 }, bgcolor: OUTCOMES[term.outcome][2], bordercolor: "#55626e",
    hovertext: plain(`${term.term} ${term.name}${term.score ? `: ${term.score}` : ""}`),
  })),
});
