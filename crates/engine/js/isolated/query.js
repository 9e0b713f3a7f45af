// CSS and XPath selectors, through open shadow roots.

const MAX_MATCHES = 500;

/** Splits on a separator outside quotes, brackets and escapes. @param {string} selector @param {RegExp} separator */
function splitOutside(selector, separator) {
  const parts = [''];
  let quote = '';
  let depth = 0;
  for (const token of selector.match(/\\[0-9a-f]{1,6}\s?|\\[^]|[^]/gi) ?? []) {
    if (quote) quote = token === quote ? '' : quote;
    else if (token === '"' || token === "'") quote = token;
    else if (token === '(' || token === '[') depth += 1;
    else if (token === ')' || token === ']') depth -= 1;
    else if (depth === 0 && token.length === 1 && separator.test(token)) {
      parts.push(token, '');
      continue;
    }
    parts[parts.length - 1] += token;
  }
  return parts;
}

/**
 * Splits a selector into compound selectors from right to left, each with the combinator on its left.
 * @param {string} selector
 */
function compoundsOf(selector) {
  const compounds = [];
  let combinator = '';
  for (const part of splitOutside(selector.trim(), /[\s>+~]/)) {
    if (/^[>+~]$/.test(part)) combinator = part;
    else if (part.trim()) {
      compounds.unshift({ compound: part, combinator });
      combinator = '';
    }
  }
  return compounds;
}

/**
 * Like `Element.matches`, but also supports Playwright's `:has-text("…")`, which models often write.
 * @param {Element} element
 * @param {string} compound
 */
function matchesCompound(element, compound) {
  if (!compound.includes(':has-text(')) return native(element).matches(compound);
  /** @type {string[]} */
  const texts = [];
  let plain = '';
  for (const part of splitOutside(compound, /:/)) {
    const asked = plain.endsWith(':') && /^has-text\(\s*(["'])((?:\\.|[^\\])*?)\1\s*\)(.*)$/s.exec(part);
    if (asked) texts.push(asked[2].replace(/\\(.)/gs, '$1'));
    plain = asked ? plain.slice(0, -1) + asked[3] : plain + part;
  }
  if (!native(element).matches(plain || '*')) return false;
  const fold = (/** @type {string | null} */ text) => `${text}`.replace(/\s+/g, ' ').trim().toLowerCase();
  return texts.every(text => fold(native(element).textContent).includes(fold(text)));
}

/** Matches as if every shadow root were a child list of its host. @param {Element} element @param {ReturnType<typeof compoundsOf>} compounds @returns {boolean} */
function matchesAcross(element, [first, ...rest]) {
  if (!first || !matchesCompound(element, first.compound)) return false;
  if (rest.length === 0) return true;
  const { combinator } = first;
  const next = (/** @type {Element} */ at) => (/[+~]/.test(combinator) ? native(at).previousElementSibling : parentOf(at));
  for (let at = next(element); at; at = /[>+]/.test(combinator) ? null : next(at)) {
    if (matchesAcross(at, rest)) return true;
  }
  return false;
}

/** @param {Element | Document} scope @param {string} selector */
function selectByCss(scope, selector) {
  const choices = splitOutside(selector, /,/).filter(part => part !== ',').map(compoundsOf);
  const isSelected = (/** @type {Element} */ element) => choices.some(compounds => matchesAcross(element, compounds));
  if (selector.includes(':has-text(')) return deepElements(scope).filter(isSelected);
  const found = [...native(scope).querySelectorAll(selector)];
  const inShadow = deepElements(scope).filter(element => rootOf(element) !== (scope instanceof Element ? rootOf(scope) : document));
  return [...found, ...inShadow.filter(isSelected)];
}

/** @param {Element | Document} scope @param {string} path */
function selectByXPath(scope, path) {
  const relative = path.replace(/^(\(*)\//, '$1./');
  /** @param {string} expression @param {Node} context */
  const run = (expression, context) => {
    const result = native(document).evaluate(expression, context, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const nodes = Array.from({ length: result.snapshotLength }, (_, at) => result.snapshotItem(at));
    return nodes.map(node => (node instanceof Element ? node : (node?.parentElement ?? null))).filter(node => node !== null);
  };
  const found = run(scope === document ? path : relative, scope);
  if (found.length > 0 || !path.startsWith('//')) return found;
  // A shadow root cannot be an XPath context node, but `//` evaluated on one of its children starts at that root.
  const hosts = [...(scope instanceof Element ? [scope] : []), ...deepElements(scope)];
  return hosts.map(native).flatMap(({ shadowRoot }) => (shadowRoot?.firstElementChild ? run(path, shadowRoot.firstElementChild) : []));
}

/** @param {Element | null} scope @param {'css' | 'xpath'} language @param {string} selector */
function select(scope, language, selector) {
  try {
    const found = (language === 'css' ? selectByCss : selectByXPath)(scope ?? document, selector);
    const all = [...new Set(found)];
    const drawn = all.length > MAX_MATCHES ? all.filter(element => native(element).checkVisibility()) : [];
    const kept = drawn.length > 0 ? drawn : all;
    return { valid: true, hasMore: kept.length > MAX_MATCHES, elements: kept.slice(0, MAX_MATCHES) };
  } catch {
    return { valid: false, hasMore: false, elements: [] };
  }
}
