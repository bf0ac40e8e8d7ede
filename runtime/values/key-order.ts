/** JavaScript lists an object's integer-like keys first. The order that such an object was given is kept beside it. */

const orders = new WeakMap<object, readonly string[]>();

/** Whether JavaScript might list this key out of turn. */
export const mayMove = (key: string): boolean => key.charCodeAt(0) <= 57 && /^\d+$/.test(key);

/** Records the order of an object's keys. The list may grow afterwards, and may repeat a key. */
export function noteOrder(object: object, keys: readonly string[]): void {
  orders.set(object, keys);
}

/** Whether `Object.keys` could give an object's keys in the wrong order. */
export const hasOwnOrder = (object: object): boolean => orders.has(object);

/** `Object.keys`, in the order given. Keys that an app has added since come last. */
export function keysOf(object: object): string[] {
  const order = orders.get(object);
  const keys = Object.keys(object);
  return order === undefined ? keys : [...new Set([...order.filter((key) => Object.hasOwn(object, key)), ...keys])];
}

/** `Object.entries`, in the order given. */
export function entriesOf<T = unknown>(object: Readonly<Record<string, T>> | object): [string, T][] {
  const members = object as Readonly<Record<string, T>>;
  return hasOwnOrder(object) ? keysOf(object).map((key) => [key, members[key]]) : Object.entries(members);
}

/** `Object.fromEntries`, keeping their order. */
export function objectOf<T>(entries: readonly (readonly [string, T])[]): Record<string, T> {
  const object = Object.fromEntries(entries);
  const keys = entries.map(([key]) => key);
  if (keys.some(mayMove)) noteOrder(object, keys);
  return object;
}
