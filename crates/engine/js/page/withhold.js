/**
 * Takes away the ways to the network that no guard can watch here. Sites treat them as features that a browser lacks.
 * @param {string[]} names Globals, or members of `navigator`.
 */
function withhold(names) {
  for (const name of names) {
    Reflect.deleteProperty(globalThis, name);
    if (globalThis.navigator) Reflect.deleteProperty(Object.getPrototypeOf(navigator), name);
  }
}
