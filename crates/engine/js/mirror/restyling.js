// Finds the nodes that may differ from their mirror: from the mutations, and from polling what changes without any.

/**
 * @typedef {object} Dirt
 * @property {Set<Node>} restyled To be read again with all that is inside them.
 * @property {Set<Node>} edited To be read again by themselves.
 * @property {Set<Node>} disturbed To be measured again with their children.
 */

/**
 * What is polled in a document or a shadow root.
 * @typedef {object} RootState
 * @property {CSSStyleSheet[]} sheets
 * @property {string} switches
 * @property {Map<string, CSSStyleRule[]>} relational Its selectors with `:has()`.
 * @property {Map<string, Element[]>} matches Of each of those selectors.
 */

/** Attributes that restyle an element only through a selector. */
const INERT_ATTRIBUTE = /^(class|id|role|title|tabindex|data-.*|aria-.*)$/;
const MAX_EFFECT_TESTS = 200_000;

/** @param {Mirror} mirror @param {Document | ShadowRoot} root */
function watchStyleRoot(mirror, root) {
  const sheets = sheetsOf(root);
  // All are tried before giving up, so that the engine is asked at once for all that cannot be read.
  const learnt = sheets.map(sheet => learnSheet(mirror.index, sheet));
  const relational = new Map(learnt.flatMap(selectors => selectors ?? doubt('a style sheet of another origin cannot be read')));
  mirror.roots.set(root, { sheets, switches: switchesOf(sheets), relational, matches: new Map() });
  observeRoot(root);
}

/** @param {Document | ShadowRoot} root @param {string} selector */
function matchesIn(root, selector) {
  const ofElements = selector.replace(/\\.|"(?:[^"\\]|\\.)*"|::[\w-]+(\([^)]*\))?/g, part => (part.startsWith('::') ? ':where(*)' : part));
  return [...native(root).querySelectorAll(ofElements)];
}

/** In a page without a doctype, a bare `:hover` or `:active` matches only links. @param {Element} element @param {string} state */
function isInState(element, state) {
  return Element.prototype.matches.call(element, state === ':hover' || state === ':active' ? `:is(${state})` : state);
}

/** The elements from the root down that match a state which ancestors share. @param {Mirror} mirror @param {string} state */
function chainOf(mirror, state) {
  const chain = [];
  for (let twin; (twin = (twin ?? mirror.top).children.find(child => child.tag && isInState(/** @type {Element} */ (child.node), state))); ) {
    chain.push(/** @type {Element} */ (twin.node));
  }
  return chain;
}

/** Finds the elements in a state, without going through all there are. @param {Mirror} mirror @returns {(state: string) => Element[]} */
function stateFinder(mirror) {
  /** @type {Element[] | undefined} */
  let engaged;
  const elementsOf = (/** @type {Set<Twin>} */ twins) => [...twins].map(twin => /** @type {Element} */ (twin.node));
  /** @type {Element[] | undefined} */
  let stateful;
  return state => {
    let candidates;
    if (/^:(hover|active|focus)/.test(state)) {
      // The pointer on a label is on its control too. An element that is new is not in the mirror yet, but is read whole.
      engaged ??= [':hover', ':active', ':focus-within'].flatMap(it => chainOf(mirror, it)).flatMap(it => (it instanceof HTMLLabelElement && it.control ? [it, it.control] : [it]));
      candidates = engaged;
    } else if (state.startsWith(':target')) candidates = matchesIn(document, state);
    else if (state === ':modal' || state === ':popover-open') candidates = elementsOf(mirror.popUps);
    else candidates = state === ':open' ? elementsOf(mirror.openable) : (stateful ??= elementsOf(mirror.stateful));
    return [...new Set(candidates.filter(element => isInState(element, state)))];
  };
}

/** Notes the matches that later ones are compared with. @param {Mirror} mirror @param {boolean} hasNewNodes */
function startPolling(mirror, hasNewNodes) {
  const due = [...mirror.index.states].filter(state => hasNewNodes || !mirror.matches.has(state));
  const inState = due.length > 0 ? stateFinder(mirror) : () => [];
  for (const state of due) mirror.matches.set(state, inState(state));
  for (const [root, { relational, matches }] of mirror.roots) {
    for (const selector of relational.keys()) if (!matches.has(selector)) matches.set(selector, matchesIn(root, selector));
  }
}

/** Stores the present matches, and returns those that came or went. @param {Map<string, Element[]>} matches @param {string} selector @param {Element[]} now */
function poll(matches, selector, now) {
  const before = matches.get(selector) ?? [];
  matches.set(selector, now);
  if (before.length === now.length && before.every((element, at) => element === now[at])) return [];
  return [...new Set(before).symmetricDifference(new Set(now))];
}

/** Whether it is a `select` that the browser styles as ordinary content, or an option of one. @param {Element} element */
function isInDrawnSelect(element) {
  const select = element instanceof HTMLOptionElement ? element.closest('select') : element;
  return select instanceof HTMLSelectElement && getComputedStyle(select).appearance === 'base-select';
}

