// Keeps a mirror of what the last capture saw, so that the next look costs only what has changed since. The engine and
// the mirror number the nodes alike, in the order of the capture. In any doubt, the engine takes a whole capture.

/**
 * A node as the engine has it.
 * @typedef {object} Twin
 * @property {Node} node
 * @property {number} serial
 * @property {string} tag '' for a text or the document.
 * @property {Twin | null} parent
 * @property {Twin[]} children
 * @property {Box | null | undefined} box From the corner of the nearest box around it. A text's is undefined until it is needed.
 * @property {boolean | undefined} isDrawn Its children can have boxes. Read it with `isDrawn()`.
 * @property {boolean} isGap It is white space between blocks.
 * @property {boolean | undefined} reflows
 * @property {number} listedIn The stamp of the last update that read its parent.
 */

/**
 * @typedef {object} Mirror
 * @property {number} stamp The engine's name for the state that it holds.
 * @property {string} setting
 * @property {Twin} top
 * @property {Map<Node, Twin>} nodes
 * @property {number} serials How many have been given out.
 * @property {number} digest Of the nodes at the time of the capture.
 * @property {Twin[]} elements Those of the capture, in order.
 * @property {Set<Twin>} stateful The elements that can be in a state other than those of the pointer and the focus.
 * @property {Set<Twin>} popUps The elements that can enter the top layer.
 * @property {Set<Twin>} openable The elements that can match `:open`.
 * @property {Map<string, Element[]>} matches The elements in each state.
 * @property {Point} scroll
 * @property {Range} range
 * @property {RuleIndex} index
 * @property {Map<Document | ShadowRoot, RootState>} roots
 * @property {Map<Twin, unknown>} fields
 * @property {Map<Twin, string>} panes
 * @property {Set<Twin>} positioned
 * @property {Set<Twin>} floats
 * @property {Set<Twin>} growing What can change its size by itself, as a loading image does.
 * @property {Set<Twin>} moving What is animated by other means than CSS.
 * @property {ReturnType<typeof animationsNow>} animations
 */

/**
 * One update, as it is worked out.
 * @typedef {object} Update
 * @property {Mirror} mirror
 * @property {number} stamp
 * @property {string[]} styleNames
 * @property {boolean} hasCounters The document shows the value of a CSS counter.
 * @property {Dirt} dirt
 * @property {Set<Twin>} path The dirty nodes and their ancestors.
 * @property {number} budget How many more elements may be read before a whole capture is faster.
 * @property {boolean} hasMoved
 * @property {boolean} isInColumns
 * @property {number} lastShift How far down the last box that moved has gone.
 * @property {number} maxShift
 * @property {number[]} seams The heights at which what is below has moved against what is above.
 * @property {{top: number, bottom: number}[]} bands Where floats have come, gone or moved.
 * @property {{top: number, bottom: number}[]} reflowing
 * @property {Twin[][]} unlisted The former children of the elements that were read.
 * @property {Map<string, number>} styles
 * @property {object[]} elements
 * @property {object[]} texts
 * @property {[number, number[] | null][]} places
 * @property {Node[]} fresh The nodes that got a serial, in that order.
 */

/** Past this, recording costs more than a whole capture would. */
const MAX_RECORDS = 20_000;

/** Closed ones too. @type {WeakMap<Element, ShadowRoot>} */
const shadowRoots = new WeakMap();
/** The elements that the page has given a listener for clicks. @type {WeakSet<Element>} */
const listening = new WeakSet();

/** What has happened since the mirror was last up to date. */
const unseen = {
  isRecording: false,
  /** @type {MutationRecord[]} */
  records: [],
  /** @type {Set<Node>} */
  restyled: new Set(),
  /** @type {Set<Node>} */
  edited: new Set(),
  sheetLoads: 0,
};

/** The mirror, or why there is none. @type {Mirror | string} */
let mirrored = 'no capture has been taken';
/**
 * The capture that is being taken, with the document's state and animations before it.
 * @type {{stamp: number, state: string, animations: Animation[]} | null}
 */
let capturing = null;
/** @type {RuleIndex | null} */
let lastIndex = null;

