// Runs a caller's script in the page's global scope.

/** @type {((source: string) => unknown) | undefined} */
let evaluator;

/**
 * Finds a working `eval`. The page's own is preferred, because it sees the page's top-level `let` and `const`. If the
 * page's CSP forbids that one, the driver's may still work.
 */
function findEvaluator() {
  // oxlint-disable-next-line no-eval -- Running the caller's script is the point.
  return [pageNotes().evaluate, eval].find(candidate => {
    try {
      return candidate('1') === 1;
    } catch {
      return false;
    }
  });
}

/** @param {unknown} error */
function spellError(error) {
  try {
    return typeof error === 'object' && error !== null && !('message' in error) ? JSON.stringify(error) : String(error);
  } catch {
    return 'an error that cannot be written out';
  }
}

/**
 * Runs the first of the script's interpretations that parses.
 * @param {string[]} readings
 * @param {Element | null} element
 */
async function runScript(readings, element) {
  const evaluate = (evaluator ??= findEvaluator());
  if (!evaluate) return { state: 'forbidden' };
  /**
   * Returns the syntax error of `reading`, or null if it parses. The leading `throw` keeps it from running.
   * @param {string} reading
   */
  const complaintAbout = reading => {
    try {
      return evaluate(`throw null;${reading}`);
    } catch (error) {
      return error;
    }
  };
  const reading = readings.find(each => complaintAbout(each) === null);
  if (reading === undefined) return { state: 'thrown', value: spellError(complaintAbout(readings[0])) };
  try {
    return { state: 'value', value: await plainResult(await evaluate(reading), element ?? undefined) };
  } catch (error) {
    return { state: 'thrown', value: spellError(error) };
  }
}
