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

/** Replace an element's children unless they look the same, keeping focus on the same `data-key`. */
export function update(element, ...content) {
  const children = flatten(content);
  const old = [...element.children];
  if (old.length === children.length && old.every((node, i) => node.isEqualNode(children[i]))) return;
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...children);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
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
