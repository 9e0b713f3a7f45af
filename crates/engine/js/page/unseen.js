// Reports the changes that no observer in the isolated world can see: listeners for clicks and for the ends of
// animations, new shadow roots and edits of style rules. It runs in the page's own world.

/** @param {string} channel An event name that the page cannot guess. */
function reportUnseenChanges(channel) {
  // These built-ins are saved, because the page may replace any of them later.
  const { Element, MouseEvent, Set, WeakMap } = window;
  const { apply, listen, dispatch } = SAVED;
  const unlisten = EventTarget.prototype.removeEventListener;
  const MAX_EXPOSED_RULES = 300;

  /** @typedef {{type: string, listener: unknown, captures: boolean, end?: () => void}} ClickListener */
  /** @type {WeakMap<Element, ClickListener[]>} */
  const listeners = new WeakMap();
  /** The rules whose declarations the page holds, and so can edit without calling anything. @type {Set<CSSRule>} */
  const exposedRules = new Set();
  let edits = 0;

  /** This kind of event can carry a node from one world to the other. @param {string} name @param {EventTarget} node */
  function tellOf(name, node, flag = false) {
    apply(dispatch, SAVED.performance, [new MouseEvent(`${channel}:${name}`, { relatedTarget: node, shiftKey: flag })]);
  }

  /** Replaces an element's listener with `next`, or removes it. @param {Element} element @param {ClickListener} sought @param {ClickListener} [next] */
  function replace(element, sought, next) {
    const before = listeners.get(element) ?? [];
    const old = before.find(it => it.type === sought.type && it.listener === sought.listener && it.captures === sought.captures);
    if (!old && !next) return;
    if (old?.end) apply(unlisten, element, [old.type, old.end, old.captures]);
    const now = before.filter(it => it !== old);
    if (next) now.push(next);
    listeners.set(element, now);
    if ((before.length === 0) !== (now.length === 0)) tellOf('listens', element, now.length > 0);
  }

  /** @param {unknown} target @param {any[]} args @returns {ClickListener | null} */
  function clickListener(target, [type, listener, options]) {
    if ((type !== 'click' && type !== 'mousedown' && type !== 'mouseup') || !listener || !(target instanceof Element)) return null;
    return { type, listener, captures: Boolean(typeof options === 'object' ? options?.capture : options) };
  }

  after(EventTarget.prototype, 'addEventListener', (target, args) => {
    if ((args[0] === 'transitionend' || args[0] === 'animationend') && target instanceof Element) tellOf('ends', target);
    const added = clickListener(target, args);
    if (!added || args[2]?.signal?.aborted) return;
    const end = () => replace(target, added);
    replace(target, added, added);
    if (args[2]?.once) apply(listen, target, [added.type, (added.end = end), added.captures]);
    if (args[2]?.signal) apply(listen, args[2].signal, ['abort', end, { once: true }]);
  });
  after(EventTarget.prototype, 'removeEventListener', (target, args) => {
    const removed = clickListener(target, args);
    if (removed) replace(target, removed);
  });
  for (const { prototype } of [HTMLElement, SVGElement]) {
    for (const type of ['onclick', 'onmousedown', 'onmouseup']) {
      const handler = { type, listener: null, captures: false };
      afterAccess(prototype, type, 'set', (element, [value]) => replace(element, handler, typeof value === 'function' ? handler : undefined));
    }
    for (const type of ['ontransitionend', 'onanimationend']) afterAccess(prototype, type, 'set', element => tellOf('ends', element));
  }

  after(Element.prototype, 'attachShadow', (_host, _args, root) => tellOf('root', root));

  const noteEdit = () => (edits += 1);
  for (const name of ['insertRule', 'deleteRule', 'addRule', 'removeRule', 'replaceSync']) after(CSSStyleSheet.prototype, name, noteEdit);
  after(CSSStyleSheet.prototype, 'replace', (_sheet, _args, done) => (noteEdit(), done.then(noteEdit, () => {})));
  after(CSS, 'registerProperty', noteEdit);
  for (const kind of ['CSSStyleRule', 'CSSGroupingRule', 'CSSNestedDeclarations', 'CSSMediaRule', 'CSSImportRule', 'CSSKeyframeRule', 'CSSKeyframesRule']) {
    const prototype = Reflect.get(window, kind)?.prototype ?? {};
    for (const name of ['insertRule', 'appendRule', 'deleteRule']) if (Object.hasOwn(prototype, name)) after(prototype, name, noteEdit);
    afterAccess(prototype, 'selectorText', 'set', noteEdit);
    for (const name of ['style', 'styleMap', 'media']) {
      afterAccess(prototype, name, 'set', noteEdit);
      afterAccess(prototype, name, 'get', rule => exposedRules.size <= MAX_EXPOSED_RULES && exposedRules.add(rule));
    }
  }

  hearIsolated(`${channel}:askEdits`, () => {
    let texts = '';
    exposedRules.forEach(rule => (texts += rule.cssText));
    tellIsolated(`${channel}:edits`, exposedRules.size > MAX_EXPOSED_RULES ? null : `${edits} ${texts}`);
  });
}
