// Draws each figure with Chart.js. Figures, lines and points mirror bench/report/chart/chart.h.
"use strict";

// Indices into a point, which is an array: [x, y, low, high, overlay].
const POINT_X = 0;
const POINT_Y = 1;
const POINT_LOW = 2;
const POINT_HIGH = 3;
const POINT_OVERLAY = 4;

// Indexed by gnuplot's point type divided by 2. From type 4, even types are hollow and odd types filled.
const MARKER_SHAPES = ["cross", "star", "rect", "circle", "triangle", "triangle", "rectRot", "rectRounded"];
const INVERTED_TRIANGLE_INDEX = 5;
// Indexed by gnuplot's dash type minus 1.
const DASH_PATTERNS = [[], [7, 4], [2, 3], [9, 3, 2, 3], [9, 3, 2, 3, 2, 3]];
// The tick values within one decade of a logarithmic axis, from densest to sparsest.
const LOG_TICK_MANTISSAS = [[1, 1.1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9], [1, 1.5, 2, 3, 5, 7], [1, 2, 5]];

const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");
const valueFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, roundingPriority: "morePrecision", maximumFractionDigits: 0 });
const compactFormat = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

// Formats `value` with an SI prefix: k, M, G or T.
function formatTick(value) {
  return compactFormat.format(value).replace("K", "k").replace("B", "G");
}

// Converts `hexColor` (#rrggbb) to a CSS color, lightened for contrast in the dark color scheme.
function computeDisplayColor(hexColor) {
  const channels = hexColor.match(/\w\w/g).map((digits) => parseInt(digits, 16));
  let whiteFraction = 0;
  if (darkSchemeQuery.matches) whiteFraction = Math.max(...channels) < 160 ? 0.55 : 0.2;
  return `rgb(${channels.map((channel) => Math.round(channel + whiteFraction * (255 - channel)))})`;
}

function computeMarkerRadius(figure, widthFactor) {
  switch (figure.kind) {
    case "steps": return 0;
    case "lines": return 3.5 * Math.sqrt(widthFactor);
    default: return 5;
  }
}

// Returns the Chart.js dataset options that style `line`.
function getLineStyle(line, figure) {
  // `line.covered` is the number of later lines that overlap `line`. A greater width keeps `line` visible.
  const widthFactor = 1 + 1.1 * Math.min(line.covered, 2);
  const shapeIndex = line.marker >> 1;
  const isFilled = line.marker % 2 === 1;
  return {
    borderColor: line.displayColor,
    borderWidth: 2 * widthFactor,
    borderDash: DASH_PATTERNS[line.dash - 1],
    showLine: figure.kind === "lines" || figure.kind === "steps",
    pointStyle: MARKER_SHAPES[shapeIndex],
    pointRotation: shapeIndex === INVERTED_TRIANGLE_INDEX ? 180 : 0,
    pointRadius: computeMarkerRadius(figure, widthFactor),
    pointBorderWidth: 1.5,
    pointBackgroundColor: isFilled ? line.displayColor : "transparent",
  };
}

// Returns up to about `maxTickCount` Chart.js ticks for a logarithmic axis from `min` to `max`.
function computeLogTicks(min, max, maxTickCount) {
  const decadeCount = Math.log10(max / min);
  const mantissas = LOG_TICK_MANTISSAS.find((candidate) => candidate.length * decadeCount < maxTickCount) ?? [1];
  const exponentStep = Math.ceil(decadeCount / maxTickCount);
  const values = [];
  for (let exponent = Math.floor(Math.log10(min)); 10 ** exponent <= max; exponent += exponentStep) {
    values.push(...mantissas.map((mantissa) => mantissa * 10 ** exponent));
  }
  return values.filter((value) => min <= value && value <= max).map((value) => ({ value }));
}

// Returns the Chart.js scale options for an `axis` that covers `values`. A linear axis starts at 0,
// so that distances along it are proportional to the values.
function createAxisScale(axis, values, maxTickCount) {
  const plottableValues = axis.log ? values.filter((value) => value > 0) : values;
  const min = plottableValues.reduce((a, b) => Math.min(a, b), Infinity);
  const max = plottableValues.reduce((a, b) => Math.max(a, b), 0);
  const commonOptions = {
    title: { display: true, text: axis.label },
    ticks: { callback: formatTick, maxRotation: 0, maxTicksLimit: maxTickCount + 1, includeBounds: false },
  };
  if (!axis.log) return { ...commonOptions, type: "linear", min: 0, max: max * 1.06 || 1 };
  const marginFactor = Math.max(1.08, (max / min) ** 0.04);
  return {
    ...commonOptions,
    type: "logarithmic",
    min: min / marginFactor,
    max: max * marginFactor,
    afterBuildTicks(scale) {
      scale.ticks = computeLogTicks(scale.min, scale.max, maxTickCount);
    },
  };
}

