// Reads a node as a capture would, for the engine to splice into the tree that it has kept.

const RESPONDS_TO_CLICKS = ':any-link, input:enabled, select:enabled, details > summary, [onclick], [onmousedown], [onmouseup]';
const HAS_NO_PSEUDO_ELEMENTS = 'input:not([type=checkbox], [type=radio]), img, br, select, textarea, iframe, video, canvas, svg, svg *';

/** @param {Element} element @returns {boolean} */
function respondsToClicks(element) {
  if (element instanceof HTMLLabelElement && element.control && respondsToClicks(element.control)) return true;
  const isEditable = element instanceof HTMLElement && native(element).isContentEditable;
  return isEditable || listening.has(element) || native(element).matches(RESPONDS_TO_CLICKS);
}

/** A getter of a prototype, since a form's fields shadow its members. It is faster than `native()`. @param {object} owner @param {string} name */
function getterOf(owner, name) {
  return /** @type {(this: Node) => any} */ (Object.getOwnPropertyDescriptor(owner, name)?.get);
}

const [firstChildOf, nextSiblingOf, nodeKindOf] = ['firstChild', 'nextSibling', 'nodeType'].map(name => getterOf(Node.prototype, name));
const [localNameOf, shadowRootOf] = ['localName', 'shadowRoot'].map(name => getterOf(Element.prototype, name));

/** The children that a capture lists for a node. @param {Twin} twin @param {ShadowRoot | null} root Its own. @returns {Node[]} */
function flatChildrenOf({ node, tag }, root) {
  if (tag === 'iframe' || tag === 'textarea' || tag === 'use') return [];
  const children = tag === 'slot' && node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  if (children.length > 0) return children;
  for (let child = firstChildOf.call(root ?? node); child; child = nextSiblingOf.call(child)) {
    if (nodeKindOf.call(child) <= Node.CDATA_SECTION_NODE) children.push(child);
  }
  return children;
}

/** The index of these styles in the update. @param {Update} update @param {CSSStyleDeclaration} style */
function stylesIndex(update, style) {
  const values = JSON.stringify(update.styleNames.map(name => style.getPropertyValue(name)));
  return update.styles.get(values) ?? update.styles.set(values, update.styles.size).size - 1;
}

/** @param {Element} element */
function hasGeneratedText(element) {
  return ['::before', '::after'].some(kind => !/^(none|normal|" *")$/.test(getComputedStyle(element, kind).content));
}

/** Whether all that is in an element's flow lies within its box. @param {Element} element @param {Box} box */
function holdsItsContent(element, box) {
  const { scrollWidth, scrollHeight, clientWidth, clientHeight } = native(element);
  return !(element instanceof HTMLDetailsElement) && box.width > 1 && box.height > 2 && scrollWidth <= clientWidth + 2 && scrollHeight <= clientHeight + 2;
}

/** Gives up if the style of something that has been restyled may give a counter another value. @param {Update} update @param {CSSStyleDeclaration} style */
function checkCounters({ hasCounters }, style) {
  if (!hasCounters) return;
  const { counterReset, counterSet, counterIncrement } = style;
  if (!/^(none|list-item( 0)?) none none$/.test(`${counterReset} ${counterSet} ${counterIncrement}`)) doubt('a counter may have changed');
}

/** Whether a list item has a plain number. It gives up on other text in a marker, which a script cannot read. @param {Element} element @param {CSSStyleDeclaration} style */
function isNumbered(element, style) {
  if (!style.display.includes('list-item')) return false;
  const { content } = getComputedStyle(element, '::marker');
  const marker = content === 'normal' ? style.listStyleType : content;
  // A snapshot leaves out a marker that has no letter or digit.
  if (/^(none|disc|circle|square|disclosure-.*|"[^\p{Alphabetic}\p{N}]*")$/u.test(marker)) return false;
  return marker === 'decimal' || doubt("a list item's marker may have changed");
}

