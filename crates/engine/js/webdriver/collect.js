// Captures a document in the columns of Chromium's `DOMSnapshot`, so that one reader serves both drivers.

/** @param {object} owner @param {string} name @returns {(node: Node) => any} */
function readerOf(owner, name) {
  const read = /** @type {Function} */ (Object.getOwnPropertyDescriptor(owner, name)?.get);
  return node => read.call(node);
}

// These use the prototype's getters, because a form's named fields shadow its properties.
const [childNodesOf, nodeNameOf, nodeTypeOf] = ['childNodes', 'nodeName', 'nodeType'].map(name => readerOf(Node.prototype, name));
const attributesOf = readerOf(Element.prototype, 'attributes');
const { checkVisibility, matches } = Element.prototype;
const ANSWERS_CLICKS = ':any-link, input:enabled, select:enabled, textarea:enabled, [onclick], [onmousedown], [onmouseup]';
const REPORTED_STATES = { checked: 'ariaChecked', pressed: 'ariaPressed', expanded: 'ariaExpanded', selected: 'ariaSelected',
  disabled: 'ariaDisabled', required: 'ariaRequired', readonly: 'ariaReadOnly', invalid: 'ariaInvalid',
  multiselectable: 'ariaMultiSelectable', level: 'ariaLevel' };

/** @param {Element} element */
function anyRootOf(element) {
  return pageNotes().roots.get(element) ?? (element.shadowRoot instanceof ShadowRoot ? element.shadowRoot : null);
}

/** @param {Element} element */
function answersClicks(element) {
  if (pageNotes().listening.has(element) || matches.call(element, ANSWERS_CLICKS)) return true;
  if (element instanceof HTMLLabelElement && element.control) return true;
  const { onclick, onmousedown, onmouseup, isContentEditable } = /** @type {HTMLElement} */ (element);
  return Boolean(onclick ?? onmousedown ?? onmouseup) || isContentEditable === true;
}

/** Whether a pseudo-element without text draws a background. @param {CSSStyleDeclaration} style */
function isPaintedBox({ content, display, backgroundImage, backgroundColor }) {
  return content !== 'none' && content !== 'normal' && display !== 'none' && (backgroundImage !== 'none' || backgroundColor !== 'rgba(0, 0, 0, 0)');
}

/** What the browser's accessibility tree would add to the DOM, in its form; or null. @param {Element} element */
function reportOn(element) {
  const said = (/** @type {unknown} */ value) => (value === null || value === undefined ? undefined : { type: 'string', value: portable(`${value}`) });
  const node = { nodeId: '', ignored: false, backendDOMNodeId: numberOf(element) };
  if (element instanceof HTMLDialogElement) return { ...node, properties: [{ name: 'modal', value: said(element.matches(':modal')) }] };
  const internals = pageNotes().internals.get(element);
  if (!internals?.role) return null;
  const read = (/** @type {string} */ name) => Reflect.get(element, name) ?? Reflect.get(internals, name);
  const properties = Object.entries(REPORTED_STATES).map(([name, property]) => ({
    name,
    value: said(name === 'disabled' && element.matches(':disabled') ? true : read(property)),
  }));
  return {
    ...node,
    role: said(element.getAttribute('role') ?? internals.role),
    name: said(element.hasAttribute('aria-labelledby') ? null : read('ariaLabel')),
    value: said(read('ariaValueText') ?? read('ariaValueNow')),
    properties: properties.filter(property => property.value),
  };
}

/**
 * What a node's children inherit.
 * @typedef {object} Scope
 * @property {number} index
 * @property {CSSStyleDeclaration | null} style Null where nothing is drawn.
 * @property {number[]} styles
 * @property {Layer} layer
 * @property {{next: number, step: number}} counter Of the nearest list.
 */