// Splits `text` into lines of at most `columnCount` characters (minimum 12), at spaces if possible.
function wrapText(text, columnCount) {
  const maxLength = Math.floor(Math.max(columnCount, 12));
  return text.match(new RegExp(`\\S.{0,${maxLength - 1}}(?= |$)|\\S{1,${maxLength}}`, "gu")) ?? [""];
}

// Returns the { x, y } scale options for a chart of `lines` that is `width` pixels wide.
function createChartScales(figure, lines, width) {
  const points = lines.flatMap((line) => line.points);
  const xValues = [...points.map((point) => point[POINT_X]), ...lines.flatMap((line) => line.missing)];
  const yValues = points.flatMap((point) => [point[POINT_LOW], point[POINT_HIGH]]);
  if (figure.baseline) yValues.push(figure.baseline);
  const horizontalTickCount = Math.max(4, Math.min(9, Math.floor(width / 60)));
  if (figure.kind !== "rows") {
    return { x: createAxisScale(figure.x, xValues, horizontalTickCount), y: createAxisScale(figure.y, yValues, 8) };
  }
  const valueScale = createAxisScale(figure.y, yValues, horizontalTickCount - 1);
  valueScale.title.text = wrapText(valueScale.title.text, width / 12);
  const labels = lines.map((line) => wrapText(line.label, width / 18));
  return { x: valueScale, y: { type: "category", labels, offset: true, ticks: { autoSkip: false } } };
}

// Returns a canvas that shows the dash pattern and marker of `line`, at twice its CSS resolution.
function createLegendSwatch(line, figure) {
  const canvas = Object.assign(document.createElement("canvas"), { className: "swatch", width: 56, height: 28 });
  const context = canvas.getContext("2d");
  const style = getLineStyle(line, figure);
  context.scale(2, 2);
  if (style.showLine) drawPolyline(context, line.displayColor, 2, [[0, 7], [28, 7]], style.borderDash);
  Object.assign(context, { strokeStyle: line.displayColor, fillStyle: style.pointBackgroundColor, lineWidth: 1.5 });
  const radius = Math.min(style.pointRadius, 4.5);
  Chart.helpers.drawPoint(context, { pointStyle: style.pointStyle, rotation: style.pointRotation, radius, borderWidth: 1.5 }, 14, 7);
  return canvas;
}

function createLegendEntry(line, figure, text) {
  const entry = document.createElement("div");
  entry.append(createLegendSwatch(line, figure), text);
  return entry;
}

// Returns the tooltip text for the point [`x`, `y`, `low`, `high`, `overlay`] of `figure`.
function formatPointTooltip(figure, [x, y, low, high, overlay]) {
  const interval = low < high ? ` (${valueFormat.format(low)} to ${valueFormat.format(high)})` : "";
  const value = valueFormat.format(y) + interval;
  switch (figure.kind) {
    case "spikes": return `${value}, with a mean so far of ${valueFormat.format(overlay)}`;
    case "slots": return `${overlay} used and ${valueFormat.format(y - overlay)} spare`;
    case "scatter": return `${value}; ${figure.x.label}: ${valueFormat.format(x)}`;
    default: return value;
  }
}

// Returns the point at `x` on the polyline through `points`, with y rounded to an integer.
// Returns undefined if `x` is beyond the last point.
function interpolatePoint(points, x) {
  const nextIndex = points.findIndex((point) => point[POINT_X] >= x);
  if (nextIndex < 0) return undefined;
  const [startX, startY] = points[Math.max(0, nextIndex - 1)];
  const [endX, endY] = points[nextIndex];
  const fraction = endX > startX ? (x - startX) / (endX - startX) : 1;
  const y = Math.round(startY + (endY - startY) * fraction);
  return [x, y, y, y];
}

