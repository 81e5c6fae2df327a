// What charts and the graph of a protein share.

// Plotly reads tags and %{…} in any text that it is given.
const plain = (text) => text.replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);

// Whole, over as many lines of so many characters as it takes.
const wrapped = (text, width) =>
  (text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{1,${width}}`, "gu")) ?? []).map(plain).join("<br>");

function plot(figure, traces, layout) {
  const font = { family: getComputedStyle(figure).fontFamily, size: 13, color: "#1c2730" };
  figure.style.height = `${layout.height}px`; // Plotly follows it when the window is resized
  return Plotly.newPlot(
    figure,
    traces,
    { font, margin: { t: 10, r: 10, b: 50, l: 60 }, ...layout },
    { responsive: !layout.width, displayModeBar: false, showTips: false },
  );
}
