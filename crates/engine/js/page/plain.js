// Runs in the page's own world, on the value of `evaluate`. The page may have replaced built-ins, so it leans on few.

/**
 * Calls a function, awaits a promise, and turns the value into one that JSON can spell.
 * @param {any} result @param {Element} [element]
 */
async function plainResult(result, element) {
  const MAX_LEVELS = 40;
  let budget = 1_000_000;
  /** @type {unknown[]} */
  const open = [];

  /** @param {any} value @returns {unknown} */
  function plain(value) {
    const type = typeof value;
    if (value === undefined || value === null) return null;
    if (type === 'string' || type === 'boolean') return value;
    if (type === 'number') return value - value === 0 ? value : `${value}`;
    if (type !== 'object') return type === 'function' ? `[function ${value.name}]` : value.toString();
    for (let at = 0; at < open.length; at += 1) if (open[at] === value) return '[circular]';
    if (open.length >= MAX_LEVELS || (budget -= 1) < 0) return '[too large]';
    open[open.length] = value;
    try {
      return plainObject(value);
    } catch (error) {
      return `[unreadable: ${error}]`;
    } finally {
      open.length -= 1;
    }
  }

  /** @param {any} value @returns {unknown} */
  function plainObject(value) {
    const tag = {}.toString.call(value).slice(8, -1);
    if (tag === 'Window') return '[window]';
    if (tag === 'Error' || tag === 'DOMException' || tag === 'RegExp') return `${value}`;
    if (tag !== 'Object' && typeof value.nodeType === 'number') {
      return value.nodeType === 1 ? value.cloneNode(false).outerHTML : (value.nodeValue ?? value.nodeName);
    }
    if (typeof value[Symbol.iterator] === 'function') {
      const items = [];
      for (const item of value) {
        if ((budget -= 1) < 0) return '[too large]';
        items[items.length] = plain(item);
      }
      return items;
    }
    if (typeof value.toJSON === 'function') return plain(value.toJSON());
    /** @type {Record<string, unknown>} */
    const fields = { __proto__: null };
    for (const key in value) {
      if (typeof value[key] !== 'function' || {}.hasOwnProperty.call(value, key)) fields[key] = plain(value[key]);
    }
    return fields;
  }

  return plain(await (typeof result === 'function' ? result(element) : result));
}
