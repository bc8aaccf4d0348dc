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

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

export function nameField(onType = () => {}) {
  const input = h("input", {
    "data-key": "name",
    maxlength: MAX_NAME,
    dir: "auto",
    autocomplete: "nickname",
    placeholder: t.yourName,
    value: recall("name", ""),
    oninput: (event) => {
      remember("name", event.target.value);
      onType();
    },
  });
  return field(t.yourName, input);
}

export function checkbox(key, label, checked, onTick) {
  const onchange = (event) => onTick(event.target.checked);
  const box = h("input", { type: "checkbox", "data-key": key, checked, onchange });
  return h("label.check", {}, box, label);
}

/** A screen that has only something to say. */
export const notice = (text, action) =>
  h("div.notice", {}, h("h1", {}, t.title), h("p", { role: "status" }, text), action);
