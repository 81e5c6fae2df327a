function drawBars() {
  const rows = embedded("top-ten");
  const figure = document.getElementById("bars");
  const shade = (row) => (row.baseline ? "#8a949d" : colour(0));
  const shortened = (text) => (text.length > 24 ? `${text.slice(0, 23)}…` : text);
  const bars = {
    type: "bar",
    x: [...rows.keys()],
    y: rows.map((row) => row.value),
    error_y: {
      array: rows.map((row) => (row.high ?? row.value) - row.value),
      arrayminus: rows.map((row) => row.value - (row.low ?? row.value)),
      color: "#1c2730",
      thickness: 1.2,
    },
    text: rows.map((row) => row.coverage.toFixed(2)),
    textposition: "inside",
    insidetextanchor: "start",
    textfont: { color: "white" },
    marker: { color: rows.map(shade) },
    hovertext: rows.map((row) => plain(`${row.method} (${row.team}): ${row.value.toFixed(3)}`)),
    hoverinfo: "text",
  };
  const level = ({ value }) => ({
    type: "line", xref: "paper", x0: 0, x1: 1, y0: value, y1: value,
    line: { color: "#55626e", width: 1, dash: "dash" },
  });
  plot(figure, "top-ten", [bars], {
    height: 400,
    showlegend: false,
    xaxis: axis("", { tickvals: bars.x, ticktext: rows.map((row) => plain(shortened(row.method))) }),
    yaxis: axis(figure.dataset.metric, { rangemode: "tozero" }),
    shapes: rows.filter((row) => row.baseline).map(level),
  });
}

// The whiskers may come later than the page.
let drawnBars = document.getElementById("top-ten").textContent;
drawBars();
addEventListener("htmx:afterSettle", () => {
  const latest = document.getElementById("top-ten").textContent;
  if (latest !== drawnBars) drawBars();
  drawnBars = latest;
});
