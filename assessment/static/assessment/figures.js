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

// On a phone, the legend goes below the figure.
const withLegend = (figure, entries, height) =>
  figure.clientWidth < 700
    ? { height: height + 20 * entries, legend: { x: 0, y: 0, yref: "container", maxheight: 1, tracegroupgap: 0 } }
    : { height: Math.max(height, 90 + 21 * entries), legend: { x: 1.03, tracegroupgap: 2 } };

function saveButtons(figure, filename) {
  const bar = Object.assign(document.createElement("p"), { className: "notes saves" });
  bar.append("Save this figure as ");
  for (const format of ["svg", "png"]) {
    const button = document.createElement("button");
    Object.assign(button, { type: "button", className: "link", textContent: format.toUpperCase() });
    const size = { width: null, height: null, scale: format === "png" ? 3 : 1 };
    button.onclick = () => Plotly.downloadImage(figure, { format, filename, ...size });
    bar.append(button, format === "svg" ? " or " : "");
  }
  figure.after(bar);
}

async function plot(figure, name, traces, layout) {
  const font = { family: getComputedStyle(figure).fontFamily, size: 13, color: "#1c2730" };
  figure.style.height = `${layout.height}px`; // Plotly follows it when the window is resized
  await Plotly.newPlot(
    figure,
    traces,
    { font, margin: { t: 20, r: 10, b: 50, l: 60 }, showlegend: true, ...layout },
    { responsive: !layout.width, displayModeBar: false, showTips: false },
  );
  if (!figure.nextElementSibling?.matches(".saves")) saveButtons(figure, name);
}
