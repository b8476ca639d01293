// Turns the mouse, touch and keyboard events of the plot into edits of the scene.
"use strict";

const HINTS = {
  move: { mouse: "Drag the star or a point, or click to move the star.", touch: "Drag the star, or tap to move it." },
  select: { mouse: "Click a point to select it, then drag it.", touch: "Tap a point to select it, then drag it." },
  add: { mouse: "Click to add a point, or to relabel one.", touch: "Tap to add a point, or to relabel one." },
  delete: { mouse: "Click a point to delete it.", touch: "Tap a point to delete it." },
  pan: { mouse: "Drag to move the view.", touch: "Drag to move the view." },
};
const ARROW_DIRECTIONS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, 1], arrowdown: [0, -1] };
const HIT_RADIUS_PIXELS = { mouse: 10, touch: 16 };
const DRAG_THRESHOLD_PIXELS = { mouse: 3, touch: 8 };
// The least number of steps across the view. A step is a power of 10, to keep the arithmetic short.
const DRAG_STEP_COUNT = 80;
const KEY_STEP_COUNT = 20;

let tool = "move";
let selectedIndex = null; // the index of a row, or null for the query
let drag = null; // the press that is in progress

// Coordinates. A point is in the data's units. `plot.limits` has the range of each axis, and
// `plot.area` has where that range starts and ends, as fractions of the plot's size.

const interpolate = (value, [fromStart, fromEnd], [toStart, toEnd]) =>
  toStart + ((value - fromStart) / (fromEnd - fromStart)) * (toEnd - toStart);
const convertToFractions = (point) => point.map((value, axis) => interpolate(value, plot.limits[axis], plot.area[axis]));
const containsPoint = (ranges, point) => ranges.every(([low, high], axis) => low <= point[axis] && point[axis] <= high);
const isInsidePlot = (point) => containsPoint(plot.limits, point);
const getSelectedPoint = () => (selectedIndex === null ? scene.query : scene.rows[selectedIndex]);
const getPointerKind = (event) => (event.pointerType === "touch" ? "touch" : "mouse");
const removeRoundingError = (value) => Number(value.toPrecision(15));

function getPointerPoint(event, { area, limits } = plot) {
  const fractions = getPointerFractions(event, getElement("plot"));
  return fractions.map((fraction, axis) => interpolate(fraction, area[axis], limits[axis]));
}

function getStep(axis, stepCount) {
  const [low, high] = scene.view[axis];
  const step = 10 ** Math.floor(Math.log10((high - low) / stepCount));
  return scene.types[axis] === "date" ? Math.max(step, 1) : step;
}

// Returns the nearest point inside the plot that has round coordinates.
function snapToGrid(point) {
  return point.map((value, axis) => {
    const step = getStep(axis, DRAG_STEP_COUNT);
    const [low, high] = plot.limits[axis];
    const multiple = Math.min(Math.max(Math.round(value / step), Math.ceil(low / step)), Math.floor(high / step));
    return removeRoundingError(multiple * step);
  });
}

// Returns the one of `indices` whose point is nearest to the pointer, or null if none is under it.
function findPressedRow(event, indices = scene.rows.keys()) {
  const box = getElement("plot").getBoundingClientRect();
  let nearestIndex = null;
  let nearestDistance = HIT_RADIUS_PIXELS[getPointerKind(event)];
  for (const index of indices) {
    if (!scene.rows[index] || !isInsidePlot(scene.rows[index])) continue;
    const [x, y] = convertToFractions(scene.rows[index]);
    const distance = Math.hypot(box.left + x * box.width - event.clientX, box.top + y * box.height - event.clientY);
    if (distance < nearestDistance) [nearestIndex, nearestDistance] = [index, distance];
  }
  return nearestIndex;
}

// Edits

function selectTool(name) {
  tool = name;
  document.querySelector(`[name=tool][value=${name}]`).checked = true;
  getElement("plot").dataset.tool = name;
  getElement("added-class").hidden = name !== "add";
  setText("hint", HINTS[name][matchMedia("(pointer: coarse)").matches ? "touch" : "mouse"]);
}

function selectRow(index) {
  selectedIndex = index;
  renderSelection();
}

function getMoveChanges(point) {
  return selectedIndex === null ? { query: point } : { rows: scene.rows.with(selectedIndex, point) };
}

