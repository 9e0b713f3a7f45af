// Tracks timers and animation frames, which an isolated world cannot see, so this script runs in the page's own world.
// It separates the work that an input caused from the page's background work. It adds no global, and communicates
// through events on `performance`, which both worlds share and `document.open()` leaves alone.

/**
 * @typedef {object} Activity
 * @property {number} once Caused work that will end: timers, frames, bodies being read, answers awaited.
 * @property {number} beat The longest period of caused work that repeats, in ms; 0 when there is none.
 * @property {boolean} later A timer too long to wait for was set.
 * @property {boolean} followsFrames The page may have code that runs when a frame is drawn.
 * @property {string[]} background Addresses requested by work that the input did not cause.
 * @property {string[] | null} internals The tags of the custom elements that have `ElementInternals`; null if unknown.
 */

/**
 * @param {string} channel An event name that the page cannot guess.
 * @param {boolean} awaitsRequests For a driver that hears nothing of the network.
 */
function trackActivity(channel, awaitsRequests = false) {
  // These built-ins are saved, because the page may replace any of them later.
  const { apply } = Reflect;
  const { Map, WeakSet, URL, performance, queueMicrotask } = window;
  const { addEventListener } = EventTarget.prototype;
  const sourceOf = Function.prototype.toString;
  const then = Promise.prototype.then;
  const clock = performance.now.bind(performance);

  const ROUNDS_OF_A_LOOP = 3;
  const MAX_BEAT_MS = 400;
  const MAX_BEAT_AT_LOAD_MS = 100;
  const ANSWER_WAIT_MS = 1000;
  // A server often answers in several messages: an echo or a status first, and then the result.
  const ANSWER_GAP_MS = 120;
  const MAX_REMEMBERED = 200;

  /** Caused work by key: its period if it repeats, and when to stop waiting. @type {Map<unknown, {beat: number, until: number, end?: number}>} */
  const pending = new Map();
  /** @type {WeakSet<EventTarget>} */
  const heardPeers = new WeakSet();
  /**
   * How often each callback has run, keyed by its delay and source text, so that timer loops can be recognised.
   * @type {Map<string, {rounds: number, at: number, loop: boolean}>}
   */
  const habits = new Map();
  /** @type {string[]} */
  let background = [];
  let longestDelay = 500;
  let later = false;
  // If this script arrived late, the page may already have frame callbacks that we did not see.
  let followsFrames = document.readyState !== 'loading';
  /** @type {Set<string> | null} */
  const internals = document.documentElement?.firstElementChild ? null : new Set();
  let inBackground = false;
  let turn = 0;
  let arming = 0;

  function answersInput() {
    const event = window.event;
    return event !== undefined && event.isTrusted && /^(key|pointer|mouse|click|input|change|submit)/.test(event.type);
  }

  /** @param {Function} callback @param {number} delay */
  function habitOf(callback, delay) {
    /** @type {string} */
    const source = apply(sourceOf, callback, []);
    const key = `${delay} ${source.length} ${source.slice(0, 60)}`;
    let habit = habits.get(key);
    if (!habit) {
      if (habits.size >= MAX_REMEMBERED) habits.clear();
      habit = { rounds: 0, at: 0, loop: false };
      habits.set(key, habit);
    }
    // A library runs all its animations in one loop, which must not count as background when it starts anew.
    if (clock() - habit.at > 2 * delay + (delay <= 16 ? 250 : 1000)) Object.assign(habit, { rounds: 0, loop: false });
    habit.at = clock();
    return habit;
  }

  /**
   * Clears `inBackground` after `hops` microtasks. Code that awaits a background timer resumes a few microtasks after
   * the callback, and must still count as background work.
   * @param {number} ownTurn
   * @param {number} hops
   */
  function leaveBackground(ownTurn, hops) {
    if (hops > 0) queueMicrotask(() => leaveBackground(ownTurn, hops - 1));
    else if (turn === ownTurn) inBackground = false;
  }

  /** @param {string} name @param {string} kind @param {boolean} repeats */
  function watchScheduler(name, kind, repeats) {
    wrap(window, name, (schedule, self, args) => {
      const callback = args[0];
      if (typeof callback !== 'function') return apply(schedule, self, args);
      const delay = kind === 'frame' ? 16 : Math.max(0, Number(args[1]) || 0);
      const habit = habitOf(callback, delay);
      const caused = answersInput() || !(inBackground || habit.loop);
      const armedAs = arming;
      let key = '';
      /** @this {unknown} @param {unknown[]} given */
      args[0] = function (...given) {
        if (!repeats) pending.delete(key);
        habit.rounds += 1;
        habit.at = clock();
        inBackground = !caused || armedAs !== arming || repeats;
        turn += 1;
        try {
          return apply(callback, this, given);
        } finally {
          if (inBackground) leaveBackground(turn, 3);
        }
      };
      const id = apply(schedule, self, args);
      key = kind + id;
      if (!caused) return id;
      if (repeats || (habit.rounds >= ROUNDS_OF_A_LOOP && !answersInput())) {
        // Only fast loops are awaited. The slow loops that a page starts as it loads are clocks, polls and blinking
        // carets.
        if (delay <= (arming === 0 ? MAX_BEAT_AT_LOAD_MS : MAX_BEAT_MS)) pending.set(key, { beat: Math.max(delay, 1), until: Infinity });
      } else if (delay <= longestDelay) pending.set(key, { beat: 0, until: Infinity });
      else later = true;
      return id;
    });
  }

  /** @param {string} name @param {string} kind */
  function watchCanceller(name, kind) {
    wrap(window, name, (cancel, self, args) => {
      if (typeof args[0] === 'number') pending.delete(kind + args[0]);
      return apply(cancel, self, args);
    });
  }

  /** @param {any} address */
  function noteRequest(address) {
    if (!inBackground || background.length >= MAX_REMEMBERED) return;
    const url = URL.parse(String(address?.url ?? address), document.baseURI);
    if (url) background[background.length] = url.href;
  }

  /** @param {Function} start @param {unknown} self @param {unknown[]} args */
  function awaitPromise(start, self, args) {
    const promise = apply(start, self, args);
    if (inBackground) return promise;
    pending.set(promise, { beat: 0, until: Infinity });
    /** @param {unknown} value */
    const kept = value => (pending.delete(promise), value);
    /** @param {unknown} error */
    const broken = error => {
      pending.delete(promise);
      throw error;
    };
    return apply(then, promise, [kept, broken]);
  }

  /** @param {Function} send @param {EventTarget} peer @param {unknown[]} args */
  function awaitAnswer(send, peer, args) {
    const result = apply(send, peer, args);
    if (inBackground) return result;
    const end = clock() + ANSWER_WAIT_MS;
    pending.set(peer, { beat: 0, until: end, end });
    if (!heardPeers.has(peer)) apply(addEventListener, peer, ['message', () => noteAnswer(peer)]);
    heardPeers.add(peer);
    return result;
  }

  /** @param {EventTarget} peer */
  function noteAnswer(peer) {
    const wait = pending.get(peer);
    if (wait?.end) wait.until = peer instanceof WebSocket ? Math.min(wait.end, clock() + ANSWER_GAP_MS) : 0;
  }

  watchScheduler('setTimeout', 'timer', false);
  watchScheduler('setInterval', 'timer', true);
  watchScheduler('requestAnimationFrame', 'frame', false);
  watchCanceller('clearTimeout', 'timer');
  watchCanceller('clearInterval', 'timer');
  watchCanceller('cancelAnimationFrame', 'frame');
  wrap(window, 'fetch', (fetch, self, args) => (noteRequest(args[0]), apply(fetch, self, args)));
  wrap(XMLHttpRequest.prototype, 'open', (open, self, args) => (noteRequest(args[1]), apply(open, self, args)));
  for (const reader of ['json', 'text', 'blob', 'arrayBuffer']) wrap(Response.prototype, reader, awaitPromise);
  wrap(WebSocket.prototype, 'send', awaitAnswer);
  wrap(Worker.prototype, 'postMessage', awaitAnswer);
  wrap(HTMLElement.prototype, 'attachInternals', (attach, host, args) => (internals?.add(host?.localName), apply(attach, host, args)));
  /** @type {[unknown, string][]} */
  const frameFollowers = [[window, 'requestAnimationFrame'], [ResizeObserver.prototype, 'observe'],
    [IntersectionObserver.prototype, 'observe'], [Document.prototype, 'startViewTransition']];
  for (const [owner, name] of frameFollowers) wrap(owner, name, (start, self, args) => ((followsFrames = true), apply(start, self, args)));
  if (awaitsRequests) {
    wrap(window, 'fetch', awaitPromise);
    wrap(XMLHttpRequest.prototype, 'send', (send, request, args) => {
      const result = apply(send, request, args);
      if (inBackground || request.readyState === XMLHttpRequest.DONE) return result;
      apply(addEventListener, request, ['loadend', () => pending.delete(request), { once: true }]);
      pending.set(request, { beat: 0, until: Infinity });
      return result;
    });
  }

  /** @param {CustomEvent<number>} event */
  function arm(event) {
    longestDelay = event.detail;
    arming += 1;
    later = false;
    background = [];
    pending.clear();
    habits.forEach(habit => {
      habit.loop ||= habit.rounds >= ROUNDS_OF_A_LOOP;
      habit.rounds = 0;
    });
  }

  function report() {
    /** @type {Activity} */
    const detail = { once: 0, beat: 0, later, followsFrames, background, internals: internals && [...internals] };
    pending.forEach(({ beat, until }, key) => {
      if (until < clock()) pending.delete(key);
      else if (beat === 0) detail.once += 1;
      else detail.beat = Math.max(detail.beat, beat);
    });
    tellIsolated(`${channel}:activity`, detail);
  }

  hearIsolated(`${channel}:arm`, arm);
  hearIsolated(`${channel}:report`, report);
  trackCanvases(channel);
}
