// Starts the page, and keeps it up to date with the scene. Python does all the kNN arithmetic.
"use strict";

const SVG_UNITS_PER_REM = 13; // so the plots' 12-unit text is nearly the size of the page's
const RECONNECT_DELAY_MS = 2000;
const DEFAULT_MAX_K = 50;

const svgSizes = { plot: [0, 0], chart: [0, 0] }; // stored, because measuring forces a layout

function measureSvgSize(id) {
  const scale = parseFloat(getComputedStyle(document.documentElement).fontSize) / SVG_UNITS_PER_REM;
  const box = getElement(id).getBoundingClientRect();
  return [Math.round(box.width / scale), Math.round(box.height / scale)];
}

function handleResize() {
  for (const id of Object.keys(svgSizes)) svgSizes[id] = measureSvgSize(id);
  updatePage();
}

const getMaxK = () => Math.max(DEFAULT_MAX_K, Number(scene.k) || 0);
const getViewKey = () => JSON.stringify([sceneName, scene.view, svgSizes.plot]);
const omitFields = (...names) => Object.entries(scene).filter(([name]) => !names.includes(name));
const getRegionInputs = () => [omitFields("query", "arrows"), getViewKey()];

// A task is an operation of api.py, which runs again whenever its inputs change. The tasks of one
// channel run one at a time, in this order. A reply to outdated inputs is dropped, unless the task
// `showsProgress`: then it is the next frame of a drag.
const tasks = {
  prediction: {
    channel: "foreground",
    showsProgress: (started) => started.sceneName === sceneName,
    getInputs: () => [scene, getViewKey()],
    request: requestPrediction,
    render: renderPrediction,
  },
  coarse_regions: {
    channel: "preview",
    showsProgress: (started) => started.viewKey === getViewKey(),
    getInputs: getRegionInputs,
    render: (reply) => {
      renderRegions(reply);
      tasks.regions.completedKey = null;
    },
  },
  regions: {
    channel: "background",
    isReady: () => isUpToDate(tasks.coarse_regions), // or the coarse regions could replace these
    getInputs: getRegionInputs,
    render: renderRegions,
  },
  accuracy: {
    channel: "background",
    isReady: () => isUpToDate(tasks.regions),
    getInputs: () => omitFields("query", "arrows", "view"),
    render: renderAccuracy,
  },
  accuracy_curve: {
    channel: "background",
    isReady: () => isUpToDate(tasks.accuracy),
    getInputs: () => [omitFields("query", "arrows", "view", "k"), getMaxK(), svgSizes.chart],
    render: renderCurve,
  },
};
const busyChannels = new Set();
const channelErrors = new Map();
let displayedSceneName, regionViewKey, reconnectTimer;

const getTaskKey = (task) => JSON.stringify(task.getInputs());
const isUpToDate = (task) => task.completedKey === getTaskKey(task);

// Sends an operation with the current scene. Returns null after a failure, which is displayed.
async function requestOperation(channel, operation, options = {}) {
  const request = { operation, scene, plot_size: svgSizes.plot, chart_size: svgSizes.chart, ...options };
  busyChannels.add(channel);
  renderBusyState();
  try {
    const reply = await callPython(channel === "button" ? "foreground" : channel, request);
    channelErrors.delete(channel);
    return reply;
  } catch (error) {
    channelErrors.set(channel, error.message);
    clearTimeout(reconnectTimer);
    if (!setup.pyodide) reconnectTimer = setTimeout(retryRequests, RECONNECT_DELAY_MS);
    return null;
  } finally {
    busyChannels.delete(channel);
    renderFailure([...channelErrors.values()][0]);
    if (channel === "foreground") document.body.classList.toggle("disconnected", channelErrors.has(channel));
  }
}

let pointsCache = {}; // the training set as Python last drew it, and the key of its inputs

// While only the query moves, Python need not draw the training set again.
async function requestPrediction() {
  const key = JSON.stringify([omitFields("query"), getViewKey()]);
  const reply = await requestOperation("foreground", "prediction", { with_points: key !== pointsCache.key });
  if (reply?.training_set) pointsCache = { key, trainingSet: reply.training_set };
  return reply?.overlay ? { ...pointsCache.trainingSet, ...reply } : reply;
}

