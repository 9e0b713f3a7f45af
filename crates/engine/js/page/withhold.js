/**
 * Removes the network APIs that the guards cannot filter in this browser. Sites then treat them as unsupported
 * features.
 * @param {string[]} names Globals, or members of `navigator`.
 */
function withhold(names) {
  for (const name of names) {
    Reflect.deleteProperty(globalThis, name);
    if (globalThis.navigator) Reflect.deleteProperty(Object.getPrototypeOf(navigator), name);
  }
}
