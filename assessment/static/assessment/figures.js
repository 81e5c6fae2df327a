// What all figures share.

// Okabe and Ito's colours, then Tol's: both sets are safe for colour-blind readers.
const COLOURS = [
  "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255",
  "#999933", "#117733", "#aa4499", "#444444",
];
const colour = (index) => COLOURS[index % COLOURS.length];

// Plotly reads tags and %{…} in any text that it is given.
const plain = (text) => text.replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);

const embedded = (id) => JSON.parse(document.getElementById(id).textContent);

const axis = (text, more) => ({
  title: { text }, showline: true, zeroline: false, ticks: "outside", linecolor: "#55626e",
  automargin: true, ...more,
});

function plot(figure, name, traces, layout) {
  const font = { family: getComputedStyle(figure).fontFamily, size: 13, color: "#1c2730" };
  return Plotly.newPlot(
    figure,
    traces,
    { font, margin: { t: 30, r: 10, b: 50, l: 60 }, showlegend: true, ...layout },
    {
      responsive: true,
      displaylogo: false,
      modeBarButtons: [["toImage", "zoom2d", "resetScale2d"]],
      toImageButtonOptions: { format: "svg", filename: name },
    },
  );
}
