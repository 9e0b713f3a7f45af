// Sets up the sandbox of the action `script`, and runs a caller's code in it.

/**
 * @param {string} code The body of an async function.
 * @param {(action: string) => string} runStep Runs an action, and gives its number and its result.
 * @param {(line: string) => void} print
 * @returns {Promise<string>} How the code ended, as JSON.
 */
async function runScript(code, runStep, print) {
  const { parse, stringify } = JSON;
  /** The number of the step that each error came from. @type {Map<unknown, number>} */
  const failures = new Map();
  /** Failures that the code has not looked at. @type {Set<unknown>} */
  const unheeded = new Set();

  /** @param {string} _key @param {unknown} value */
  function plain(_key, value) {
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    if (typeof value === 'string') return value.toWellFormed();
    return typeof value === 'bigint' || value instanceof Error || (typeof value === 'number' && !Number.isFinite(value)) ? String(value) : value;
  }

  /** @param {unknown} action */
  function browse(action) {
    const { step, result } = parse(runStep(stringify(action ?? null, plain)));
    if (result.ok) return Promise.resolve(result);
    const error = Object.assign(new Error(result.error.message), result.error, { step });
    failures.set(error, step);
    unheeded.add(error);
    // Not a real promise, since `await` on one of those would go unnoticed.
    const heeded = () => (unheeded.delete(error), Promise.reject(error));
    const methods = ['then', 'catch', 'finally'].map(name => [name, (/** @type {unknown[]} */ ...given) => Reflect.apply(Reflect.get(Promise.prototype, name), heeded(), given)]);
    return Object.fromEntries(methods);
  }

  const log = (/** @type {unknown[]} */ ...parts) => print(parts.map(part => (typeof part === 'object' && !(part instanceof Error) ? stringify(part, plain) : String(part))).join(' ').toWellFormed());
  Object.assign(globalThis, { browse, console: { log, info: log, warn: log, error: log, debug: log } });
  try {
    const value = await Reflect.construct(runScript.constructor, [code])();
    // A step that was not awaited must not fail in silence.
    for (const error of unheeded) throw error;
    return `{"value":${stringify(value, plain) ?? null}}`;
  } catch (thrown) {
    const step = failures.get(thrown);
    return stringify(step ? { step } : { thrown: { message: String(thrown), stack: thrown instanceof Error ? String(thrown.stack) : '' } }, plain);
  }
}