/** @param {string[]} styleNames */
function collect(styleNames) {
  // The fingerprint is taken first, so that a change during the capture makes it look outdated rather than current.
  const info = portable(documentInfo());
  /** @type {Map<string, number>} */
  const strings = new Map();
  const intern = (/** @type {string} */ text) => strings.get(text) ?? strings.set(text, strings.size).size - 1;
  /** @returns {number[]} */
  const column = () => [];
  const sparse = () => ({ index: column(), value: column() });
  const nodes = {
    ...{ parentIndex: column(), nodeType: column(), nodeName: column(), nodeValue: column(), backendNodeId: column() },
    ...{ shadowRootType: sparse(), inputValue: sparse(), pseudoType: sparse(), inputChecked: sparse(), isClickable: sparse() },
    attributes: /** @type {number[][]} */ ([]),
  };
  const layout = {
    ...{ nodeIndex: column(), text: column(), stackingContexts: sparse() },
    ...{ styles: /** @type {number[][]} */ ([]), bounds: /** @type {number[][]} */ ([]) },
  };
  /** @type {Layer[]} */
  const layers = [];
  /** @type {object[]} */
  const accessibility = [];
  /** @type {unknown[]} */
  const frames = [];
  const { scrollX, scrollY } = window;
  const range = new Range();
  const page = rootLayer();

  /** @param {number} parent @param {number} type @param {number} number */
  function addNode(parent, type, number, name = '', value = '', attributes = column()) {
    nodes.nodeType.push(type);
    nodes.nodeName.push(intern(name));
    nodes.nodeValue.push(intern(value));
    nodes.backendNodeId.push(number);
    nodes.attributes.push(attributes);
    return nodes.parentIndex.push(parent) - 1;
  }

  /** @param {ReturnType<typeof sparse>} to @param {number} index */
  function mark(to, index, text = '') {
    to.index.push(index);
    to.value.push(intern(text));
  }

  /** @param {number} index @param {Box} box @param {{styles: number[], layer: Layer}} look @param {string} [text] */
  function addBox(index, box, { styles, layer }, text) {
    layout.bounds.push([box.x + scrollX, box.y + scrollY, box.width, box.height].map(length => Math.round(length * 64) / 64));
    layout.styles.push(styles);
    layout.text.push(text === undefined ? -1 : intern(text));
    layers.push(layer);
    return layout.nodeIndex.push(index) - 1;
  }

  const stylesOf = (/** @type {CSSStyleDeclaration} */ style) => styleNames.map(name => intern(style.getPropertyValue(name)));

  /** @param {Text} node @param {Scope} scope @param {boolean} isDrawn */
  function addText(node, scope, isDrawn) {
    const index = addNode(scope.index, Node.TEXT_NODE, numberOf(node), '#text', node.data);
    if (!scope.style || !isDrawn) return index;
    range.selectNodeContents(node);
    const box = range.getBoundingClientRect();
    if (box.height > 0 || range.getClientRects().length > 0) addBox(index, box, scope, drawnText(node.data, scope.style));
    return index;
  }

  /** @param {Element} element @param {Scope} scope @param {Box} box */
  function addGenerated(element, scope, box) {
    /** @param {string} kind @param {string} text @param {number[]} styles @param {number} offset */
    const add = (kind, text, styles, offset, area = box) => {
      // The ids of pseudo-elements are negative, so that they never collide with the id of a real node.
      const index = addNode(scope.index, Node.ELEMENT_NODE, -3 * numberOf(element) - offset, `::${kind}`);
      mark(nodes.pseudoType, index, kind);
      addBox(index, area, { styles, layer: scope.layer }, text || undefined);
    };
    if (element instanceof HTMLLIElement && scope.style?.display === 'list-item') {
      if (element.hasAttribute('value')) scope.counter.next = element.value;
      add('marker', markerText(scope.counter.next, scope.style.listStyleType), scope.styles, 0);
      scope.counter.next += scope.counter.step;
    }
    if (matches.call(element, 'input, img, br, select, textarea, iframe, svg, svg *')) return;
    for (const [offset, kind] of ['before', 'after'].entries()) {
      const style = getComputedStyle(element, `::${kind}`);
      const text = generatedText(element, style.content);
      if (text && style.display !== 'none') add(kind, drawnText(text, style), stylesOf(style), offset + 1);
      else if (isPaintedBox(style)) add(kind, '', stylesOf(style), offset + 1, generatedArea(style, box));
    }
  }

  /** @param {Element} element @param {Scope} outer @param {boolean} isDrawn @returns {Scope} */
  function addElement(element, outer, isDrawn) {
    const attributes = column();
    for (const { name, value } of attributesOf(element)) attributes.push(intern(name), intern(value));
    const index = addNode(outer.index, Node.ELEMENT_NODE, numberOf(element), nodeNameOf(element), '', attributes);
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) mark(nodes.inputValue, index, element.value);
    const isChosen = element instanceof HTMLInputElement ? element.checked : element instanceof HTMLOptionElement && element.selected;
    if (isChosen) mark(nodes.inputChecked, index);
    if (answersClicks(element)) mark(nodes.isClickable, index);

    const style = outer.style && isDrawn ? getComputedStyle(element) : null;
    const hasBox = style !== null && checkVisibility.call(element);
    if (!style || (!hasBox && style.display !== 'contents')) return { ...outer, index, style: null };
    const scope = { index, style, styles: stylesOf(style), layer: outer.layer, counter: counterOf(element) ?? outer.counter };
    if (!hasBox) return scope;
    scope.layer = layerOf(element, style, outer.layer, page);
    const box = pageNotes().measure.call(element);
    const entry = addBox(index, box, scope);
    if (scope.layer !== outer.layer && scope.layer.context === scope.layer) layout.stackingContexts.index.push(entry);
    addGenerated(element, scope, box);
    const report = reportOn(element);
    if (report) accessibility.push(report);
    if (matches.call(element, 'iframe, frame')) frames.push(portable(element));
    return scope;
  }

  const top = addNode(-1, Node.DOCUMENT_NODE, numberOf(document), '#document');
  addBox(top, { x: -scrollX, y: -scrollY, width: innerWidth, height: innerHeight }, { styles: [], layer: page });
  const root = document.documentElement;
  /** @type {Scope} */
  const whole = { index: top, style: root && getComputedStyle(root), styles: [], layer: page, counter: { next: 1, step: 1 } };
  /** @type {{node: Node, scope: Scope, inShadow: boolean, isDrawn: boolean}[]} */
  const waiting = root ? [{ node: root, scope: whole, inShadow: false, isDrawn: true }] : [];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { node, scope, inShadow, isDrawn } = next;
    const type = nodeTypeOf(node);
    if (type === Node.TEXT_NODE || type === Node.CDATA_SECTION_NODE) {
      const index = addText(/** @type {Text} */ (node), scope, isDrawn);
      if (inShadow) mark(nodes.shadowRootType, index, 'open');
    }
    if (type !== Node.ELEMENT_NODE) continue;
    const element = /** @type {Element} */ (node);
    const inner = addElement(element, scope, isDrawn);
    if (inShadow) mark(nodes.shadowRootType, inner.index, 'open');
    if (matches.call(element, 'script, style')) continue;
    const shadow = anyRootOf(element);
    if (shadow) rememberRoot(shadow);
    const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    const children = slotted.length > 0 ? slotted : childNodesOf(shadow ?? element);
    // The contents of a closed `details` or `select` are not drawn, but the browser still returns boxes for them when
    // asked.
    const isFolded = matches.call(element, 'details:not([open])') || (element instanceof HTMLSelectElement && !element.multiple && element.size <= 1);
    const summary = isFolded ? element.querySelector(':scope > summary') : null;
    for (let at = children.length - 1; at >= 0; at -= 1) {
      const child = children[at];
      waiting.push({ node: child, scope: inner, inShadow: shadow !== null || (inShadow && slotted.length === 0), isDrawn: !isFolded || child === summary });
    }
  }

  orderLayers(page);
  const pane = documentPane();
  const captured = {
    ...{ documentURL: intern(location.href), baseURL: intern(document.baseURI), title: intern(`${document.title}`), frameId: intern('') },
    ...{ scrollOffsetX: scrollX, scrollOffsetY: scrollY, contentWidth: pane?.scrollWidth, contentHeight: pane?.scrollHeight },
    nodes,
    layout: { ...layout, paintOrders: layers.map(layer => layer.order) },
  };
  const dom = { documents: [captured], strings: Array.from(strings.keys(), text => text.toWellFormed()) };
  return { dom, accessibility, frames, info };
}
