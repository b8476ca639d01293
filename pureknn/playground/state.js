// The state of the page is `sceneName` and `scene`. Every edit adds an entry to the browser's
// history, whose address encodes the state. So Undo is Back, Redo is Forward, and Reset is an edit.
"use strict";

const SHARED = "shared"; // the name of a scene whose data is in the address
const LONG_ADDRESS_LENGTH = 200;
const ADDRESS_DELAY_MS = 200; // browsers limit how often the address may change

let setup; // setup.json
let sceneName;
let scene; // replaced on each edit, never mutated
let sharedScene; // what Reset restores when sceneName is SHARED
let historyIndex = -1;
let lastHistoryIndex = -1;
let isTraversingHistory = false;
let currentGesture = null;
let addressTimer = null;

// Values, as they are written in the address and in the controls

function parseValue(text) {
  const trimmed = text.trim();
  if (["", "none"].includes(trimmed.toLowerCase())) return null;
  if (Number.isFinite(Number(trimmed))) return Number(trimmed);
  try {
    return JSON.parse(trimmed);
  } catch {
    return trimmed;
  }
}

function formatValue(value) {
  return typeof value === "string" && parseValue(value) === value ? value : JSON.stringify(value);
}

// The address is a preset's name and the fields that differ from it: #tie&k=5&rule=dudani

const getPreset = (name) => (Object.hasOwn(setup.presets, name) ? setup.presets[name] : undefined);
const getPresetScene = (name) => ({ ...setup.defaults, ...getPreset(name)?.scene });

function encodeAddress(name = sceneName) {
  const presetScene = getPresetScene(name);
  let fields = Object.entries(scene)
    .filter(([key, value]) => formatValue(value) !== formatValue(presetScene[key]))
    .map(([key, value]) => `${encodeURIComponent(key)}=${encodeURIComponent(formatValue(value))}`);
  const checksum = getPreset(name)?.checksum; // identifies the user's file
  if (checksum && fields.length) fields.unshift(`checksum=${checksum}`);
  // Mail and chat programs cut long links. `begin` without `end` reveals that.
  if (fields.join("&").length > LONG_ADDRESS_LENGTH) fields = ["begin", ...fields, "end"];
  return "#" + [name, ...fields].join("&");
}

// Returns {name, scene, notice}. An unusable address gives a preset, and a notice that says why.
function decodeAddress(hash) {
  const [[name] = [setup.first], ...entries] = new URLSearchParams(hash.slice(1));
  const { begin, end, checksum, ...fields } = Object.fromEntries(entries);
  const changes = Object.fromEntries(Object.entries(fields).map(([key, text]) => [key, parseValue(text)]));
  const fallbackName = getPreset(name) ? name : setup.first;
  const fallBack = (notice) => ({ name: fallbackName, scene: getPresetScene(fallbackName), notice });

  const hasUnclosedList = Object.values(changes).some((value) => typeof value === "string" && /^[[{]/.test(value));
  if (hasUnclosedList || (begin !== undefined && end === undefined)) {
    return fallBack("This link is truncated, so its changes were not applied. Copy the whole link.");
  }
  if (checksum !== undefined && checksum !== getPreset(name)?.checksum) {
    return fallBack("This link was made for a different data file, so its changes were not applied.");
  }
  const hasOwnData = name === SHARED || (name === "data" && !checksum && "rows" in changes);
  if (hasOwnData) return { name: SHARED, scene: { ...setup.defaults, ...changes } };
  if (!getPreset(name)) return fallBack(`There is no scene “${name}”, so this is the first scene.`);
  return { name, scene: { ...getPresetScene(name), ...changes } };
}

// History

// Runs at startup, after Back, Forward, Undo and Redo, and when a link is followed.
function loadAddress() {
  clearTimeout(addressTimer);
  addressTimer = null;
  isTraversingHistory = false;
  currentGesture = null;
  const isNewEntry = history.state === null;
  if (isNewEntry) history.replaceState({ index: historyIndex + 1 }, "");
  historyIndex = history.state.index;
  lastHistoryIndex = isNewEntry ? historyIndex : Math.max(lastHistoryIndex, historyIndex);

  const decoded = decodeAddress(location.hash);
  if (decoded.name === SHARED && (isNewEntry || !sharedScene)) sharedScene = decoded.scene;
  sceneName = decoded.name;
  scene = decoded.scene;
  showLoadedScene(decoded.notice);
}

function writePendingAddress() {
  if (addressTimer === null) return;
  clearTimeout(addressTimer);
  addressTimer = null;
  history.replaceState(history.state, "", encodeAddress());
}

// Consecutive edits with the same `gesture`, such as the moves of one drag, are one undo step.
function editScene(changes, gesture = null) {
  replaceScene({ ...scene, ...changes }, gesture);
}

function replaceScene(newScene, gesture = null) {
  if (formatValue(newScene) === formatValue(scene)) return;
  if (gesture !== null && gesture === currentGesture) {
    scene = newScene;
    clearTimeout(addressTimer);
    addressTimer = setTimeout(writePendingAddress, ADDRESS_DELAY_MS);
  } else {
    writePendingAddress();
    scene = newScene;
    historyIndex += 1;
    lastHistoryIndex = historyIndex;
    history.pushState({ index: historyIndex }, "", encodeAddress());
  }
  currentGesture = gesture;
  setText("notice", "");
  updatePage();
}

function endGesture() {
  writePendingAddress();
  currentGesture = null;
}

// Replaces the current history entry, after an edit that Python rejected.
function revertEdit(validScene) {
  endGesture();
  scene = validScene;
  history.replaceState(history.state, "", encodeAddress());
}

function openScene(name) {
  endGesture();
  history.pushState(null, "", `#${name}`);
  loadAddress();
}

function resetScene() {
  replaceScene(sceneName === SHARED ? sharedScene : getPresetScene(sceneName));
}

// A browser keeps about 50 entries, and drops the oldest.
const canUndo = () => historyIndex > Math.max(0, lastHistoryIndex + 1 - history.length);
const canRedo = () => historyIndex < lastHistoryIndex;

// Moves one entry at a time, so that holding Ctrl+Z cannot overshoot and leave the page.
function traverseHistory(step) {
  if (isTraversingHistory || !(step < 0 ? canUndo() : canRedo())) return;
  endGesture();
  isTraversingHistory = true;
  history.go(step);
  renderBusyState();
}
