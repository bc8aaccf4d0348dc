// Talking to the server. The browser's key is what holds its seats.

import { toast } from "./dom.js";
import { t } from "./i18n.js";
import { recall, remember } from "./settings.js";

const randomKey = () =>
  crypto
    .getRandomValues(new Uint8Array(32))
    .reduce((text, byte) => text + byte.toString(16).padStart(2, "0"), "");
const key = recall("key") ?? remember("key", randomKey());

/** GET, or POST when there is a body. A refusal is thrown with the server's word as its `cause`. */
export async function call(path, body, signal) {
  let response, reply;
  try {
    response = await fetch(`table/${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
      signal,
    });
    reply = await response.json();
  } catch (error) {
    throw new Error(error.message, { cause: "offline" });
  }
  if (!response.ok) throw new Error(reply.detail, { cause: reply.cause });
  return reply;
}

export function complain(error) {
  toast(t.errors[error.cause] ?? error.message);
}