const mirrorObserver = new MutationObserver(records => {
  for (const record of records) unseen.records.push(record);
  if (unseen.records.length > MAX_RECORDS) dropMirror('too much has changed');
});

/** @param {string} reason @returns {never} */
function doubt(reason) {
  throw new Error(reason);
}

/** @param {unknown} reason */
function dropMirror(reason) {
  mirrorObserver.disconnect();
  takeUnseen();
  unseen.isRecording = false;
  capturing = null;
  return (mirrored = reason instanceof Error ? reason.message : String(reason));
}

/** Returns the mutations, and clears all that is recorded. */
function takeUnseen() {
  unseen.restyled.clear();
  unseen.edited.clear();
  return unseen.records.splice(0).concat(mirrorObserver.takeRecords());
}

/** @param {Element} element */
function shadowOf(element) {
  return shadowRootOf.call(element) ?? shadowRoots.get(element) ?? null;
}

/** @param {Set<Node>} kind @param {Node} node */
function noteUnseen(kind, node) {
  // A node that is not in the document is read whole when it arrives.
  if (unseen.isRecording && native(node).isConnected && kind.add(node).size > MAX_RECORDS) dropMirror('too much has changed');
}

/** @param {Event} event */
function noteRootEvent({ type, target }) {
  if (!(target instanceof Element)) return;
  // A sheet that another imports arrives with no other sign.
  if (target instanceof HTMLStyleElement || (target instanceof HTMLLinkElement && target.sheet)) {
    if (target.sheet && importsSheets(target.sheet)) unseen.sheetLoads += 1;
  } else noteUnseen(type === 'slotchange' ? unseen.restyled : unseen.edited, target);
}

/** @param {Document | ShadowRoot} root */
function observeRoot(root) {
  mirrorObserver.observe(root, { subtree: true, childList: true, attributes: true, attributeOldValue: true, characterData: true });
  for (const type of ['slotchange', 'load', 'error']) native(root).addEventListener(type, noteRootEvent, true);
}

/** Text that stays the same until something restyles the whole document. @param {RuleIndex} index @param {number} queries How many media queries count. */
function settingOf(index, queries) {
  const { fonts, designMode, fullscreenElement } = native(document);
  const media = [...index.media.values()].slice(0, queries).map(query => +query.matches);
  const faces = [...fonts].map(face => face.status.length);
  return [queries, innerWidth, innerHeight, devicePixelRatio, designMode, !fullscreenElement, unseen.sheetLoads, media.join(''), faces.join('')].join(' ');
}

/** Text that stays the same while nothing happens that could fall between a capture and its mirror. */
function stateOfDocument() {
  const pending = unseen.records.length + mirrorObserver.takeRecords().length + unseen.restyled.size + unseen.edited.size;
  const fields = [...native(document).querySelectorAll('input, textarea, select')].map(field => fieldState(field, field.localName));
  return [pending, watch.events, watch.scrolledAt, scrollX, scrollY, innerWidth, innerHeight, native(document).fonts.status, ruleEdits(), ...fields].join(' ');
}

/** Call it just before a capture. @param {number} stamp @param {number} minElements A smaller document gets no mirror. */
function beginMirror(stamp, minElements) {
  dropMirror('the document is small');
  try {
    startWatching();
    if (native(document).readyState === 'loading') doubt('the document is loading');
    const roots = knownRoots();
    let elements = native(document).getElementsByTagName('*').length;
    for (let at = 1; at < roots.length && elements < minElements; at += 1) elements += native(roots[at]).querySelectorAll('*').length;
    if (elements < minElements) return;
    roots.forEach(observeRoot);
    unseen.isRecording = true;
    capturing = { stamp, state: stateOfDocument(), animations: allAnimations().filter(({ playState }) => playState === 'running') };
  } catch (error) {
    dropMirror(error);
  }
}

/** @param {Node} node @param {number} serial @param {Twin | null} parent @returns {Twin} */
function twinOf(node, serial, parent) {
  const tag = nodeKindOf.call(node) === Node.ELEMENT_NODE ? localNameOf.call(node) : '';
  return { node, serial, tag, parent, children: [], box: undefined, isDrawn: undefined, isGap: false, reflows: undefined, listedIn: 0 };
}

