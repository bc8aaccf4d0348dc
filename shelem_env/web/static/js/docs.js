// The server's OpenAPI document as a page, with a form to try each operation.

import { h } from "./dom.js";

const api = await (await fetch("openapi.json")).json();
const jsonOf = (part) => part?.content["application/json"];

function section(title, rows) {
  const row = ([name, text]) => h("tr", {}, h("th", {}, name), h("td", {}, text));
  return rows.length > 0 && [h("h3", {}, title), h("table", {}, h("tbody", {}, rows.map(row)))];
}

const named = (schema) => api.components.schemas[schema?.$ref?.split("/").at(-1)];

/** A row for each field, and for each field of a list's items. */
function fields(schema = {}, prefix = "") {
  const { properties = {}, required = [] } = named(schema) ?? schema;
  return Object.entries(properties).flatMap(([name, { description, items }]) => [
    [prefix + name, [description, !required.includes(name) && h("span.faint", {}, " Optional.")]],
    ...fields(named(items), `${name}[].`),
  ]);
}

function parameterRow({ name, description, schema: { minimum, maximum, default: usual } }) {
  const range = Number.isSafeInteger(maximum) && ` ${minimum} to ${maximum}.`;
  const fallback = usual !== undefined && usual !== null && ` By default ${usual}.`;
  return [name, [description, h("span.faint", {}, range, fallback)]];
}

const key = h("input", { type: "password", autocomplete: "off" });

/** What came back, as text: the status and the body, or why there is neither. */
async function outcome(url, request) {
  try {
    const response = await fetch(url, request);
    const isJson = response.headers.get("content-type") === "application/json";
    const text = isJson ? JSON.stringify(await response.json(), null, 2) : await response.text();
    return `${response.status} ${text}`;
  } catch (error) {
    return `No answer: ${error.message}`;
  }
}

function trial(path, method, { parameters = [], requestBody }) {
  const example = JSON.stringify(jsonOf(requestBody)?.example, null, 2);
  const body = example && h("textarea", { "aria-label": "Body", spellcheck: "false" }, example);
  const output = h("pre", { "aria-live": "polite" });
  let calls = 0;
  async function onsubmit(event) {
    event.preventDefault();
    const call = ++calls;
    const query = new URLSearchParams([...new FormData(event.target)].filter(([, value]) => value));
    const headers = key.value ? { authorization: `Bearer ${key.value}` } : {};
    output.textContent = "Waiting…";
    const text = await outcome(`.${path}?${query}`, { method, headers, body: body?.value });
    if (call === calls) output.textContent = text;
  }
  const inputs = parameters.map(({ name }) =>
    h("label.field", {}, h("span", {}, name), h("input", { name })),
  );
  return h(
    "form",
    { onsubmit },
    h("div.fields", {}, inputs),
    body,
    h("button.button", {}, "Try it"),
    output,
  );
}

function operationPanel(path, method, operation) {
  const { summary, description, parameters = [], requestBody, responses } = operation;
  return h(
    "section.panel",
    {},
    h("h2", {}, `${method.toUpperCase()} ${path}`),
    h("p", {}, `${summary}. ${description}`),
    section("Query", parameters.map(parameterRow)),
    section("Body", fields(jsonOf(requestBody)?.schema)),
    section("Answer", fields(jsonOf(responses[200]).schema)),
    section(
      "Statuses",
      Object.entries(responses).map(([code, { description }]) => [code, description]),
    ),
    trial(path, method, operation),
  );
}

const panels = Object.entries(api.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => operationPanel(path, method, operation)),
);
const general = h(
  "section.panel",
  {},
  h("h2", {}, "Authorization: Bearer KEY"),
  h("p", {}, api.components.securitySchemes.key.description),
  h("label.field", {}, h("span", {}, "Key, for the forms below"), key),
  section("A refusal", fields(api.components.schemas.Failure)),
);
document.querySelector("main").append(general, ...panels);
