// Everything that the user operates outside the plot: hyperparameters, scenes, classes and sharing.
"use strict";

const SHARED_PRESET = { description: "This scene and its data came from a link.", controls: [], examples: [] };
const controlElements = new Map(); // by the name of the scene's field

let editedInput = null; // its text is not rewritten, or "1." could never become "1.5"
let controlsScene = null; // the scene that the controls show
let pendingClass = null; // a new class, to be chosen in the menu when Python has drawn it

// Hyperparameters. controls.py describes them.

function createInputs({ name, kind, choices, placeholder }) {
  const createNumberInput = (properties) => createElement("input", { type: "number", name, ...properties });
  switch (kind) {
    case "slider":
      return [createNumberInput({ type: "range", id: "k-slider", min: 1 }), createNumberInput({ id: name, min: 1 })];
    case "pair":
      return ["x", "y"].map((axis) => createElement("label", {}, `${axis} `, createNumberInput({ min: 0, step: "any" })));
    case "select":
      return [createElement("select", { name }, ...choices.map(({ value, label }) => new Option(label, formatValue(value))))];
    case "checkbox":
      return [createElement("input", { type: "checkbox", name })];
    default:
      return [createElement("input", { name, placeholder, autocapitalize: "off" })];
  }
}

function readControl({ name, kind }, input) {
  if (kind === "checkbox") return input.checked;
  if (kind !== "pair") return parseValue(input.value);
  const weights = findElements(`[name=${name}]`).map((field) => parseValue(field.value) ?? 1);
  return weights.every((weight) => weight === 1) ? null : weights;
}

function createControls() {
  for (const control of setup.controls) {
    const help = createElement("small", { id: `${control.name}-help` });
    const inputs = createElement("span", { className: "inputs" }, ...createInputs(control));
    const element = createElement("div", { className: "control" }, createElement("b", {}, control.label), inputs, help);
    element.querySelectorAll("[name]").forEach((input, axis) => {
      input.ariaLabel = control.kind === "pair" ? `${control.label}, ${"xy"[axis]}` : control.label;
      input.setAttribute("aria-describedby", help.id);
    });
    element.oninput = ({ target }) => {
      editedInput = target;
      editScene({ [control.name]: readControl(control, target) }, target);
      editedInput = null;
    };
    element.onchange = endGesture;
    controlElements.set(control.name, element);
  }
  const options = Object.entries(setup.presets).map(([name, { title }]) => new Option(title, name));
  const sharedOption = Object.assign(new Option("From a link", SHARED), { hidden: true, disabled: true });
  getElement("scenes").append(...options, sharedOption);
}

function renderControl({ name, kind, help, choices }) {
  const value = scene[name];
  const element = controlElements.get(name);
  element.querySelectorAll("[name]").forEach((input, axis) => {
    if (input === editedInput) return;
    if (kind === "checkbox") input.checked = Boolean(value);
    else if (kind === "pair") input.value = value?.[axis] ?? 1;
    else if (kind !== "select") input.value = value === null ? "" : formatValue(value);
    else {
      // An address may have a value that the menu lacks, such as minkowski(1.5).
      const text = formatValue(value);
      if (![...input.options].some((option) => option.value === text)) input.add(new Option(text, text));
      input.value = text;
    }
  });
  setText(`${name}-help`, choices.find((choice) => choice.value === value)?.help || help);
}

function renderControls() {
  getElement("undo").toggleAttribute("disabled", !canUndo());
  getElement("redo").toggleAttribute("disabled", !canRedo());
  const changedControls = setup.controls.filter(({ name }) => scene[name] !== controlsScene?.[name]);
  if (changedControls.length || scene.rows !== controlsScene.rows) {
    getElement("k-slider").max = Math.max(Number(scene.k) || 1, Math.min(scene.rows?.length ?? 1, DEFAULT_MAX_K));
    changedControls.forEach(renderControl);
    renderKMarker();
  }
  controlsScene = scene;
  setText("x-title", `${scene.columns?.[0]} →`);
  setText("y-title", `↑ ${scene.columns?.[1]}`);
  setText("prediction-title", `Predicted ${scene.target}`);
  if (!drag) renderDescription(); // on a phone, a change in its height would move the plot
}

function renderDescription() {
  const preset = getPreset(sceneName) ?? SHARED_PRESET;
  const activeExample = preset.examples.find(matchesExample);
  setText("description", (activeExample ?? preset).description);
  findElements("#examples button").forEach((button, index) => {
    button.ariaPressed = preset.examples[index] === activeExample;
  });
}

const getExampleScene = ({ changes }) => ({ ...getPresetScene(sceneName), ...changes });

// Zooming does not leave an example.
const matchesExample = (example) => formatValue({ ...getExampleScene(example), view: scene.view }) === formatValue(scene);

