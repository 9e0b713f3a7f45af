// What the scripts in the page's own world share.

// These built-ins are saved, because the page may replace any of them later.
const SAVED = {
  apply: Reflect.apply,
  Proxy,
  CustomEvent,
  performance,
  listen: EventTarget.prototype.addEventListener,
  dispatch: EventTarget.prototype.dispatchEvent,
};

/**
 * Puts `hook` in front of a built-in method. A proxy keeps the method's name, length and source text.
 * @param {any} owner @param {string} name @param {(original: Function, self: any, args: any[]) => unknown} hook
 */
function wrap(owner, name, hook) {
  if (typeof owner?.[name] === 'function') owner[name] = new SAVED.Proxy(owner[name], { apply: hook });
}

/** Calls `note` after a method has run. @param {object} owner @param {string} name @param {(self: any, args: any[], result: any) => unknown} note */
function after(owner, name, note) {
  wrap(owner, name, (method, self, args) => {
    const result = SAVED.apply(method, self, args);
    note(self, args, result);
    return result;
  });
}

/**
 * Calls `note` after a property has been read or written.
 * @param {object} owner @param {string} name @param {'get' | 'set'} access @param {(self: any, args: any[], result: any) => unknown} note
 */
function afterAccess(owner, name, access, note) {
  const property = Object.getOwnPropertyDescriptor(owner, name);
  if (!property?.[access]) return;
  after(property, access, note);
  Object.defineProperty(owner, name, property);
}

/** Sends the isolated world a message. False if that world has cancelled it. @param {string} name @param {unknown} detail */
function tellIsolated(name, detail) {
  return SAVED.apply(SAVED.dispatch, SAVED.performance, [new SAVED.CustomEvent(name, { detail, cancelable: true })]);
}

/** @param {string} name @param {(event: any) => void} listener */
function hearIsolated(name, listener) {
  SAVED.apply(SAVED.listen, SAVED.performance, [name, listener]);
}