// Returns the points of `line` that a tooltip can show. A "steps" figure stores only the corners of
// a step function, so its value is interpolated at the array size at pixel `pointerX`.
function computeTooltipCandidates(chart, figure, line, pointerX) {
  if (figure.kind !== "steps") return line.points;
  const size = Math.max(1, Math.round(chart.scales.x.getValueForPixel(pointerX)));
  const point = interpolatePoint(line.points, size);
  return point ? [point] : [];
}

// Returns the `candidates` at the x value nearest to the pointer, in descending order of y. Includes
// the 12 candidates with the smallest `distanceY`, and any other whose `distanceY` is below 8 pixels.
function selectPointsAtNearestX(candidates) {
  const nearest = candidates.reduce((a, b) => (b.distanceX < a.distanceX ? b : a), candidates[0]);
  return candidates
    .filter((candidate) => candidate.point[POINT_X] === nearest.point[POINT_X])
    .sort((a, b) => a.distanceY - b.distanceY)
    .filter((candidate, index) => index < 12 || candidate.distanceY < 8)
    .sort((a, b) => b.point[POINT_Y] - a.point[POINT_Y]);
}

// Returns the { line, point } entries to list for a pointer at canvas pixel (`pointerX`, `pointerY`).
function findHoveredPoints(chart, figure, lines, pointerX, pointerY) {
  const candidates = lines.flatMap((line) =>
    computeTooltipCandidates(chart, figure, line, pointerX).map((point) => {
      const [x, y] = convertPointToPixels(chart, figure, ...point);
      return { line, point, distanceX: Math.abs(x - pointerX), distanceY: Math.abs(y - pointerY) };
    }));
  // The 12-pixel and 22-pixel thresholds allow for the imprecision of touch input.
  switch (figure.kind) {
    case "rows": return candidates.filter(({ distanceY }) => distanceY < 12);
    case "scatter": return candidates.filter(({ distanceX, distanceY }) => Math.hypot(distanceX, distanceY) < 22);
    default: return selectPointsAtNearestX(candidates);
  }
}

// Shows the values near the pointer position of `event`, or hides the tooltip if there are none.
function updateChartTooltip(chart, figure, lines, event) {
  const bounds = chart.canvas.getBoundingClientRect();
  const hoveredPoints = findHoveredPoints(chart, figure, lines, event.clientX - bounds.left, event.clientY - bounds.top);
  if (!hoveredPoints.length) {
    hideTooltip();
    return;
  }
  const hasCommonX = figure.kind !== "scatter" && figure.kind !== "rows";
  const xHeading = hasCommonX ? `${figure.x.label}: ${valueFormat.format(hoveredPoints[0].point[POINT_X])}\n` : "";
  const entries = hoveredPoints.map(({ line, point }) => createLegendEntry(line, figure, `${line.label}: ${formatPointTooltip(figure, point)}`));
  showTooltip([xHeading + figure.y.label, ...entries], event.clientX, event.clientY);
}

// Appends a Chart.js chart that is `height` pixels high to `parent`.
function appendChart(parent, figure, lines, datasets, scales, height) {
  const container = appendElement(parent, "div", { className: "chart-container" });
  container.style.height = `${height}px`;
  const ariaLabel = `${figure.y.label}: ${lines.map((line) => line.label).join(", ")}`;
  const canvas = appendElement(container, "canvas", { role: "img", ariaLabel });
  const chart = new Chart(canvas, {
    type: "scatter",
    data: { datasets },
    options: {
      scales,
      animation: false,
      events: [],
      maintainAspectRatio: false,
      layout: { padding: { right: 10 } },
      plugins: { legend: false, tooltip: false },
    },
    plugins: [createOverlayPlugin(figure, lines)],
  });
  addTooltipListeners(canvas, (event) => updateChartTooltip(chart, figure, lines, event));
}

// Returns the Chart.js data for element `fieldIndex`, a POINT_ constant, of each point of `line`.
function extractSeries(line, fieldIndex) {
  return line.points.map((point) => ({ x: point[POINT_X], y: point[fieldIndex] }));
}

function createBarDataset(data, backgroundColor) {
  return { type: "bar", data, backgroundColor, grouped: false, categoryPercentage: 1 };
}

