// Small controls that several screens share.

import { h } from "./dom.js";
import { switchLanguage, t } from "./i18n.js";
import { recall, remember } from "./settings.js";
import { icon } from "./shapes.js";

const MAX_NAME = 24;

export const button = (key, label, onclick, attributes = {}) =>
  h("button.button", { type: "button", "data-key": key, onclick, ...attributes }, label);

export const primary = (key, label, onclick, attributes = {}) =>
  button(key, label, onclick, { is: { primary: true }, ...attributes });

/** A button that shows only the icon named `key`. */
export const iconButton = (key, label, onclick, attributes = {}) =>
  button(key, icon(key), onclick, {
    "aria-label": label,
    title: label,
    is: { round: true },
    ...attributes,
  });

export const languageButton = () => button("language", t.otherLanguage, switchLanguage);

export function keyLegend() {
  const entry = ([key, use]) => h("small", {}, h("kbd", { dir: "ltr" }, key), use);
  return h("div.keys", {}, Object.entries(t.keys).map(entry));
}

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

export function nameField(onchange = null) {
  const input = h("input", {
    "data-key": "name",
    maxlength: MAX_NAME,
    dir: "auto",
    autocomplete: "nickname",
    value: recall("name", ""),
    onchange,
    oninput: (event) => remember("name", event.target.value),
  });
  return field(t.yourName, input);
}

export function showDialog(title, content) {
  const dialog = document.querySelector("dialog");
  const close = iconButton("close", t.close, () => dialog.close());
  dialog.replaceChildren(h("div", {}, h("header", {}, h("h2", {}, title), close), content));
  dialog.setAttribute("aria-label", title);
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  dialog.showModal();
}

export const closeDialog = () => document.querySelector("dialog").close();