// Edits of the rows also fix `classes`, so that a class keeps its color even with no rows left.
function relabelRow(index, label) {
  selectRow(index);
  if (scene.labels[index] !== label) editScene({ labels: scene.labels.with(index, label), classes: getClassLabels() });
}

function addRow(point, label) {
  selectedIndex = scene.rows.length;
  editScene({ rows: [...scene.rows, point], labels: [...scene.labels, label], classes: getClassLabels() });
}

// Returns the changes that keep only the rows whose index satisfies `isKept`.
function filterRows(isKept) {
  const fields = ["rows", "labels", "names", "lines"];
  return Object.fromEntries(fields.map((field) => [field, scene[field].filter((_, index) => isKept(index))]));
}

function deleteRow(deletedIndex) {
  selectedIndex = null;
  editScene({ ...filterRows((index) => index !== deletedIndex), classes: getClassLabels() });
}

// The view

function scaleView(view, factor, center = view.map(([low, high]) => (low + high) / 2)) {
  return view.map(([low, high], axis) => {
    const halfSpan = (factor * (high - low)) / 2;
    return [center[axis] - halfSpan, center[axis] + halfSpan].map(removeRoundingError);
  });
}

function expandView(view, point) {
  while (!containsPoint(view, point) && view.flat().every(Number.isFinite)) view = scaleView(view, 2);
  return view;
}

getElement("zoom-in").onclick = () => validScene && editScene({ view: scaleView(scene.view, 1 / 2, scene.query) });
getElement("zoom-out").onclick = () => validScene && editScene({ view: expandView(scaleView(scene.view, 2), scene.query) });
getElement("fit").onclick = async () => {
  const requestedScene = scene;
  const reply = await requestOperation("button", "view");
  if (reply?.view && scene === requestedScene) editScene({ view: reply.view });
  renderBusyState();
};

// Pointer events. The data changes only on a completed click or tap, or on a drag of a point. A
// swipe that starts outside the handles scrolls the page: the browser then cancels the pointer.

// Returns what a drag from here moves: "query", "row", "view" or null. Selects that query or row.
function selectDragTarget(event) {
  if (event.target.id === "query-handle") {
    selectRow(null);
    return "query";
  }
  if (tool === "pan") return "view";
  if (event.target.id === "point-handle") return "row";
  if (getPointerKind(event) === "touch" || !["move", "select"].includes(tool)) return null;
  selectRow(findPressedRow(event));
  if (selectedIndex !== null) return "row";
  return tool === "move" ? "query" : null;
}

getElement("plot").onpointerdown = (event) => {
  if (!validScene || event.button !== 0 || !event.isPrimary) return;
  const point = getPointerPoint(event);
  const isOnHandle = event.target.matches(".handle");
  if (!isOnHandle && !isInsidePlot(point)) return;
  const target = selectDragTarget(event);
  // The offset keeps a point from jumping when it is pressed off center.
  const offset = isOnHandle || target === "row" ? getSelectedPoint().map((value, axis) => value - point[axis]) : [0, 0];
  const pin = scene.pins[event.target.closest("[data-pin]")?.dataset.pin];
  const isOnQuery = event.target.id === "query-handle";
  drag = { target, offset, pin, isOnQuery, point, startEvent: event, view: scene.view, plot, hasMoved: false };
  getElement("plot").setPointerCapture(event.pointerId);
};

getElement("plot").onpointermove = (event) => {
  if (!drag || !event.isPrimary) return;
  const distance = Math.hypot(event.clientX - drag.startEvent.clientX, event.clientY - drag.startEvent.clientY);
  drag.hasMoved ||= distance > DRAG_THRESHOLD_PIXELS[getPointerKind(event)];
  if (!drag.hasMoved || drag.target === null) return;
  if (drag.target === "view") {
    const point = getPointerPoint(event, drag.plot);
    const center = drag.view.map(([low, high], axis) => (low + high) / 2 + drag.point[axis] - point[axis]);
    editScene({ view: scaleView(drag.view, 1, center) }, drag);
  } else {
    const point = getPointerPoint(event).map((value, axis) => value + drag.offset[axis]);
    editScene(getMoveChanges(snapToGrid(point)), drag);
  }
};

