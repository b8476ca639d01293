// Finds and creates elements. The scripts share one global scope, and page.js starts them.
"use strict";

const getElement = (id) => document.getElementById(id);
const findElements = (selector) => [...document.querySelectorAll(selector)];

// Strings among `children` become text nodes, so a user's text is never parsed as HTML.
function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// `svg` comes from Python, which escapes the user's text.
const createIcon = (svg) => createElement("span", { className: "icon", innerHTML: svg });

// Leaves equal text alone, so that a screen reader does not announce it again.
function setText(id, text) {
  if (getElement(id).textContent !== text) getElement(id).textContent = text;
}

// What each element was last built from. A drag rebuilds only the elements whose source changes.
const renderedSources = new Map();

function setMarkup(id, markup = "") {
  if (renderedSources.get(id) !== markup) getElement(id).innerHTML = markup;
  renderedSources.set(id, markup);
}

// Gives the element one child for each of `items`, which are JSON values.
function setChildren(id, items, createChild) {
  const source = JSON.stringify(items);
  if (renderedSources.get(id) !== source) getElement(id).replaceChildren(...items.map(createChild));
  renderedSources.set(id, source);
}

// Centers `element` at [x, y], given as fractions of its parent's size. null hides it.
function positionElement(element, fractions) {
  element.hidden = !fractions;
  if (!fractions) return;
  element.style.left = `${100 * fractions[0]}%`;
  element.style.top = `${100 * fractions[1]}%`;
}

// Returns the pointer's position as fractions of the size of `element`.
function getPointerFractions(event, element) {
  const box = element.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
}