/** What a field shows, or a label does, that is not in its attributes. @param {Element} element @param {string} tag */
function fieldState(element, tag) {
  if (tag === 'label') return respondsToClicks(element);
  const field = /** @type {HTMLInputElement & HTMLSelectElement} */ (/** @type {unknown} */ (element));
  if (tag !== 'select') return field.checked ? `checked ${field.value}` : ` ${field.value}`;
  return field.multiple ? [...field.selectedOptions].map(option => option.index).join() : field.selectedIndex;
}

/** @param {Mirror} mirror @returns {Map<Animation, {time: string, target: Element}>} */
function animationsNow(mirror) {
  const all = [...mirror.roots.keys()].flatMap(root => native(root).getAnimations());
  return new Map(
    all.flatMap(animation => {
      const { effect, currentTime, playState } = animation;
      if (!(effect instanceof KeyframeEffect) || !effect.target) return [];
      // A script can give an animation that stands still other keyframes.
      const frames = playState === 'running' ? '' : JSON.stringify([effect.getKeyframes(), effect.getTiming()]);
      return [[animation, { time: `${currentTime} ${frames}`, target: effect.target }]];
    }),
  );
}

/** The classes or the id in an attribute's value, as a selector has them. @param {string} attribute @param {string | null} value */
function namesIn(attribute, value) {
  const words = attribute === 'id' ? [value ?? ''] : (value ?? '').split(/[ \t\n\f\r]+/);
  return words.filter(Boolean).map(word => `${attribute === 'id' ? '#' : '.'}${CSS.escape(word)}`);
}

/** The attributes that differ, each with its old value, and the parents whose children do. @param {MutationRecord[]} records @param {Dirt} dirt */
function sortMutations(records, dirt) {
  /** @type {Map<Element, Map<string, string | null>>} */
  const attributes = new Map();
  /** @type {Set<Node>} */
  const parents = new Set();
  for (const { type, target, attributeName, oldValue, addedNodes } of records) {
    if (type === 'attributes' && target instanceof Element && attributeName) {
      const old = attributes.get(target) ?? new Map();
      attributes.set(target, old.has(attributeName) ? old : old.set(attributeName, oldValue));
    } else if (type === 'childList') {
      parents.add(target);
      for (const node of addedNodes) dirt.restyled.add(node);
    } else if (target.parentNode) {
      dirt.restyled.add(target);
      parents.add(target.parentNode);
    }
  }
  return { attributes, parents };
}

/** Which of a parent's children have other siblings than they had. @param {Node[]} before @param {Element[]} now @returns {[Feature, Element[]][]} */
function siblingChanges(before, now) {
  const shorter = Math.min(before.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === now[head]) head += 1;
  if (head === before.length && head === now.length) return [];
  while (head + tail < shorter && before.at(-1 - tail) === now.at(-1 - tail)) tail += 1;
  return [
    [SIBLINGS.earlier, now.slice(head)],
    [SIBLINGS.later, now.slice(0, now.length - tail)],
    [SIBLINGS.adjacent, now.slice(Math.max(0, head - 1), now.length - tail + 1)],
  ];
}

