// A Chart.js plugin that draws error bars, missing-value markers, reference lines and point labels.
"use strict";

// Draws a line through `vertices`, an array of [x, y] pixel positions.
function drawPolyline(context, color, lineWidth, vertices, dashPattern = []) {
  context.save();
  Object.assign(context, { strokeStyle: color, lineWidth });
  context.setLineDash(dashPattern);
  context.beginPath();
  for (const [x, y] of vertices) context.lineTo(x, y);
  context.stroke();
  context.restore();
}

// Returns the value of the CSS custom property `name` from page.css, in the current color scheme.
function getThemeColor(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}

// Converts the data coordinates `x` and `y` to an [x, y] pixel position in `chart`. A "rows"
// `figure` has transposed axes.
function convertPointToPixels(chart, figure, x, y) {
  const [horizontal, vertical] = figure.kind === "rows" ? [y, x] : [x, y];
  return [chart.scales.x.getPixelForValue(horizontal), chart.scales.y.getPixelForValue(vertical)];
}

function drawErrorBars(chart, figure, line) {
  for (const [x, , low, high] of line.points) {
    if (low >= high) continue;
    const endpoints = [low, high].map((y) => convertPointToPixels(chart, figure, x, y));
    drawPolyline(chart.ctx, line.displayColor, 1, endpoints);
  }
}

// Draws a cross at the maximum of the value axis for each skipped or failed case of `line`.
function drawMissingValueMarkers(chart, figure, line) {
  const valueScale = figure.kind === "rows" ? chart.scales.x : chart.scales.y;
  for (const missingX of line.missing) {
    const [x, y] = convertPointToPixels(chart, figure, missingX, valueScale.max);
    for (const offsetY of [-4, 4]) {
      drawPolyline(chart.ctx, line.displayColor, 2, [[x - 4, y - offsetY], [x + 4, y + offsetY]]);
    }
  }
}

function drawBaseline(chart, figure) {
  const { left, right, top, bottom } = chart.chartArea;
  const [x, y] = convertPointToPixels(chart, figure, 0, figure.baseline);
  const endpoints = figure.kind === "rows" ? [[x, top], [x, bottom]] : [[left, y], [right, y]];
  drawPolyline(chart.ctx, getThemeColor("--muted-text"), 1, endpoints, [5, 4]);
}

// Connects the non-dominated points of `lines` in the scatter plot `chart`. Lower is better on both
// axes.
function drawParetoFrontier(chart, figure, lines) {
  const sortedPoints = lines.map((line) => line.points[0]).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const vertices = [];
  let minY = Infinity;
  for (const [x, y] of sortedPoints) {
    if (y >= minY) continue;
    minY = y;
    vertices.push(convertPointToPixels(chart, figure, x, y));
  }
  drawPolyline(chart.ctx, getThemeColor("--border"), 3, vertices);
}

// A box is { left, right, y } in pixels. It is one line of text high, and centered on `y`.
function areBoxesOverlapping(a, b) {
  return a.right >= b.left && b.right >= a.left && Math.abs(a.y - b.y) < 11;
}

// Returns a box for a label `width` pixels wide next to the point (`x`, `y`), or undefined if every
// candidate box would be clipped or would overlap one of `occupiedBoxes`.
function findLabelBox(chart, x, y, width, occupiedBoxes) {
  const offsets = [[9, 0], [-9 - width, 0], [6, -11], [6, 11], [-6 - width, -11], [-6 - width, 11]];
  return offsets
    .map(([offsetX, offsetY]) => ({ left: x + offsetX, right: x + offsetX + width, y: y + offsetY }))
    .filter((box) => box.left > chart.chartArea.left && box.right < chart.width)
    .find((box) => !occupiedBoxes.some((occupiedBox) => areBoxesOverlapping(box, occupiedBox)));
}

// Labels the points of `lines` in the scatter plot `chart`. A label that does not fit appears only
// in the legend and tooltip.
function drawPointLabels(chart, figure, lines) {
  const context = chart.ctx;
  const positions = lines.map((line) => convertPointToPixels(chart, figure, ...line.points[0]));
  const occupiedBoxes = positions.map(([x, y]) => ({ left: x - 5, right: x + 5, y }));
  Object.assign(context, {
    font: `12px ${Chart.defaults.font.family}`,
    fillStyle: getThemeColor("--text"),
    textAlign: "left",
    textBaseline: "middle",
  });
  for (const [index, line] of lines.entries()) {
    const [x, y] = positions[index];
    const box = findLabelBox(chart, x, y, context.measureText(line.label).width, occupiedBoxes);
    if (!box) continue;
    occupiedBoxes.push(box);
    context.fillText(line.label, box.left, box.y);
  }
}

// Divides the bars of `chart`, a "slots" chart, into one box per slot, if each box is at least 3
// pixels high.
function drawSlotSeparators(chart) {
  const { left, right, height } = chart.chartArea;
  const slotCount = chart.scales.y.max;
  if (height / slotCount < 3) return;
  for (let slotIndex = 1; slotIndex < slotCount; slotIndex++) {
    const y = chart.scales.y.getPixelForValue(slotIndex);
    drawPolyline(chart.ctx, getThemeColor("--background"), 1, [[left + 1, y], [right, y]]);
  }
}

function createOverlayPlugin(figure, lines) {
  return {
    beforeDatasetsDraw(chart) {
      if (figure.baseline) drawBaseline(chart, figure);
      if (figure.kind === "scatter") drawParetoFrontier(chart, figure, lines);
      for (const line of lines) {
        drawErrorBars(chart, figure, line);
        drawMissingValueMarkers(chart, figure, line);
      }
    },
    afterDatasetsDraw(chart) {
      if (figure.kind === "scatter") drawPointLabels(chart, figure, lines);
      if (figure.kind === "slots") drawSlotSeparators(chart);
    },
  };
}