/** @param {Mirror} mirror @param {Node} node @param {Twin} parent */
function newTwin(mirror, node, parent) {
  const twin = twinOf(node, mirror.serials, parent);
  mirror.serials += 1;
  mirror.nodes.set(node, twin);
  return twin;
}

/** @param {Mirror} mirror @param {Twin} parent @param {ShadowRoot | null} root */
function mirrorChildren(mirror, parent, root) {
  for (const node of flatChildrenOf(parent, root)) {
    const twin = newTwin(mirror, node, parent);
    parent.children.push(twin);
    mirror.digest = (Math.imul(mirror.digest, 31) + parent.serial + (twin.tag ? 1 : 0)) >>> 0;
    if (!twin.tag) continue;
    mirror.elements.push(twin);
    watchByTag(mirror, twin);
    const inner = shadowOf(/** @type {Element} */ (node));
    if (inner) watchStyleRoot(mirror, inner);
    mirrorChildren(mirror, twin, inner);
  }
}

/** Call it just after a capture. It runs while the engine builds its tree. @param {number} stamp */
function finishMirror(stamp) {
  if (capturing?.stamp !== stamp) return;
  try {
    if (capturing.state !== stateOfDocument()) doubt('the document changed while it was captured');
    if (currentActivity().internals === null) doubt("the page's scripts ran before ours");
    const [edits, sheets] = [`${unseen.sheetLoads} ${ruleEdits()}`, sheetsOf(document)];
    const index = lastIndex?.edits === edits && sheets.every(sheet => lastIndex?.sheets.has(sheet)) ? lastIndex : newRuleIndex(edits);
    const top = { ...twinOf(document, 0, null), box: null, isDrawn: true, reflows: true };
    /** @type {Mirror} */
    const mirror = {
      ...{ stamp, setting: '', top, nodes: new Map([[document, top]]), serials: 1, digest: 0, elements: [] },
      ...{ scroll: { x: scrollX, y: scrollY }, range: new Range(), index, roots: new Map(), animations: new Map(), stateful: new Set(), popUps: new Set(), openable: new Set(), matches: new Map() },
      ...{ fields: new Map(), panes: new Map(), positioned: new Set(), floats: new Set(), growing: new Set(), moving: new Set() },
    };
    watchStyleRoot(mirror, document);
    lastIndex = index;
    mirrorChildren(mirror, top, null);
    mirror.animations = animationsNow(mirror);
    // The capture may have the middle of an animation that has ended since.
    for (const { effect } of capturing.animations) if (effect instanceof KeyframeEffect && effect.target) noteUnseen(unseen.restyled, effect.target);
    mirror.setting = settingOf(index, index.media.size);
    startPolling(mirror, true);
    mirrored = mirror;
  } catch (error) {
    dropMirror(error);
  }
}

/**
 * @typedef {object} UpdateRequest
 * @property {number} since The stamp of the state that the engine holds.
 * @property {number} stamp The stamp of the state after this update.
 * @property {number} digest
 * @property {boolean} hasCounters
 * @property {string[]} styleNames
 * @property {string | null} boxes Those of the capture, with the first update after it.
 */

