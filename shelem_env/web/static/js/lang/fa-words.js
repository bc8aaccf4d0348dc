// What the Persian phrases share.

export const n = (value) => value.toLocaleString("fa", { useGrouping: false });
export const SUITS = { C: "گشنیز", D: "خشت", H: "دل", S: "پیک" };
