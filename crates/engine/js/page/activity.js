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

/** @typedef {{rounds: number, began: number, at: number, loop: boolean}} Habit */

/**
 * @param {string} channel An event name that the page cannot guess.
 * @param {boolean} awaitsRequests For a driver that hears nothing of the network.
 */
function trackActivity(channel, awaitsRequests = false) {
  // These built-ins are saved, because the page may replace any of them later.
  const { apply, construct } = Reflect;
  const { Map, WeakSet, URL, Worker, FileSystemWritableFileStream: FileStream, performance, queueMicrotask, requestAnimationFrame } = window;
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
  // Long work is often cut into slices that each set a timer of no length. Past the second limit, that is a poll.
  const [MAX_YIELD_MS, MAX_SLICED_WORK_MS] = [4, 1000];
  // A loop may also put off its own timer in every round, so that counts as debouncing only for this long.
  const MAX_DEBOUNCING_MS = 4000;
  const MAX_REMEMBERED = 200;
  // A smooth scroll goes to the compositor and then eases in. Once it moves, its own events are followed.
  const FRAMES_BEFORE_A_SCROLL_SHOWS = 6;
  // A longer timeout is the limit of other work, and not a pause.
  const MAX_SIGNAL_MS = 100;
  const MAX_LOCK_WAIT_MS = 300;
  // The methods whose promises settle without a person or a server. A page that is not secure lacks some.
  const SHORT_WORK = {
    Response: 'json text blob arrayBuffer bytes formData',
    Blob: 'text arrayBuffer bytes',
    SubtleCrypto: 'digest sign verify encrypt decrypt generateKey importKey exportKey deriveKey deriveBits wrapKey unwrapKey',
    CacheStorage: 'open has keys match delete',
    Cache: 'match matchAll keys put delete',
    CookieStore: 'get getAll set delete',
    StorageManager: 'estimate persisted getDirectory',
    Permissions: 'query',
    OffscreenCanvas: 'convertToBlob',
    FileSystemDirectoryHandle: 'getFileHandle getDirectoryHandle removeEntry',
    FileSystemFileHandle: 'getFile createWritable',
    FileSystemWritableFileStream: 'write truncate',
    BaseAudioContext: 'decodeAudioData',
    ServiceWorkerContainer: 'getRegistration getRegistrations',
  };

  /** Caused work by key: its period if it repeats, and when to stop waiting. @type {Map<unknown, {beat: number, until: number, end?: number, habit?: Habit}>} */
  const pending = new Map();
  /** @type {WeakSet<EventTarget>} */
  const heardPeers = new WeakSet();
  /** @type {WeakSet<EventTarget>} */
  const workerPorts = new WeakSet();
  /**
   * How often in a row each callback has run, keyed by its delay and source text, so that timer loops can be recognised.
   * @type {Map<string, Habit>}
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
      habit = { rounds: 0, began: clock(), at: 0, loop: false };
      habits.set(key, habit);
    }
    // A library runs all its animations in one loop, which must not count as background when it starts anew.
    if (clock() - habit.at > 2 * delay + (delay <= 16 ? 250 : 1000)) Object.assign(habit, { rounds: 0, began: clock(), loop: false });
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

  /** After an input, Chromium may hold idle callbacks back until it draws a frame. @param {unknown} key */
  function awaitIdle(key) {
    const until = clock() + ANSWER_WAIT_MS;
    pending.set(key, { beat: 0, until });
    const drawAgain = () => pending.has(key) && clock() < until && requestAnimationFrame(drawAgain);
    drawAgain();
  }

  /** @param {number} count */
  function awaitFrames(count) {
    const wait = { beat: 0, until: clock() + ANSWER_WAIT_MS };
    pending.set(wait, wait);
    const draw = () => (count-- > 0 ? requestAnimationFrame(draw) : pending.delete(wait));
    draw();
  }

  /** @param {string} name @param {string} kind @param {boolean} repeats @param {object} owner */
  function watchScheduler(name, kind, repeats, owner = window) {
    wrap(owner, name, (schedule, self, args) => {
      const callback = args[0];
      if (typeof callback !== 'function') return apply(schedule, self, args);
      const delay = kind === 'timer' || kind === 'task' ? Math.max(0, Number(kind === 'task' ? args[1]?.delay : args[1]) || 0) : 16;
      const habit = habitOf(callback, delay);
      const caused = answersInput() || !(inBackground || habit.loop);
      const armedAs = arming;
      const round = habit.rounds + 1;
      /** @this {unknown} @param {unknown[]} given */
      args[0] = function (...given) {
        if (!repeats) pending.delete(key);
        // Timers that overlap are one round, since they share a helper such as a debouncer and are no loop.
        habit.rounds = repeats || armedAs !== arming ? habit.rounds + 1 : Math.max(habit.rounds, round);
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
      const key = kind === 'task' ? id : kind + id;
      const signal = kind === 'task' ? args[1]?.signal : undefined;
      if (!caused || signal?.aborted) return id;
      if (signal instanceof AbortSignal) apply(addEventListener, signal, ['abort', () => pending.delete(key), { once: true }]);
      const isSlice = delay <= MAX_YIELD_MS && clock() - habit.began < MAX_SLICED_WORK_MS;
      if (repeats || (habit.rounds >= ROUNDS_OF_A_LOOP && !answersInput() && !isSlice)) {
        // Only fast loops are awaited. The slow loops that a page starts as it loads are clocks, polls and blinking
        // carets.
        if (delay <= (arming === 0 ? MAX_BEAT_AT_LOAD_MS : MAX_BEAT_MS)) pending.set(key, { beat: Math.max(delay, 1), until: Infinity });
      } else if (kind === 'idle') awaitIdle(key);
      else if (delay <= longestDelay) pending.set(key, { beat: 0, until: Infinity, habit: delay > 16 ? habit : undefined });
      else later = true;
      return id;
    });
  }

  /** @param {string} name @param {string} kind */
  function watchCanceller(name, kind) {
    wrap(window, name, (cancel, self, args) => {
      const key = typeof args[0] === 'number' ? kind + args[0] : '';
      const habit = pending.get(key)?.habit;
      // A timer that is put off before it runs belongs to a debouncer, whose earlier runs were no rounds of a loop.
      if (habit && clock() - habit.began < MAX_DEBOUNCING_MS) habit.rounds = 0;
      pending.delete(key);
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

  /** Waits for the callback that is a method's first argument. @param {Function} start @param {unknown} self @param {unknown[]} args */
  function awaitCallback(start, self, [callback, ...others]) {
    if (inBackground || typeof callback !== 'function') return apply(start, self, [callback, ...others]);
    const done = (/** @type {unknown} */ value) => (pending.delete(done), callback(value));
    const result = apply(start, self, [done, ...others]);
    awaitIdle(done);
    return result;
  }

  /** Waits for one of these events. @param {EventTarget} work @param {string[]} endings */
  function awaitEvent(work, endings) {
    if (inBackground) return;
    pending.set(work, { beat: 0, until: Infinity });
    for (const type of endings) apply(addEventListener, work, [type, () => pending.delete(work), { once: true }]);
  }

  /** Waits for a socket or worker to answer. @param {EventTarget} peer */
  function awaitAnswer(peer) {
    if (inBackground) return;
    const end = clock() + ANSWER_WAIT_MS;
    pending.set(peer, { beat: 0, until: end, end });
    if (heardPeers.has(peer)) return;
    heardPeers.add(peer);
    for (const type of ['open', 'message', 'close']) apply(addEventListener, peer, [type, () => noteAnswer(peer, type)]);
  }

  /** @param {EventTarget} peer @param {string} type */
  function noteAnswer(peer, type) {
    const wait = pending.get(peer);
    if (wait?.end) wait.until = peer instanceof Worker || workerPorts.has(peer) || type === 'close' ? 0 : Math.min(wait.end, clock() + ANSWER_GAP_MS);
  }

  watchScheduler('setTimeout', 'timer', false);
  watchScheduler('setInterval', 'timer', true);
  watchScheduler('requestAnimationFrame', 'frame', false);
  watchScheduler('webkitRequestAnimationFrame', 'frame', false);
  watchScheduler('requestIdleCallback', 'idle', false);
  watchScheduler('postTask', 'task', false, Reflect.get(window, 'Scheduler')?.prototype ?? {});
  watchCanceller('cancelIdleCallback', 'idle');
  watchCanceller('clearTimeout', 'timer');
  watchCanceller('clearInterval', 'timer');
  watchCanceller('cancelAnimationFrame', 'frame');
  watchCanceller('webkitCancelAnimationFrame', 'frame');
  wrap(window, 'fetch', (fetch, self, args) => (noteRequest(args[0]), apply(fetch, self, args)));
  wrap(XMLHttpRequest.prototype, 'open', (open, self, args) => (noteRequest(args[1]), apply(open, self, args)));
  for (const [kind, names] of Object.entries(SHORT_WORK)) {
    for (const name of names.split(' ')) wrap(Reflect.get(window, kind)?.prototype, name, awaitPromise);
  }
  wrap(window, 'createImageBitmap', awaitPromise);
  // An image that still has to load may take long, and its request is awaited as that of any other image.
  wrap(HTMLImageElement.prototype, 'decode', (decode, image, args) => {
    const isAtHand = image?.complete || /^(data|blob):/.test(image?.src);
    return isAtHand ? awaitPromise(decode, image, args) : apply(decode, image, args);
  });
  for (const name of ['compile', 'instantiate']) wrap(window.WebAssembly, name, awaitPromise);
  wrap(HTMLCanvasElement.prototype, 'toBlob', awaitCallback);
  // Other streams may stay open for as long as the page lives.
  wrap(WritableStream.prototype, 'close', (close, stream, args) => {
    const isFile = FileStream && stream instanceof FileStream;
    return isFile ? awaitPromise(close, stream, args) : apply(close, stream, args);
  });
  // A lock may be held for ever, so only its granting is awaited, and briefly, because another tab may have it.
  wrap(window.LockManager?.prototype, 'request', (request, locks, args) => {
    const use = args[args.length - 1];
    if (inBackground || typeof use !== 'function') return apply(request, locks, args);
    const wait = { beat: 0, until: clock() + MAX_LOCK_WAIT_MS };
    pending.set(wait, wait);
    args[args.length - 1] = (/** @type {unknown} */ lock) => (pending.delete(wait), use(lock));
    return apply(request, locks, args);
  });
  after(AbortSignal, 'timeout', (_kind, [delay], signal) => delay <= MAX_SIGNAL_MS && awaitEvent(signal, ['abort']));
  for (const reader of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer']) after(FileReader.prototype, reader, file => awaitEvent(file, ['loadend']));
  after(IDBFactory.prototype, 'open', (_factory, _args, request) => awaitEvent(request, ['success', 'error', 'blocked']));
  after(IDBDatabase.prototype, 'transaction', (_database, _args, transaction) => awaitEvent(transaction, ['complete', 'abort']));
  after(Worker.prototype, 'postMessage', awaitAnswer);
  // Other ports mostly stay inside the page, where they serve to queue a task and get no answer.
  afterAccess(window.SharedWorker?.prototype ?? {}, 'port', 'get', (_worker, _args, port) => workerPorts.add(port));
  after(MessagePort.prototype, 'postMessage', port => workerPorts.has(port) && awaitAnswer(port));
  after(WebSocket.prototype, 'send', awaitAnswer);
  // A page may get its content from a socket that it has only just opened.
  window.WebSocket = WebSocket.prototype.constructor = new Proxy(WebSocket, {
    construct(kind, args, subclass) {
      const socket = construct(kind, args, subclass);
      awaitAnswer(socket);
      return socket;
    },
  });
  wrap(HTMLElement.prototype, 'attachInternals', (attach, host, args) => (internals?.add(host?.localName), apply(attach, host, args)));
  const followFrames = () => (followsFrames = true);
  /** What these start goes on at the next frame. @type {[object, string[]][]} */
  const frameFollowers = [
    [window, ['requestAnimationFrame', 'webkitRequestAnimationFrame']],
    [Document.prototype, ['startViewTransition']],
    [HTMLInputElement.prototype, ['select', 'setSelectionRange']],
    [HTMLTextAreaElement.prototype, ['select', 'setSelectionRange']],
    [ResizeObserver.prototype, ['observe']],
    [IntersectionObserver.prototype, ['observe']],
  ];
  for (const [owner, names] of frameFollowers) for (const name of names) after(owner, name, followFrames);
  trackScrolls(isSmooth => {
    followFrames();
    if (!inBackground && isSmooth()) awaitFrames(FRAMES_BEFORE_A_SCROLL_SHOWS);
  });
  if (awaitsRequests) {
    wrap(window, 'fetch', awaitPromise);
    after(XMLHttpRequest.prototype, 'send', request => request.readyState !== XMLHttpRequest.DONE && awaitEvent(request, ['loadend']));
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