// Returns the two datasets for `line` in a "slots" or "spikes" `figure`. Chart.js draws the first
// dataset on top.
function createPanelDatasets(figure, line) {
  const values = extractSeries(line, POINT_Y);
  const overlayValues = extractSeries(line, POINT_OVERLAY);
  if (figure.kind === "slots") {
    return [createBarDataset(overlayValues, line.displayColor), createBarDataset(values, getThemeColor("--unused-capacity"))];
  }
  const runningMean = { data: overlayValues, showLine: true, pointRadius: 0, borderWidth: 2, borderColor: getThemeColor("--text") };
  return [runningMean, createBarDataset(values, line.displayColor)];
}

// Draws one chart for each of `lines`, with identical axis ranges.
function drawPanelCharts(figure, lines) {
  const grid = appendElement(figure.container, "div", { className: "panels" });
  const panels = lines.map((line) => appendElement(grid, "div", { textContent: `${line.label}: ${line.caption}` }));
  for (const [index, line] of lines.entries()) {
    const scales = createChartScales(figure, lines, panels[index].clientWidth);
    for (const scale of Object.values(scales)) {
      Object.assign(scale, { offset: false, grid: { offset: false, display: figure.kind !== "slots" } });
    }
    appendChart(panels[index], figure, [line], createPanelDatasets(figure, line), scales, 210);
  }
}

// Returns one Chart.js dataset for each of `lines`.
function createLineDatasets(figure, lines) {
  return lines.map((line, index) => ({
    ...getLineStyle(line, figure),
    order: -index, // Draws later lines on top, as the SVG charts do.
    parsing: false,
    data: line.points.map(([x, y]) => (figure.kind === "rows" ? { x: y, y: x } : { x, y })),
  }));
}

// Draws one row for each of `visibleLines`, with the values on the horizontal axis.
function drawRowChart(figure, visibleLines) {
  // The x value of a point is its row index. Renumbering prevents empty rows for hidden lines.
  const lines = visibleLines.map((line, rowIndex) => ({
    ...line,
    points: line.points.map(([, ...values]) => [rowIndex, ...values]),
    missing: line.missing.map(() => rowIndex),
  }));
  const scales = createChartScales(figure, lines, figure.container.clientWidth);
  const maxLabelLineCount = Math.max(...scales.y.labels.map((label) => label.length));
  const height = 80 + lines.length * (10 + 15 * maxLabelLineCount);
  appendChart(figure.container, figure, lines, createLineDatasets(figure, lines), scales, height);
}

// Draws all `lines` in one chart, followed by a legend that is collapsed if it has over 12 entries.
function drawCombinedChart(figure, lines) {
  const width = figure.container.clientWidth;
  const scales = createChartScales(figure, lines, width);
  appendChart(figure.container, figure, lines, createLineDatasets(figure, lines), scales, Math.min(400, width * 0.85));
  const legend = appendElement(figure.container, "details", { className: "legend", open: lines.length <= 12 });
  appendElement(legend, "summary", { textContent: `The ${lines.length} series; pick a few at the top`, hidden: legend.open });
  appendElement(legend, "div").append(...lines.map((line) => createLegendEntry(line, figure, line.label)));
}

// Draws the lines of `figure` that match the subject selection. Hides the figure if they have no points.
function drawFigure(figure) {
  const lines = figure.lines
    .filter((line) => matchesSubjectSelection(line.subjects))
    .map((line) => ({ ...line, displayColor: computeDisplayColor(line.colour) }));
  const hasPoints = lines.some((line) => line.points.length);
  figure.container.replaceChildren();
  figure.container.parentNode.hidden = !hasPoints;
  if (!hasPoints) return;
  if (figure.kind === "spikes" || figure.kind === "slots") drawPanelCharts(figure, lines);
  else if (figure.kind === "rows") drawRowChart(figure, lines);
  else drawCombinedChart(figure, lines);
}

// Replaces every chart, and preserves the scroll position.
function redrawFigures() {
  const savedScrollY = scrollY;
  for (const chart of Object.values(Chart.instances)) chart.destroy();
  Object.assign(Chart.defaults, { color: getThemeColor("--text"), borderColor: getThemeColor("--grid") });
  for (const figure of figures) drawFigure(figure);
  scrollTo(0, savedScrollY);
}

if (figures.length) {
  let previousWidth = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth === previousWidth) return;
    previousWidth = innerWidth;
    redrawFigures();
  });
  addEventListener("subjectschange", redrawFigures);
  darkSchemeQuery.addEventListener("change", redrawFigures);
  redrawFigures();
}
