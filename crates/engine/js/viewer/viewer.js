// The script of the live view: shows the scenes that tabwire sends, and reports the person's mouse and keys.

/**
 * @typedef {object} LiveScene
 * @property {boolean} isTaken
 * @property {{id: string, url: string, isShown: boolean}[]} tabs
 * @property {string[]} actions
 * @property {{message: string, text: string | null} | null} dialog
 * @property {string[]} alerts
 * @property {string | null} picture
 */

function runViewer() {
  /** @template {HTMLElement} T @param {string} id @param {new () => T} kind @returns {T} */
  function part(id, kind) {
    const element = document.getElementById(id);
    if (element instanceof kind) return element;
    throw new Error(`the view has no ${id}`);
  }

  const picture = part('picture', HTMLImageElement);
  const keys = part('keys', HTMLTextAreaElement);
  const tabs = part('tabs', HTMLSelectElement);
  const control = part('control', HTMLButtonElement);
  const status = part('status', HTMLElement);
  const answer = part('answer', HTMLInputElement);
  const dialog = part('dialog', HTMLElement);
  const isMac = /Mac|iPhone|iPad/.test(navigator.userAgent);
    /** What the latest scene says. It may lag, so it never decides whether a key or a press is sent. */
  let isTaken = false;
  let listedTabs = '';
  /** @type {({type: string} & Record<string, unknown>)[]} */
  let unsent = [];
  let isSending = false;

  /** Gestures go one request at a time, so that they keep their order. @param {(typeof unsent)[number]} gesture */
  async function send(gesture) {
    if (gesture.type === 'move' && unsent.at(-1)?.type === 'move') unsent.pop();
    unsent.push(gesture);
    if (isSending) return;
    isSending = true;
    while (unsent.length > 0) {
      const body = JSON.stringify(unsent);
      unsent = [];
      await fetch('gestures', { method: 'POST', body }).catch(() => {});
    }
    isSending = false;
  }

  /** @param {boolean} wanted */
  function setTaken(wanted) {
    void send({ type: wanted ? 'takeOver' : 'handBack' });
    if (wanted) keys.focus();
  }

  /** @param {LiveScene} scene */
  function show(scene) {
    isTaken = scene.isTaken;
    const hasBrowser = scene.tabs.length > 0;
    document.body.classList.toggle('taken', scene.isTaken);
    status.textContent = !hasBrowser ? 'No browser is running' : scene.isTaken ? 'You are in control; the agent waits' : 'The agent is in control';
    control.textContent = scene.isTaken ? 'Hand back' : 'Take over';
    control.disabled = !hasBrowser && !scene.isTaken;
    if (scene.picture) picture.src = `data:image/jpeg;base64,${scene.picture}`;
    if (!hasBrowser) picture.removeAttribute('src');
    // Drawing the list anew would close it under the person's hand.
    if (listedTabs !== (listedTabs = JSON.stringify(scene.tabs))) {
      tabs.replaceChildren(...scene.tabs.map(tab => new Option(`${tab.id}  ${tab.url.slice(0, 200)}`, tab.id, false, tab.isShown)));
    }
    const lines = scene.actions.map(textContent => Object.assign(document.createElement('li'), { textContent }));
    part('actions', HTMLElement).replaceChildren(...lines.toReversed());
    part('alerts', HTMLElement).textContent = scene.alerts.map(alert => `The page says: ${alert}`).join('\n');
    showDialog(scene.dialog);
  }

  /** @param {LiveScene['dialog']} asked */
  function showDialog(asked) {
    if (dialog.hidden === !asked) return;
    dialog.hidden = !asked;
    part('question', HTMLElement).textContent = asked?.message ?? '';
    answer.hidden = typeof asked?.text !== 'string';
    answer.value = asked?.text ?? '';
    if (isTaken) (!asked ? keys : answer.hidden ? part('accept', HTMLElement) : answer).focus();
    if (isTaken && !answer.hidden) answer.select();
  }

  /** @param {boolean} accept */
  function answerDialog(accept) {
    setTaken(true);
    void send({ type: 'answerDialog', accept, text: answer.value });
  }

  async function watch() {
    for (let seen = ''; ; ) {
      const reply = await fetch(`scene?seen=${seen}&hidden=${document.hidden}`);
      /** @type {{version: string, scene: LiveScene | null}} */
      const update = await reply.json();
      seen = update.version;
      if (update.scene) show(update.scene);
    }
  }

  /** @param {MouseEvent} event */
  function pointOf(event) {
    const box = picture.getBoundingClientRect();
    const scale = picture.naturalWidth / box.width;
    return { x: (event.clientX - box.x) * scale, y: (event.clientY - box.y) * scale };
  }

  /** @param {MouseEvent | KeyboardEvent} event */
  function heldIn(event) {
    // Windows reports AltGr, which types characters such as @, as Control with Alt.
    const isAltGraph = event.getModifierState('AltGraph');
    return { alt: event.altKey && !isAltGraph, shift: event.shiftKey, shortcut: isMac ? event.metaKey : event.ctrlKey && !isAltGraph };
  }

  /** @type {number | null} */
  let heldButton = null;
  /** @param {string} type @param {MouseEvent} event */
  const sendButton = (type, event) => send({ type, at: pointOf(event), button: event.button, count: Math.min(event.detail, 3), keys: heldIn(event) });
  picture.addEventListener('mousedown', event => {
    event.preventDefault();
    setTaken(true);
    heldButton = event.button;
    void sendButton('press', event);
  });
  // A drag goes on when the pointer leaves the picture.
  addEventListener('mouseup', event => {
    if (heldButton !== null) void sendButton('release', event);
    heldButton = null;
  });
  addEventListener('mousemove', event => {
    if (heldButton !== null || (isTaken && event.target === picture)) void send({ type: 'move', at: pointOf(event), held: heldButton, keys: heldIn(event) });
  });
  picture.addEventListener('contextmenu', event => event.preventDefault());
  picture.addEventListener('wheel', event => {
    event.preventDefault();
    if (isTaken) void send({ type: 'wheel', at: pointOf(event), by: { x: event.deltaX, y: event.deltaY } });
  }, { passive: false });

    /** The server drops keys that come while the agent is in control. @param {string} type @param {KeyboardEvent} event */
  function sendKey(type, event) {
    const held = heldIn(event);
    const isPaste = (held.shortcut && event.key.toLowerCase() === 'v') || (held.shift && event.key === 'Insert');
    // A paste and an input method put their text into the field, which `input` then sends.
    if (isPaste || event.isComposing || ['Dead', 'Process', 'Unidentified'].includes(event.key)) return;
    event.preventDefault();
    const text = held.shortcut ? null : event.key === 'Enter' ? '\r' : /^.$/u.test(event.key) ? event.key : null;
    void send({ type, key: event.key, code: event.code, keyCode: event.keyCode & 255, location: event.location, text, keys: held });
  }

  function sendText() {
    if (keys.value) void send({ type: 'text', text: keys.value });
    keys.value = '';
  }

  keys.addEventListener('keydown', event => sendKey('keyDown', event));
  keys.addEventListener('keyup', event => sendKey('keyUp', event));
  keys.addEventListener('input', event => (event instanceof InputEvent && event.isComposing) || sendText());
  keys.addEventListener('compositionend', sendText);
  control.addEventListener('click', () => setTaken(!isTaken));
  tabs.addEventListener('change', () => send({ type: 'showTab', tab: tabs.value }));
  for (const id of ['accept', 'dismiss']) part(id, HTMLElement).addEventListener('click', () => answerDialog(id === 'accept'));
  dialog.addEventListener('keydown', event => {
    if (event.key !== 'Escape' && (event.key !== 'Enter' || event.target !== answer)) return;
    // The focus goes back to the page, which would otherwise get this key's line break.
    event.preventDefault();
    answerDialog(event.key === 'Enter');
  });
  watch().catch(() => {
    status.textContent = 'The session has ended';
    control.disabled = true;
  });
}

runViewer();