getElement("plot").onpointerup = (event) => {
  if (drag && event.isPrimary && !drag.hasMoved) handleClick(event, drag);
};

getElement("plot").onlostpointercapture = (event) => {
  if (event.target !== getElement("plot") || !event.isPrimary) return;
  drag = null;
  endGesture();
  renderDescription();
};

// A finger that rests before it drags must not open the context menu.
getElement("plot").oncontextmenu = (event) => {
  if (drag) event.preventDefault();
};

function handleClick(event, { point, pin, isOnQuery }) {
  const index = findPressedRow(event);
  if (tool === "add" && !isOnQuery) {
    const label = getElement("added-class").value;
    if (!plot.classes.length) getElement("classes-dialog").showModal();
    else if (index === null) addRow(snapToGrid(point), label);
    else relabelRow(index, label);
  } else if (tool === "delete" && !isOnQuery) {
    if (index !== null) deleteRow(index);
  } else if (tool === "move") {
    // In dense data a finger is always on some point, so a tap selects only neighbors.
    const neighborIndices = (plot.neighbors ?? []).map((neighbor) => neighbor.index);
    const pressedIndex = getPointerKind(event) === "touch" ? findPressedRow(event, neighborIndices) : index;
    selectRow(pin ? null : pressedIndex);
    if (selectedIndex !== null) revealNeighbor();
    else if (pin || !isOnQuery) editScene({ query: pin ?? snapToGrid(point) });
  } else if (tool === "select") {
    selectRow(index);
    revealNeighbor();
  }
}

const isPlotSticky = () => findElements("#workspace, figure").some((element) => getComputedStyle(element).position === "sticky");

// Scrolls to the selected row of the table, unless that would scroll the plot away.
function revealNeighbor() {
  if (isPlotSticky()) document.querySelector("#neighbors .selected")?.scrollIntoView({ block: "nearest" });
}

getElement("neighbors").onclick = ({ target }) => {
  const row = target.closest("[data-index]");
  if (!row) return;
  selectRow(Number(row.dataset.index));
  getElement("plot").scrollIntoView({ block: "nearest" });
};

getElement("tools").onchange = ({ target }) => selectTool(target.value);

// The keyboard

// Steps through the query and the rows, in a cycle.
function selectAdjacentRow(step) {
  const cycle = [null, ...scene.rows.keys()];
  selectRow(cycle.at((cycle.indexOf(selectedIndex) + step) % cycle.length));
}

getElement("plot").onkeydown = (event) => {
  if (!validScene || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const label = /^[1-9]$/.test(key) ? getClassLabels()[key - 1] : undefined;
  if (Object.hasOwn(ARROW_DIRECTIONS, key)) {
    const stepCount = event.shiftKey ? 10 : 1;
    const point = getSelectedPoint().map((value, axis) =>
      value + ARROW_DIRECTIONS[key][axis] * stepCount * getStep(axis, KEY_STEP_COUNT));
    editScene(getMoveChanges(snapToGrid(point)), `arrow keys on ${selectedIndex}`);
  } else if (label !== undefined) {
    if (event.repeat) return; // a held key would add a point many times
    if (selectedIndex === null) addRow(scene.query, label);
    else relabelRow(selectedIndex, label);
  } else if (key === "n") selectAdjacentRow(1);
  else if (key === "p") selectAdjacentRow(-1);
  else if (key === "q") selectRow(null);
  else if (["delete", "backspace"].includes(key) && selectedIndex !== null) deleteRow(selectedIndex);
  else return;
  event.preventDefault();
};

findElements(".coordinate").forEach((input, axis) => {
  // A reply from Python must not overwrite a number that is half typed.
  input.oninput = () => (input.dataset.isEdited = "true");
  input.onblur = () => {
    delete input.dataset.isEdited;
    endGesture();
    renderSelection();
  };
  input.onchange = () => {
    const value = input.valueAsNumber / getInputScale(axis);
    if (!validScene || !Number.isFinite(value)) return;
    const point = getSelectedPoint().with(axis, value);
    const view = isInsidePlot(point) ? scene.view : expandView(scene.view, point);
    editScene({ ...getMoveChanges(point), view }, input);
    if (input.type === "number") delete input.dataset.isEdited; // a date changes while it is typed
  };
});
