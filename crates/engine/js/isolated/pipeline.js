// Over a slow link, the calls that follow an input are sent along with it. They can overtake it, so they wait here until
// the page has handled it.

/** The last event of an input, and how often the input fires it. @typedef {{type: string, count: number}} LastEvent */

function newPipeline() {
  const signal = () => {
    let give = () => {};
    /** @type {Promise<void>} */
    const given = new Promise(resolve => (give = resolve));
    return { give, given };
  };
  return {
    /** @type {Map<string, number>} */
    seen: new Map(),
    /** @type {LastEvent | undefined} */
    last: undefined,
    handled: signal(),
    settled: signal(),
  };
}

/** That of the input under the latest hit-target check. */
let pipeline = newPipeline();

function restartPipeline() {
  pipeline = newPipeline();
}

/** @param {string} [type] That of an event which has just arrived. */
function advancePipeline(type) {
  const { seen, last, handled } = pipeline;
  if (type) seen.set(type, (seen.get(type) ?? 0) + 1);
  // The page's own listeners, and the events that the browser derives from this one, come first.
  if (last && (seen.get(last.type) ?? 0) >= last.count) void afterQueuedTasks().then(handled.give);
}

/** The browser has confirmed the input. This ends the wait if its last event never came. */
function inputConfirmed() {
  pipeline.handled.give();
}

/** @param {LastEvent} last */
async function checkHitOnceHandled(last) {
  pipeline.last = last;
  advancePipeline();
  await pipeline.handled.given;
  return checkHit();
}

/** @param {Parameters<typeof settle>[0]} limits */
async function settleOnceHandled(limits) {
  const { handled, settled } = pipeline;
  await handled.given;
  try {
    return await settle(limits);
  } finally {
    void afterQueuedTasks().then(settled.give);
  }
}