// Shows the preset's worked examples, and the controls that it is about.
function renderPreset() {
  const { controls, examples } = getPreset(sceneName) ?? SHARED_PRESET;
  getElement("scenes").value = sceneName;
  getElement("examples").replaceChildren(...examples.map((example) =>
    createElement("button", { onclick: () => replaceScene(getExampleScene(example)) }, example.title)));
  for (const [name, element] of controlElements) {
    const isFeatured = name === "k" || controls.includes(name);
    getElement(isFeatured ? "featured-controls" : "other-controls").append(element);
  }
}

getElement("chart").onpointerup = (event) => {
  if (event.button !== 0) return;
  const [x] = getPointerFractions(event, getElement("chart"));
  const getOffset = ({ position }) => Math.abs(position[0] - x);
  const [nearest] = curvePoints.toSorted((first, second) => getOffset(first) - getOffset(second));
  if (nearest) editScene({ k: nearest.k });
};

// Scenes and history

getElement("scenes").onchange = ({ target }) => openScene(target.value);
getElement("undo").onclick = () => traverseHistory(-1);
getElement("redo").onclick = () => traverseHistory(1);
getElement("reset").onclick = resetScene;

addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || event.target.closest("dialog")) return;
  event.preventDefault();
  traverseHistory(key === "y" || event.shiftKey ? 1 : -1);
});

// Classes

function renderClasses() {
  const labels = plot ? getClassLabels() : [];
  renderLegend("class-legend", plot?.classes);
  if (plot) document.body.classList.toggle("long-labels", labels.some((label) => label.length > LONG_LABEL_LENGTH));
  const menu = getElement("added-class");
  const addedClass = pendingClass ?? menu.value;
  menu.replaceChildren(...labels.map((label) => new Option(label, label, false, label === addedClass)));
  pendingClass = null;
  // The rows are reused, so that one keeps the focus while its class is renamed.
  const list = getElement("class-list");
  while (list.children.length > labels.length) list.lastChild.remove();
  while (list.children.length < labels.length) list.append(createClassRow());
  labels.forEach((label, index) => {
    Object.assign(list.children[index].firstChild, { defaultValue: label, value: label });
  });
}

function createClassRow() {
  const input = createElement("input", { ariaLabel: "Class name" });
  input.onchange = () => {
    const newLabel = input.value.trim() || input.defaultValue;
    replaceClass(input.defaultValue, newLabel);
    Object.assign(input, { defaultValue: newLabel, value: newLabel });
  };
  const button = createElement("button", { onclick: () => replaceClass(input.defaultValue, null) }, "Remove");
  return createElement("p", {}, input, button);
}

// Renames a class, or merges it into an existing one. newLabel = null removes it and its points.
function replaceClass(oldLabel, newLabel) {
  if (!validScene || oldLabel === newLabel) return;
  const renameLabel = (label) => (label === oldLabel ? newLabel : label);
  const classes = scene.classes.includes(oldLabel) ? [...scene.classes, ...scene.labels] : getClassLabels();
  const changes = newLabel === null
    ? filterRows((index) => scene.labels[index] !== oldLabel)
    : { labels: scene.labels.map(renameLabel) };
  changes.classes = [...new Set(classes.map(renameLabel))].filter((label) => label !== null);
  if (scene.class_weights instanceof Object) {
    const weights = Object.entries(scene.class_weights).map(([label, weight]) => [renameLabel(label), weight]);
    changes.class_weights = Object.fromEntries(weights.filter(([label]) => label !== null));
  }
  selectedIndex = null;
  editScene(changes);
}

getElement("edit-classes").onclick = () => getElement("classes-dialog").showModal();

getElement("new-class").onsubmit = (event) => {
  event.preventDefault();
  const label = event.target.elements[0].value.trim();
  if (!label || !validScene) return;
  event.target.reset();
  getElement("classes-dialog").close();
  if (getClassLabels().includes(label)) getElement("added-class").value = label;
  else pendingClass = label;
  selectTool("add");
  editScene({ classes: [...new Set([...getClassLabels(), label])] });
};

// Sharing

function renderLink() {
  const name = getElement("embed-data").checked ? SHARED : sceneName;
  getElement("link").value = new URL(encodeAddress(name), location).href;
}

async function copyText(id) {
  getElement(id).select();
  try {
    await navigator.clipboard.writeText(getElement(id).value);
    setText("copy-status", "Copied.");
  } catch { // a site on plain HTTP has no clipboard access
    setText("copy-status", "Copy the selected text.");
  }
}

getElement("share").onclick = async () => {
  getElement("embed-option").hidden = !getPreset(sceneName)?.checksum;
  getElement("embed-data").checked = false;
  getElement("program").value = "";
  setText("copy-status", "");
  renderLink();
  getElement("share-dialog").showModal();
  const reply = await requestOperation("button", "program");
  getElement("program").value = reply?.program ?? "";
  renderBusyState();
};
getElement("embed-data").onchange = renderLink;
getElement("copy-link").onclick = () => copyText("link");
getElement("copy-program").onclick = () => copyText("program");
