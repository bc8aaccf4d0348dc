// What this browser remembers between visits.

export function recall(name, fallback) {
  return JSON.parse(localStorage.getItem(`shelem.${name}`)) ?? fallback;
}

export function remember(name, value) {
  localStorage.setItem(`shelem.${name}`, JSON.stringify(value));
  return value;
}
