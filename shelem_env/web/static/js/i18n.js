// The current language. `t` is its table of phrases.

import en from "./lang/en.js";
import fa from "./lang/fa.js";
import { recall, remember } from "./settings.js";

const LANGUAGES = { en, fa };

export let t;

function use(code) {
  t = LANGUAGES[code];
  Object.assign(document.documentElement, { lang: code, dir: t.direction });
  document.title = t.title;
}

use(recall("language", navigator.language.startsWith("fa") ? "fa" : "en"));

export function switchLanguage() {
  use(remember("language", t === en ? "fa" : "en"));
  dispatchEvent(new Event("redraw"));
}

export const number = (value, options) =>
  value.toLocaleString(t.locale, { useGrouping: false, ...options });
export const signed = (value) => number(value, { signDisplay: "exceptZero" });
export const percent = (share) => number(share, { style: "percent" });

/** A whole number in Latin, Persian or Arabic digits, with any grouping marks; else NaN. */
export function parseNumber(text) {
  const latin = text.replace(/[۰-۹٠-٩]/g, (digit) => digit.charCodeAt(0) % 16).trim();
  return /^\d+([,٬ ]\d{3})*$/.test(latin) ? Number(latin.replace(/\D/g, "")) : NaN;
}

/** Keep a name in one script from reordering a sentence in the other. */
export const isolate = (name) => `\u2068${name}\u2069`;