async function runTask(operation, task) {
  const started = { key: getTaskKey(task), viewKey: getViewKey(), sceneName, scene };
  const reply = await (task.request?.() ?? requestOperation(task.channel, operation));
  if (reply && (started.key === getTaskKey(task) || task.showsProgress?.(started))) {
    task.completedKey = started.key;
    task.render(reply, started.scene);
  }
  runOutdatedTasks();
}

function runOutdatedTasks() {
  if (svgSizes.plot[0] === 0) return; // handleResize has yet to run
  for (const [operation, task] of Object.entries(tasks)) {
    const isBlocked = busyChannels.has(task.channel) || channelErrors.has(task.channel);
    if (!isBlocked && !isUpToDate(task) && (task.isReady?.() ?? true)) runTask(operation, task);
  }
  getElement("accuracy").classList.toggle("outdated", !isUpToDate(tasks.accuracy));
  getElement("chart").classList.toggle("outdated", !isUpToDate(tasks.accuracy_curve));
  renderBusyState();
}

function retryRequests() {
  restartFailedWorkers();
  for (const channel of channelErrors.keys()) {
    for (const task of Object.values(tasks)) {
      if (task.channel === channel) task.completedKey = null;
    }
  }
  channelErrors.clear();
  if (setup.pyodide) renderFailure();
  tasks.prediction.completedKey = null; // its reply clears the message
  runOutdatedTasks();
}

function renderBusyState() {
  document.querySelector("main").ariaBusy = busyChannels.size > 0 || isTraversingHistory;
}

// Runs after every change to the scene or to the size of the page.
function updatePage() {
  renderControls();
  renderSelection();
  if (regionViewKey !== getViewKey()) {
    regionViewKey = getViewKey();
    renderRegions({});
    tasks.coarse_regions.completedKey = null;
  }
  runOutdatedTasks();
}

function showLoadedScene(notice = "") {
  selectedIndex = null;
  drag = null;
  validScene = null;
  if (sceneName !== displayedSceneName) {
    displayedSceneName = sceneName;
    renderPreset();
    selectTool("move");
    clearResults();
    for (const task of Object.values(tasks)) task.completedKey = null;
  }
  tasks.prediction.completedKey = null;
  setText("notice", notice);
  updatePage();
}

function renderProgress(loadedBytes) {
  const [status, progressBar] = getElement("loading").children;
  const megabytes = Math.min(loadedBytes / 1e6, PYODIDE_MEGABYTES);
  status.textContent = megabytes < PYODIDE_MEGABYTES
    ? `Loading Python: ${Math.floor(megabytes)} of ${PYODIDE_MEGABYTES} MB`
    : "Starting Python…";
  Object.assign(progressBar, { hidden: false, max: PYODIDE_MEGABYTES, value: megabytes });
}

async function loadSetup() {
  if (location.protocol === "file:") {
    throw new Error("A browser cannot run this page from a file. Put its directory on a web site, " +
      "or run `python3 -m http.server` in it and open the address that is printed.");
  }
  try {
    // Never cached, because the site may have been rebuilt from other data.
    return await (await fetch("setup.json", { cache: "no-store" })).json();
  } catch {
    throw new Error("The scenes (setup.json) could not be loaded. Check the connection.");
  }
}

async function startPage() {
  renderFailure();
  getElement("loading").hidden = false;
  try {
    setup = await loadSetup();
    if (setup.pyodide) {
      renderProgress(0);
      restartFailedWorkers(renderProgress);
      // The other workers start later, so that their files come from the browser's cache.
      await getWorker("foreground", { onProgress: renderProgress });
    }
  } catch (error) {
    renderFailure(error.message);
    return;
  } finally {
    getElement("loading").hidden = true;
  }
  getElement("retry").onclick = retryRequests;
  createControls();
  for (const element of findElements("main, #scenes, #actions")) element.hidden = false;
  addEventListener("popstate", loadAddress);
  loadAddress();
  if (setup.pyodide) getWorker("background").catch(() => {}); // its first task reports a failure
  const resizeObserver = new ResizeObserver(handleResize);
  for (const id of Object.keys(svgSizes)) resizeObserver.observe(getElement(id));
}

history.scrollRestoration = "manual"; // Undo must not scroll the page
getElement("retry").onclick = startPage;
startPage();
