// The selectors of a document's style sheets, and whether the sheets are still the same.

/**
 * @typedef {object} SheetRules
 * @property {Map<string, CSSStyleRule[]>} selectors Nesting is written out.
 * @property {string[]} media
 * @property {CSSRuleList[]} lists Its own rules, and those of the sheets that it imports.
 * @property {boolean} isWhole Every sheet that it imports could be read too.
 */

/**
 * The rules of all the sheets in a document and its shadow roots. Which root a rule is for is left aside.
 * @typedef {object} RuleIndex
 * @property {string} edits What the page's world said of edits to rules when the index was begun.
 * @property {WeakMap<CSSStyleSheet, SheetRules>} sheets
 * @property {Map<string, {lowered: string, rules: CSSStyleRule[]}>} selectors Those without `:has()`.
 * @property {Map<Feature, Effect[]>} effects Filled as features change.
 * @property {Set<string>} states The pseudo-classes that have to be polled.
 * @property {Map<string, MediaQueryList>} media
 * @property {CSSRuleList[]} unsearched The rules that `countsSiblings` has not been through.
 * @property {boolean} countsSiblings
 */

/**
 * Copies of the sheets that a script may not read, by address. The engine has their text from the network. Null until
 * it has been asked, and undefined until it has answered.
 * @type {Map<string, {sheet: CSSStyleSheet, imports: string[]} | null | undefined>}
 */
const foreignSheets = new Map();
/** @type {string | null} */
let toldEdits = null;

/** @returns {string | null} */
function askForRuleEdits() {
  toldEdits = null;
  tellTracker('askEdits');
  return toldEdits;
}

/** Text that stays the same until a script edits a rule. */
function ruleEdits() {
  return askForRuleEdits() ?? doubt('edits of style rules cannot be followed');
}

/** @param {string} edits @returns {RuleIndex} */
function newRuleIndex(edits) {
  const scheme = '(prefers-color-scheme: dark)';
  // The browser's own rules use these.
  const states = new Set([':popover-open', ':modal', ':hover', ':active', ':open'].filter(state => CSS.supports(`selector(${state})`)));
  const media = new Map([[scheme, matchMedia(scheme)]]);
  return { edits, sheets: new WeakMap(), selectors: new Map(), effects: new Map(), states, media, unsearched: [], countsSiblings: false };
}

/** @param {Document | ShadowRoot} root */
function sheetsOf(root) {
  return [...native(root).styleSheets, ...native(root).adoptedStyleSheets];
}

/** @param {CSSStyleSheet[]} sheets */
function switchesOf(sheets) {
  return sheets.map(sheet => `${sheet.disabled} ${sheet.media.mediaText}`).join();
}

/** @param {string} address @param {string} text */
function provideSheet(address, text) {
  const [sheet, imports] = [new CSSStyleSheet(), /** @type {string[]} */ ([])];
  const rest = text.replace(/@import\s*(?:url\(\s*)?(?:"([^"]*)"|'([^']*)'|([^\s)]+))[^;]*;/gi, (_, double, single, bare) => {
    imports.push(URL.parse(double ?? single ?? bare, address)?.href ?? '');
    return '';
  });
  sheet.replaceSync(rest);
  foreignSheets.set(address, { sheet, imports });
}

/** The addresses that the engine has not been asked for yet. */
function takeWantedSheets() {
  const wanted = [...foreignSheets].flatMap(([address, copy]) => (copy === null ? [address] : []));
  for (const address of wanted) foreignSheets.set(address, undefined);
  return wanted;
}

/** @param {CSSStyleSheet} sheet */
function ownRules(sheet) {
  try {
    return sheet.cssRules;
  } catch {
    return null;
  }
}

/** @param {CSSStyleSheet} sheet @param {SheetRules} found */
function gatherSheet(sheet, found) {
  const rules = ownRules(sheet);
  if (rules) found.lists.push(rules);
  if (rules) return gatherRules(rules, '', found);
  const addresses = new Set([sheet.href ?? '']);
  for (const address of addresses) {
    if (!foreignSheets.has(address)) foreignSheets.set(address, null);
    const copy = foreignSheets.get(address);
    found.isWhole &&= Boolean(copy);
    copy?.imports.forEach(inner => addresses.add(inner));
    if (copy) gatherSheet(copy.sheet, found);
  }
}

/** @param {string} selector @param {string} parent */
function withParent(selector, parent) {
  const isPlain = !parent.includes(',');
  return selector.replace(/"(?:[^"\\]|\\.)*"|\\.|&|:scope\b/g, (part, at) => {
    if (part !== '&' && part !== ':scope') return part;
    return at === 0 && isPlain ? parent : `:is(${parent})`;
  });
}