/** @param {Mirror} mirror @param {UpdateRequest} request */
function changesOf(mirror, { stamp, hasCounters, styleNames, boxes }) {
  const { index } = mirror;
  if (`${unseen.sheetLoads} ${ruleEdits()}` !== index.edits) doubt('a style rule has been edited');
  if (settingOf(index, parseInt(mirror.setting, 10)) !== mirror.setting) doubt('the window, a font or a media query has changed');
  startWatching();
  if (boxes !== null) adoptBoxes(mirror, boxes);
  const dirt = findDirt(mirror, hasCounters);
  const scroll = { x: scrollX, y: scrollY };
  const hasScrolled = scroll.x !== mirror.scroll.x || scroll.y !== mirror.scroll.y;
  Object.assign(mirror, { scroll, stamp });
  /** @type {Update} */
  const update = {
    ...{ mirror, stamp, styleNames, hasCounters, dirt, path: new Set(), budget: Math.max(300, mirror.elements.length / 3), hasMoved: false },
    ...{ isInColumns: false, lastShift: 0, maxShift: 0, seams: [], bands: [], reflowing: [], unlisted: [], styles: new Map(), elements: [], texts: [], places: [], fresh: [] },
  };
  const firstFresh = mirror.serials;
  checkLayout(update, hasScrolled);
  mirror.setting = settingOf(index, index.media.size);
  startPolling(mirror, update.fresh.some(node => node instanceof Element));

  const onTop = [':modal', ':popover-open'].flatMap(state => mirror.matches.get(state) ?? []);
  const inputs = [...mirror.fields.keys()].filter(twin => twin.tag === 'input').map(twin => /** @type {HTMLInputElement} */ (twin.node));
  const { URL: url, baseURI, title, scrollingElement, documentElement } = native(document);
  const pane = scrollingElement ?? documentElement;
  const { elements, texts, places, fresh } = update;
  const changes = {
    ...{ url, baseUrl: baseURI, title: title.toWellFormed(), scroll: [scroll.x, scroll.y], contentSize: [pane?.scrollWidth ?? 0, pane?.scrollHeight ?? 0] },
    ...{ styles: [...update.styles.keys()].map(values => JSON.parse(values)), elements, texts, places, firstFresh },
    topLayer: onTop.flatMap(element => mirror.nodes.get(element)?.serial ?? []),
  };
  // The protocol describes each value by itself, which is slow for many. Only the new nodes need that, for their ids.
  const info = documentFacts(inputs.filter(input => input.indeterminate && input.getRootNode() === document));
  return { changes: JSON.stringify(changes), fresh, withInternals: drawnWithInternals(mirror), info };
}

/** Only the browser's accessibility tree knows the role and the states that these give themselves. @param {Mirror} mirror */
function drawnWithInternals(mirror) {
  const tags = new Set(currentActivity().internals ?? doubt("the page's scripts ran before ours"));
  if (tags.size === 0) return [];
  const elements = [...mirror.stateful].filter(twin => tags.has(twin.tag)).map(twin => twin.node);
  return elements.filter(element => Element.prototype.checkVisibility.call(element));
}

/** What has changed since the capture or the last update, or why that cannot be told. @param {UpdateRequest} request */
function updateMirror(request) {
  try {
    if (typeof mirrored === 'string') doubt(mirrored);
    if (mirrored.stamp !== request.since || mirrored.top.node !== document) doubt('the mirror is of another capture');
    if (mirrored.digest !== request.digest) doubt('the capture has nodes that a script cannot reach');
    return { update: changesOf(mirrored, request) };
  } catch (error) {
    return { doubt: { reason: dropMirror(error), sheets: takeWantedSheets() } };
  }
}

/** @param {UpdateRequest} request */
async function updateMirrorOnceSettled(request) {
  await pipeline.settled.given;
  return updateMirror(request);
}

/** @param {string} channel */
function installMirror(channel) {
  /** @param {string} name @param {(event: MouseEvent & CustomEvent) => void} listener */
  const hear = (name, listener) => performance.addEventListener(`${channel}:${name}`, /** @type {EventListener} */ (listener));
  hear('edits', ({ detail }) => (toldEdits = /** @type {unknown} */ (detail) === null ? null : String(detail)));
  watch.ruleEdits = askForRuleEdits;
  hear('root', ({ relatedTarget: root }) => {
    if (!(root instanceof ShadowRoot)) return;
    shadowRoots.set(root.host, root);
    rememberRoot(root);
    noteUnseen(unseen.restyled, root.host);
    watch.events += 1;
  });
  hear('ends', ({ relatedTarget: element }) => element instanceof Element && watch.endListeners.add(element));
  hear('listens', ({ relatedTarget: element, shiftKey: listens }) => {
    if (!(element instanceof Element)) return;
    if (listens) listening.add(element);
    else listening.delete(element);
    noteUnseen(unseen.edited, element);
  });
  return { beginMirror, finishMirror, updateMirror, updateMirrorOnceSettled, provideSheet };
}