/** @param {Mirror} mirror @param {boolean} hasCounters The document shows the value of a CSS counter. @returns {Dirt} */
function findDirt(mirror, hasCounters) {
  /** @type {Dirt} */
  const dirt = { restyled: new Set(unseen.restyled), edited: new Set(unseen.edited), disturbed: new Set() };
  const { attributes, parents } = sortMutations(takeUnseen(), dirt);
  let tests = 0;
  /** A label may have gained or lost its control. */
  let mayRelabel = false;
  let hasChanged = attributes.size + parents.size + dirt.restyled.size > 0;

  /** @param {Element} element */
  function namesOf(element) {
    const values = ['class', 'id'].flatMap(name => [native(element).getAttribute(name), attributes.get(element)?.get(name) ?? null].flatMap(value => namesIn(name, value)));
    return new Set(values.map(name => name.toLowerCase()));
  }

  /** @param {Feature} feature @param {Element[]} siblings @param {(effect: Effect) => boolean} [applies] */
  function trigger(feature, siblings, applies) {
    const effects = siblings.length > 0 ? effectsOf(mirror.index, feature) : [];
    /** @type {Set<string>[]} */
    const names = [];
    for (const effect of effects) {
      if (effect.context && !native(siblings[0]).matches(`${effect.context}*`)) continue;
      if ((tests += siblings.length) > MAX_EFFECT_TESTS) doubt('too much has changed');
      siblings.forEach((carrier, at) => {
        if (effect.tag && effect.tag !== CSS.escape(native(carrier).localName.toLowerCase())) return;
        if (!effect.names.every(name => (names[at] ??= namesOf(carrier)).has(name)) || applies?.(effect) === false) return;
        const reached = reachedBy(effect, carrier);
        tests += reached.length;
        restyle(reached, mirror.index.selectors.get(effect.selector)?.rules ?? []);
      });
    }
  }

  /** @param {Element[]} elements @param {CSSStyleRule[]} rules */
  function restyle(elements, rules) {
    if (hasCounters && elements.length > 0 && changesCounters(rules)) doubt('a counter may have changed');
    for (const element of elements) dirt.restyled.add(element);
  }

  /** @param {Element} element @param {string} name @param {string | null} old */
  function noteAttribute(element, name, old) {
    const now = native(element).getAttribute(name);
    // An attribute in a namespace cannot be read by its local name.
    if (now === old && now !== null) return;
    dirt.edited.add(element);
    mayRelabel ||= /^(id|for|disabled|type)$/.test(name);
    if (name === 'class' || name === 'id') {
      for (const changed of new Set(namesIn(name, old)).symmetricDifference(new Set(namesIn(name, now)))) trigger(changed.toLowerCase(), [element]);
    }
    const twin = name === 'class' && old !== null ? Object.assign(native(document).createElement('div'), { className: old }) : null;
    trigger(`[${CSS.escape(name.toLowerCase())}`, [element], ({ token }) => !twin || twin.matches(token) !== native(element).matches(token));
    if (INERT_ATTRIBUTE.test(name)) return;
    dirt.restyled.add(element);
    if (name === 'style' ? hasCounters && `${old}${now}`.includes('counter-') : native(element).matches('ol, ol > li, dialog')) doubt('a count or a dialog may have changed');
    if (name !== 'style') trigger(DERIVED, [element]);
    if (name === 'disabled') for (const control of native(element).querySelectorAll(':enabled, :disabled')) trigger(DERIVED, [control]);
  }

  /** @param {Node} parent */
  function noteChildren(parent) {
    const isElement = (/** @type {Twin} */ child) => child.tag !== '';
    mayRelabel ||= !(parent instanceof Element) || native(parent).childElementCount > 0 || mirror.nodes.get(parent)?.children.some(isElement) !== false;
    if (parent instanceof ShadowRoot) dirt.restyled.add(parent.host);
    else if (!(parent instanceof Element)) doubt("the document's own children have changed");
    // The mirror has the children as they are drawn, which are others than these.
    else if (shadowOf(parent) || parent instanceof HTMLSlotElement) dirt.restyled.add(parent);
    else {
      dirt.edited.add(parent);
      const before = (mirror.nodes.get(parent)?.children ?? []).filter(isElement).map(child => child.node);
      const children = [...native(parent).children];
      const changes = siblingChanges(before, children);
      for (const [feature, siblings] of changes) trigger(feature, siblings);
      if (changes.length > 0 && before.length > 0) {
        restyle(countsSiblings(mirror.index) ? children : children.filter(child => native(child).matches('[style*="sibling-" i]')), []);
      }
    }
    if (parent instanceof Element) trigger(':empty', [parent]);
  }

  for (const [element, changed] of attributes) if (native(element).isConnected) changed.forEach((old, name) => noteAttribute(element, name, old));
  for (const parent of parents) if (native(parent).isConnected) noteChildren(parent);

  for (const [root, state] of mirror.roots) {
    if (!native(root).isConnected && mirror.roots.delete(root)) continue;
    const sheets = sheetsOf(root);
    const isSame = sheets.length === state.sheets.length && sheets.every((sheet, at) => sheet === state.sheets[at]);
    if (!isSame || switchesOf(sheets) !== state.switches) {
      // A shadow root's sheets reach only its host and what is inside it, which is read again with them.
      dirt.restyled.add(root instanceof ShadowRoot ? root.host : doubt('the style sheets have changed'));
    }
  }
  const inState = stateFinder(mirror);
  for (const state of mirror.index.states) {
    for (const element of poll(mirror.matches, state, inState(state))) {
      if (state === ':modal') doubt('a modal has opened or closed');
      if (state === ':open' && isInDrawnSelect(element)) doubt('a select has opened or closed');
      if (state === ':popover-open' || isInDrawnSelect(element)) dirt.restyled.add(element);
      hasChanged = true;
      if (native(element).isConnected) trigger(state.replace(/\(.*/, ''), [element]);
    }
  }
  // Its picker is a pane that a script cannot reach.
  if (mirror.matches.get(':open')?.some(isInDrawnSelect)) doubt('a select is open');
  for (const [root, state] of hasChanged ? mirror.roots : []) {
    for (const [selector, rules] of state.relational) {
      restyle(root instanceof ShadowRoot && /:host|::slotted/.test(selector) ? [root.host] : poll(state.matches, selector, matchesIn(root, selector)), rules);
    }
  }

  mirror.fields.forEach((state, { node, tag }) => {
    if ((tag !== 'label' || mayRelabel) && fieldState(/** @type {Element} */ (node), tag) !== state) dirt.restyled.add(node);
  });
  const animations = animationsNow(mirror);
  for (const [these, others] of [[animations, mirror.animations], [mirror.animations, animations]]) {
    for (const [animation, { time, target }] of these) if (others.get(animation)?.time !== time) dirt.restyled.add(target);
  }
  mirror.animations = animations;
  for (const { node } of mirror.moving) dirt.restyled.add(node);
  return dirt;
}