/** @param {CSSRuleList} rules @param {string} parent @param {SheetRules} found */
function gatherRules(rules, parent, found) {
  /** @param {string} selector @param {CSSStyleRule[]} declaring */
  const add = (selector, ...declaring) => found.selectors.set(selector, [...(found.selectors.get(selector) ?? []), ...declaring]);
  for (const rule of rules) {
    let inner = parent;
    if (rule instanceof CSSStyleRule) add((inner = parent ? withParent(rule.selectorText, parent) : rule.selectorText), rule);
    else if (rule instanceof CSSMediaRule || rule instanceof CSSImportRule) found.media.push(rule.media.mediaText);
    else if (rule instanceof CSSContainerRule && rule.conditionText.includes('scroll-state(')) doubt('a rule depends on scrolling');
    else if (rule instanceof CSSScopeRule) {
      add((inner = withParent(rule.start ?? '*', parent || '*')));
      if (rule.end) add(withParent(rule.end, inner));
    }
    if (rule instanceof CSSImportRule && rule.styleSheet) gatherSheet(rule.styleSheet, found);
    if (rule instanceof CSSGroupingRule || rule instanceof CSSStyleRule) gatherRules(rule.cssRules, inner, found);
  }
}

/**
 * Adds a sheet to the index. Returns its selectors with `:has()`, which can look anywhere and so are polled; or null if
 * the sheet cannot be read.
 * @param {RuleIndex} index @param {CSSStyleSheet} sheet
 */
function learnSheet(index, sheet) {
  let found = index.sheets.get(sheet);
  if (!found) {
    found = { selectors: new Map(), media: [sheet.media.mediaText], lists: [], isWhole: true };
    gatherSheet(sheet, found);
    if (!found.isWhole) return null;
    index.sheets.set(sheet, found);
    index.unsearched.push(...found.lists);
    for (const query of found.media) if (!index.media.has(query)) index.media.set(query, matchMedia(query));
    for (const [selector, rules] of found.selectors) learnSelector(index, selector, rules);
  }
  return [...found.selectors].filter(([selector]) => selector.includes(':has('));
}

/** @param {RuleIndex} index @param {string} selector @param {CSSStyleRule[]} rules */
function learnSelector(index, selector, rules) {
  const known = index.selectors.get(selector);
  if (known) known.rules = [...new Set([...known.rules, ...rules])];
  if (known) return;
  if (!selector.includes(':has(')) index.selectors.set(selector, { lowered: selector.toLowerCase(), rules });
  index.effects.clear();
  for (const [part] of selector.includes(':') ? selector.matchAll(/\\.|"(?:[^"\\]|\\.)*"|:state\([^)]*\)|::?[\w-]+\(?/g) : []) {
    const isState = /^:([^:(]+|state\(.+)$/.test(part) && !index.states.has(part) && !STATELESS.test(part);
    if (isState && CSS.supports(`selector(*${part})`)) index.states.add(part);
  }
}

/** @param {RuleIndex} index @param {Feature} feature */
function effectsOf(index, feature) {
  let effects = index.effects.get(feature);
  if (!effects) {
    const test = Object.hasOwn(SIBLING_TESTS, feature) ? SIBLING_TESTS[feature] : null;
    const word = feature.replace(/^\[/, '');
    effects = [];
    for (const [selector, { lowered }] of index.selectors) {
      if (test ? test.test(lowered) : lowered.includes(word)) effects.push(...effectsThrough(selector, feature));
    }
    index.effects.set(feature, effects);
  }
  return effects;
}

/** Whether any of these rules changes a counter, which shows in text far from the element. @param {CSSStyleRule[]} rules */
function changesCounters(rules) {
  return rules.some(({ style }) => style.counterIncrement || style.counterReset || style.counterSet);
}

/** Whether a value in some rule depends on an element's siblings. Writing rules out is slow, so it waits until it is asked. @param {RuleIndex} index */
function countsSiblings(index) {
  for (const rules of index.unsearched.splice(0)) index.countsSiblings ||= [...rules].some(rule => /sibling-(index|count)\(/i.test(rule.cssText));
  return index.countsSiblings;
}

/** Whether a sheet may import another. @param {CSSStyleSheet} sheet */
function importsSheets(sheet) {
  const rules = ownRules(sheet);
  return !rules || [...rules].some(rule => rule instanceof CSSImportRule);
}
