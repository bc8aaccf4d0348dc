// Building the page. Strings only ever become text nodes, so names and errors cannot become markup.

const SVG_TAGS = new Set(["svg", "g", "path", "rect", "circle", "text"]);

/** h("button.primary", {onclick}, "Play"). Null and false attributes and children are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const { is = {}, vars = {}, ...rest } = attributes;
  element.classList.add(...classes, ...Object.keys(is).filter((name) => is[name]));
  for (const [name, value] of Object.entries(vars)) element.style.setProperty(`--${name}`, value);
  for (const [name, value] of Object.entries(rest)) {
    if (name.startsWith("on")) element[name] = value;
    else if (isShown(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...flatten(children));
  return element;
}

const isShown = (value) => value !== null && value !== undefined && value !== false;
const flatten = (children) => children.flat(Infinity).filter(isShown);

const LIVE_PROPERTIES = ["onclick", "onchange", "oninput", "onsubmit", "checked", "selected"];

/** Make an element's children match `content`. Nodes are reused, so a click or typing survives. */
export function update(element, ...content) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  patchChildren(element, flatten(content));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

function patchChildren(element, children) {
  const old = [...element.childNodes];
  children.forEach((child, i) => (old[i] ? patch(old[i], child) : element.append(child)));
  for (const node of old.slice(children.length)) node.remove();
}

const identity = ({ nodeName, nodeValue, dataset }) => `${nodeName} ${nodeValue} ${dataset?.key}`;

function patch(old, fresh) {
  if (identity(old) !== identity(fresh)) return old.replaceWith(fresh);
  if (!(old instanceof Element)) return;
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === "style")
      old.style.cssText = value; // the content policy forbids the attribute
    else old.setAttribute(name, value);
  }
  for (const name of LIVE_PROPERTIES) if (name in old) old[name] = fresh[name];
  patchChildren(old, [...fresh.childNodes]);
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

let toastTimer;

export function toast(text) {
  const box = document.getElementById("toast");
  box.replaceChildren(h("p", { dir: "auto" }, text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 5000);
}

/** Tell a screen reader. */
export function speak(text) {
  document.getElementById("spoken").textContent = text;
}