/** @param {Update} update @param {Element} element @param {'::before' | '::after'} kind @param {Box} host @param {boolean} isRestyled */
function readGenerated(update, element, kind, host, isRestyled) {
  const style = getComputedStyle(element, kind);
  const { content } = style;
  if (content === 'none' || content === 'normal' || style.display === 'none') return null;
  const isFlat = /^matrix\(0, |^matrix\([^,]+, 0, 0, 0, /.test(style.transform) || /^0\b(?!\.)/.test(style.scale);
  const area = isFlat ? { ...host, width: 0, height: 0 } : generatedArea(style, host);
  const isLegible = parseFloat(style.fontSize) > 2 && (style.overflow === 'visible' || !(Math.min(parseFloat(style.width), parseFloat(style.height)) <= 1));
  const isCounted = /counters?\(|-quote/.test(content.replace(/"(?:[^"\\]|\\.)*"/g, ''));
  // An attribute can go into the text beside a count.
  if (isCounted && (isRestyled || update.dirt.edited.has(element))) doubt('a counter or a quotation mark may have changed');
  if (isRestyled) checkCounters(update, style);
  return {
    text: isCounted ? null : drawnText(generatedText(element, content), style).toWellFormed(),
    look: { bounds: [area.x, area.y, area.width, area.height], styles: stylesIndex(update, style), stacks: stacksBy(element, style) },
    isLegible: isLegible && !isFlat,
    isWithinElement: holdsItsContent(element, host),
  };
}

/** Whether it starts a stacking context. @param {Element | null} parent @param {CSSStyleDeclaration} style */
function stacksBy(parent, style) {
  const { position, zIndex } = style;
  const hasHeight = zIndex !== 'auto' && (position !== 'static' || (parent !== null && /flex|grid/.test(getComputedStyle(parent).display)));
  return hasHeight || position === 'fixed' || position === 'sticky' || stacksByEffect(style);
}

/** Gives up on the elements that a script cannot read as the browser does. @param {Element} element */
function checkReadable(element) {
  if (element instanceof HTMLMetaElement && /viewport|color-scheme/i.test(element.name)) doubt('a setting of the whole document has changed');
  if (element instanceof SVGUseElement) {
    const source = native(rootOf(element)).getElementById(element.href.baseVal.slice(1));
    if (source?.textContent.trim()) doubt('a drawing repeats some text');
  }
}

/** @param {Update} update @param {Twin} twin @param {Element} element @param {Point} origin @param {boolean} isDeep */
function readElement(update, twin, element, origin, isDeep) {
  const { mirror } = update;
  if ((update.budget -= 1) < 0) doubt('too much has changed');
  checkReadable(element);
  const style = mayBeDrawn(twin) ? getComputedStyle(element) : null;
  const box = style && boxOfNode(element, mirror);
  const wasFloat = mirror.floats.has(twin);
  unwatch(mirror, twin);
  watchByTag(mirror, twin);
  if (box && style) watchByStyle(mirror, twin, flagsOf(style));
  noteDots(element);
  if (wasFloat && twin.box && !mirror.floats.has(twin)) update.bands.push({ top: origin.y + twin.box.y, bottom: origin.y + twin.box.y + twin.box.height });
  keepBox(update, twin, box, origin);
  Object.assign(twin, { isDrawn: box !== null || style?.display === 'contents', reflows: undefined });
  const root = shadowOf(element);
  if (root && (isDeep || !mirror.roots.has(root))) watchStyleRoot(mirror, root);

  const old = twin.children;
  twin.children = flatChildrenOf(twin, root).map(node => {
    const known = mirror.nodes.get(node);
    const child = known ?? newTwin(mirror, node, twin);
    if (!known) update.fresh.push(node);
    if (!known || isDeep || child.parent !== twin) update.dirt.restyled.add(node);
    // The neighbours of white space may be others now.
    return Object.assign(child, { parent: twin, listedIn: update.stamp }, child.isGap && { isGap: false, box: undefined });
  });
  update.unlisted.push(old);

  const host = box ?? { ...origin, width: 0, height: 0 };
  const hasGenerated = twin.isDrawn && !native(element).matches(HAS_NO_PSEUDO_ELEMENTS);
  if (isDeep && style) checkCounters(update, style);
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  update.elements.push({
    serial: twin.serial,
    tag: native(element).nodeName,
    attributes: [...native(element).attributes].map(({ name, value }) => [name.toWellFormed(), value.toWellFormed()]),
    value: isField ? element.value.toWellFormed() : null,
    chosen: element instanceof HTMLInputElement ? element.checked : element instanceof HTMLOptionElement && element.selected,
    listens: respondsToClicks(element),
    inShadow: native(element).getRootNode() instanceof ShadowRoot,
    look: box && style && { bounds: [box.x, box.y, box.width, box.height], styles: stylesIndex(update, style), stacks: stacksBy(parentOf(element), style) || native(element).matches(':root, :modal, :popover-open') },
    isNumbered: box !== null && style !== null && isNumbered(element, style),
    before: hasGenerated ? readGenerated(update, element, '::before', host, isDeep) : null,
    after: hasGenerated ? readGenerated(update, element, '::after', host, isDeep) : null,
    children: twin.children.map(child => child.serial),
  });
  checkChildren(update, twin, box ?? origin);
}

/** @param {Update} update @param {Twin} twin @param {Text} node @param {Point} origin */
function readText(update, twin, node, origin) {
  const parent = mayBeDrawn(twin) && twin.parent?.node instanceof Element ? twin.parent.node : null;
  const box = parent && boxOfNode(node, update.mirror);
  const style = parent && box && getComputedStyle(parent);
  twin.isGap = false;
  keepBox(update, twin, box, origin);
  update.texts.push({
    serial: twin.serial,
    text: (style ? drawnText(node.data, style) : node.data).toWellFormed(),
    inShadow: node.getRootNode() instanceof ShadowRoot,
    look: box && style && { bounds: [box.x, box.y, box.width, box.height], styles: stylesIndex(update, style), stacks: false },
  });
}

/** @param {Update} update @param {Twin} twin @param {Point} origin @param {boolean} isDeep With all that is inside it. */
function readNode(update, twin, origin, isDeep) {
  const { node } = twin;
  update.dirt.restyled.delete(node);
  if (node instanceof Text) readText(update, twin, node, origin);
  else if (node instanceof Element) {
    // Counting is much faster than reading up to the limit.
    if (isDeep && update.path.has(twin) && native(node).getElementsByTagName('*').length > update.budget) doubt('too much has changed');
    readElement(update, twin, node, origin, isDeep);
  }
}

/** Forgets the nodes that no element lists any more. @param {Update} update */
function forgetDropped(update) {
  const { mirror, stamp } = update;
  for (let twins; (twins = update.unlisted.pop()); ) {
    for (const twin of twins.filter(it => it.listedIn !== stamp)) {
      if (mirror.floats.has(twin)) update.bands.push(bandOfRemovedFloat(twin));
      unwatch(mirror, twin);
      mirror.moving.delete(twin);
      mirror.nodes.delete(twin.node);
      update.unlisted.push(twin.children);
      update.hasMoved ||= twin.node instanceof Element;
    }
  }
}

/** A strip of the page that holds the place where a float was. @param {Twin} float */
function bandOfRemovedFloat(float) {
  let top = 0;
  for (let at = /** @type {Twin | null} */ (float); at; at = at.parent) top += at.box?.y ?? 0;
  return { top, bottom: top + (float.box?.height ?? 0) };
}
