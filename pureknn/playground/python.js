// Sends requests to handle_request in api.py: through the local server, or to Pyodide in a worker.
"use strict";

const PYODIDE_MEGABYTES = 13;
const workers = new Map(); // for each channel, a promise of the function that sends it a request
const failedChannels = new Set();

// Each channel has a worker of its own, so that a drag never waits behind a slow request.
async function callPython(channel, request) {
  const send = setup.pyodide ? await getWorker(channel) : postToServer;
  return JSON.parse(await send(JSON.stringify(request)));
}

async function postToServer(body) {
  let response, text;
  try {
    response = await fetch("respond", { method: "POST", body });
    text = await response.text();
  } catch {
    throw new Error("The playground's server is not responding. If it has stopped, run `pureknn playground` again.");
  }
  return response.ok ? text : JSON.stringify({ error: text });
}

// A worker that fails to start stays failed until restartFailedWorkers.
function getWorker(channel, { cache = "default", onProgress } = {}) {
  if (!workers.has(channel)) {
    const started = startWorker(cache, onProgress).catch((error) => {
      failedChannels.add(channel);
      throw new Error(`Python could not be loaded: ${error.message}. Check the connection, or tell the owner of this site.`);
    });
    workers.set(channel, started);
  }
  return workers.get(channel);
}

// Bypasses the browser's cache, which may hold the damaged file.
function restartFailedWorkers(onProgress) {
  for (const channel of [...failedChannels]) {
    failedChannels.delete(channel);
    workers.delete(channel);
    getWorker(channel, { cache: "reload", onProgress }).catch(() => {}); // its next caller reports it
  }
}

async function startWorker(cache, onProgress) {
  const worker = new Worker(`worker.js?v=${setup.version}`, { type: "module" });
  const pendingCalls = []; // a worker replies in the order of the requests
  worker.onerror = () => pendingCalls.shift()?.reject(new Error("worker.js did not start"));
  worker.onmessage = ({ data }) => {
    if ("loadedBytes" in data) onProgress?.(data.loadedBytes);
    else if ("error" in data) pendingCalls.shift().reject(new Error(data.error));
    else pendingCalls.shift().resolve(data.reply);
  };
  const send = (message) => new Promise((resolve, reject) => {
    pendingCalls.push({ resolve, reject });
    worker.postMessage(message);
  });
  try {
    await send({ pyodideUrl: new URL(setup.pyodide, location).href, version: setup.version, cache });
  } catch (error) {
    worker.terminate();
    throw error;
  }
  return send;
}
