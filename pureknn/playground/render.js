// Displays Python's replies.
"use strict";

const MILLISECONDS_PER_DAY = 86_400_000;
const LONG_LABEL_LENGTH = 12; // in characters; page.css makes room for longer class names
const LONG_ROW_LENGTH = 24; // of a neighbor's numbers
const COORDINATE_INPUT_TYPES = { number: "number", date: "date", datetime: "datetime-local" };

let plot = null; // the reply that the plot was drawn from
let validScene = null; // the scene of that reply, until another scene is loaded
let curvePoints = []; // {k, position} for each point of the accuracy curve

function renderFailure(message) {
  getElement("failure").toggleAttribute("hidden", !message);
  setText("failure-message", message ?? "");
}

function clearResults() {
  renderPrediction({});
  renderAccuracy({});
  renderCurve({});
}

function renderPrediction(reply, requestedScene) {
  const isSceneInvalid = reply.error && !reply.points;
  if (isSceneInvalid && validScene) {
    if (requestedScene !== scene) return; // a later edit has already replaced it
    revertEdit(validScene);
    showLoadedScene(`The change was not applied. ${reply.error}`);
    return;
  }
  const previousClasses = plot?.classes;
  plot = reply.points ? reply : null;
  validScene = plot && requestedScene;
  setText("error", isSceneInvalid ? `This link is not valid. ${reply.error}` : reply.error ?? "");
  document.body.classList.toggle("no-prediction", !reply.bars);
  for (const id of ["points", "overlay"]) setMarkup(id, reply[id]);
  if (formatValue(plot?.classes) !== formatValue(previousClasses)) {
    for (const id of ["prediction", "bars", "votes", "neighbor-rows"]) renderedSources.delete(id); // they show markers
    renderClasses();
  }
  renderLegend("point-legend", reply.point_legend);
  renderLegend("overlay-legend", reply.legend);
  renderVote(reply);
  renderNeighbors(reply);
  setChildren("notes", reply.notes ?? [], (note) => createElement("p", {}, note));
  renderExplanation();
  renderSelection();
}

const getClassLabels = () => plot.classes.map(({ label }) => label);
const findClass = (label) => plot.classes.find((entry) => entry.label === label);
// <bdi> keeps a right-to-left name from reordering the numbers beside it.
const createLabel = ({ icon, label }) => createElement("span", { title: label }, createIcon(icon), createElement("bdi", {}, label));
const createClassName = (label) => createLabel(findClass(label));

function createBar({ label, fraction, percentage }) {
  const bar = createElement("span", { className: "bar" });
  bar.style.width = `${100 * fraction}%`;
  bar.style.background = findClass(label).color;
  return createElement("div", {}, createClassName(label), createElement("span", {}, bar), percentage);
}

function renderVote({ prediction, bars = [], votes = [] }) {
  setChildren("prediction", prediction === undefined ? [] : [prediction],
    (label) => (label === null ? "none: the model abstains" : createClassName(label)));
  getElement("prediction").classList.toggle("abstains", prediction === null);
  setChildren("bars", bars, createBar);
  setChildren("votes", votes, ({ label, sum }) => createElement("p", {}, createClassName(label), ": ", sum));
}

function createNeighborRow({ index, name, label, values }) {
  const cells = [createElement("button", {}, name), createClassName(label), ...values];
  const row = createElement("tr", {}, ...cells.map((cell) => createElement("td", {}, cell)));
  row.dataset.index = index;
  return row;
}

function renderNeighbors({ neighbor_columns: columns, neighbors = [] }) {
  const hasLongValues = neighbors.some(({ values }) => values.join("").length > LONG_ROW_LENGTH);
  getElement("neighbors").classList.toggle("long-values", hasLongValues);
  setChildren("neighbor-header", neighbors.length ? columns : [], (column) => createElement("th", {}, column));
  setChildren("neighbor-rows", neighbors, createNeighborRow);
}

function renderExplanation() {
  if (getElement("steps").open) setMarkup("explanation", plot?.explanation);
}

getElement("steps").ontoggle = renderExplanation;

function renderLegend(id, entries = []) {
  setChildren(id, entries, createLabel);
}

function renderRegions({ regions, legend }) {
  setMarkup("regions", regions);
  renderLegend("region-legend", legend);
}

function renderAccuracy({ accuracy, recalls = [], error }) {
  setText("accuracy-summary", accuracy ?? error ?? "");
  getElement("recalls").replaceChildren(...recalls.flatMap(({ label, percentage }, index) =>
    [index === 0 ? "Recall: " : ", ", createElement("bdi", {}, label), `\u00a0${percentage}`]));
}

function renderCurve({ curve, points = [] }) {
  setMarkup("curve", curve);
  curvePoints = points;
  renderKMarker();
}

function renderKMarker() {
  const point = curvePoints.find(({ k }) => k === scene.k);
  positionElement(getElement("k-marker"), point?.position);
}

// Marks the selected point in the plot and in the table, and shows its coordinates.
function renderSelection() {
  const isDrawn = plot !== null && validScene !== null;
  getElement("coordinates").toggleAttribute("inert", !isDrawn);
  if (!isDrawn) {
    for (const handle of findElements(".handle")) handle.hidden = true;
    return;
  }
  if (selectedIndex >= scene.rows.length) selectedIndex = null;
  const isQuery = selectedIndex === null;
  const point = getSelectedPoint();
  const locatePoint = (target) => (isInsidePlot(target) ? convertToFractions(target) : null);
  positionElement(getElement("query-handle"), locatePoint(scene.query));
  positionElement(getElement("point-handle"), isQuery ? null : locatePoint(point));
  for (const row of findElements("#neighbors [data-index]")) {
    const isSelected = Number(row.dataset.index) === selectedIndex;
    row.classList.toggle("selected", isSelected);
    row.querySelector("button").ariaPressed = isSelected;
  }
  const rowName = plot.row_names[selectedIndex] ?? "new point";
  setText("selection-name", isQuery ? "Query" : `${rowName}: ${scene.labels[selectedIndex]}`);
  findElements(".coordinate").forEach((input, axis) => {
    const type = COORDINATE_INPUT_TYPES[scene.types[axis]];
    if (input.type !== type) input.type = type;
    input.ariaLabel = scene.columns[axis];
    if (!input.dataset.isEdited) input.valueAsNumber = point[axis] * getInputScale(axis);
  });
}

// A date is a number of days in the scene, and of milliseconds in an <input>.
const getInputScale = (axis) => (scene.types[axis] === "number" ? 1 : MILLISECONDS_PER_DAY);
