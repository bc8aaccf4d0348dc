// The server's OpenAPI document as a page, with a form to try each operation.

import { h } from "./dom.js";

const api = await (await fetch("openapi.json")).json();
const jsonOf = (part) => part?.content["application/json"];

function section(title, rows) {
  const row = ([name, text]) => h("tr", {}, h("th", {}, name), h("td", {}, text));
  return rows.length > 0 && [h("h3", {}, title), h("table", {}, h("tbody", {}, rows.map(row)))];
}

function fields(schema = {}) {
  const { properties = {}, required = [] } =
    api.components.schemas[schema.$ref?.split("/").at(-1)] ?? schema;
  return Object.entries(properties).map(([name, { description }]) => [
    name,
    [description, !required.includes(name) && h("span.faint", {}, " Optional.")],
  ]);
}

function trial(path, method, { parameters = [], requestBody }) {
  const example = JSON.stringify(jsonOf(requestBody)?.example, null, 2);
  const body = example && h("textarea", { "aria-label": "Body", spellcheck: "false" }, example);
  const output = h("pre", { "aria-live": "polite" });
  async function onsubmit(event) {
    event.preventDefault();
    const query = new URLSearchParams([...new FormData(event.target)].filter(([, value]) => value));
    const response = await fetch(`.${path}?${query}`, { method, body: body?.value });
    output.textContent = `${response.status} ${JSON.stringify(await response.json(), null, 2)}`;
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
    section(
      "Query",
      parameters.map(({ name, description }) => [name, description]),
    ),
    section("Body", fields(jsonOf(requestBody)?.schema)),
    section("Answer", fields(jsonOf(responses[200]).schema)),
    section(
      "Statuses",
      Object.entries(responses).map(([code, { description }]) => [code, description]),
    ),
    trial(path, method, operation),
  );
}

for (const [path, methods] of Object.entries(api.paths)) {
  for (const [method, operation] of Object.entries(methods)) {
    document.querySelector("main").append(operationPanel(path, method, operation));
  }
}
