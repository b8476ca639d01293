// Runs pureknn under Pyodide. The first message says where Pyodide is; the rest are requests.
const STALL_TIMEOUT_MS = 60_000;
const fetchFromNetwork = fetch.bind(self);
let handleRequest;
let loadedBytes = 0;

// Returns the file as a Blob, and reports progress. An error names the file.
async function downloadFile(url, cache) {
  const controller = new AbortController();
  const abortDownload = () => controller.abort(new Error("the download stalled"));
  let timer = setTimeout(abortDownload, STALL_TIMEOUT_MS);
  try {
    const response = await fetchFromNetwork(url, { cache, signal: controller.signal });
    if (!response.ok) throw new Error(`HTTP status ${response.status}`);
    const reader = response.body.getReader();
    const chunks = [];
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(timer);
      timer = setTimeout(abortDownload, STALL_TIMEOUT_MS);
      chunks.push(chunk.value);
      loadedBytes += chunk.value.length;
      postMessage({ loadedBytes });
    }
    return new Blob(chunks);
  } catch (error) {
    throw new Error(`${url} could not be downloaded (${error.message})`);
  } finally {
    clearTimeout(timer);
  }
}

// A zip file without a comment ends in a 22-byte record that has this signature.
const isCompleteZip = async (blob) => (await blob.slice(-22).text()).startsWith("PK\x05\x06");

async function startPython({ pyodideUrl, version, cache }) {
  const wasmUrl = `${pyodideUrl}pyodide.asm.wasm`;
  const stdlibUrl = `${pyodideUrl}python_stdlib.zip`;
  const moduleUrls = [`${pyodideUrl}pyodide.mjs`, `${pyodideUrl}pyodide.asm.mjs`]; // imported from the cache
  const [wasm, stdlib, library] = await Promise.all(
    [wasmUrl, stdlibUrl, `pureknn.zip?v=${version}`, ...moduleUrls].map((url) => downloadFile(url, cache)));
  // loadPyodide reports no progress, and never settles if its .wasm file is missing, damaged or
  // served with another MIME type. So it gets the files that were downloaded and validated here.
  if (!WebAssembly.validate(await wasm.arrayBuffer())) throw new Error(`${wasmUrl} is incomplete or damaged`);
  if (!(await isCompleteZip(stdlib))) throw new Error(`${stdlibUrl} is incomplete or damaged`);
  if (!(await isCompleteZip(library))) throw new Error("pureknn.zip is incomplete or damaged");
  self.fetch = async (url, options) => {
    if (String(url) === wasmUrl) return new Response(wasm, { headers: { "Content-Type": "application/wasm" } });
    if (String(url) === stdlibUrl) return new Response(stdlib);
    return fetchFromNetwork(url, { ...options, cache });
  };
  const { loadPyodide } = await import(`${pyodideUrl}pyodide.mjs`);
  const pyodide = await loadPyodide({ indexURL: pyodideUrl });
  self.fetch = fetchFromNetwork;
  pyodide.unpackArchive(await library.arrayBuffer(), "zip");
  handleRequest = pyodide.pyimport("pureknn.playground.api").handle_request;
}

onmessage = async ({ data }) => {
  try {
    postMessage({ reply: handleRequest ? handleRequest(data) : await startPython(data) });
  } catch (error) {
    // The last line of a Python traceback has the exception.
    postMessage({ error: String(error.message || error).trim().split("\n").at(-1) });
  }
};
