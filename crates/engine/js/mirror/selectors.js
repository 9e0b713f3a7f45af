// Works out from a selector which elements it may start or stop matching when one thing about one element changes.
// The answer may hold too many elements, and never too few.

/**
 * What a selector can test, and a page can change: `.class`, `#id`, `[attribute`, `:state`, or one of `SIBLINGS`.
 * @typedef {string} Feature
 */

/**
 * What a change of one feature of an element, the carrier, does through one selector.
 * @typedef {object} Effect
 * @property {string} selector
 * @property {string} token The part of the selector that tests the feature.
 * @property {string} tag The carrier's tag, or ''.
 * @property {string[]} names The classes and ids that the carrier has or had.
 * @property {string} context A selector for the carrier's ancestors, or ''.
 * @property {'self' | 'inside' | 'next' | 'following' | 'around'} reach Where the restyled elements are, from the carrier.
 * @property {string} subject A selector that every restyled element matches.
 */

/** @typedef {{tokens: string[], nested: string[], combinator: string}} Compound `combinator` comes after it. */

/** The features that change when an element's siblings come, go or move. */
const SIBLINGS = { earlier: 'earlier sibling', later: 'later sibling', adjacent: 'adjacent sibling' };
/** The feature of every pseudo-class that follows from attributes. */
const DERIVED = 'derived state';

const SIBLING_TESTS = {
  [SIBLINGS.earlier]: /~|\+.*\+|:(nth-child|nth-of-type|first-of-type|only-of-type)/,
  [SIBLINGS.later]: /:(nth-last-|last-of-type|only-of-type)/,
  [SIBLINGS.adjacent]: /\+|:(first|last|only)-child/,
  [DERIVED]: /:(link|any-link|visited|lang|dir|enabled|disabled|required|optional|read-only|read-write|default)\b/,
};

/** The pseudo-classes that are not states of their own, which have to be polled. */
const STATELESS = /^:(is|where|not|has|host|host-context|root|scope|empty|(nth|first|last|only)-.*|before|after|-webkit-any.*|link|any-link|visited|lang|dir|enabled|disabled|required|optional|read-only|read-write|default)$/;

const SELECTOR_TOKEN = /\[(?:[^\]"\\]|\\.|"(?:[^"\\]|\\.)*")*\]|"(?:[^"\\]|\\.)*"|(?:::|[.#:])?(?:[\w-]|\P{ASCII}|\\[0-9a-f]{1,6} ?|\\.)+|\s*[>+~,]\s*|\s+|./gsu;

/** The selectors of a list, as the browser writes it, each as its compounds. @param {string} list @returns {Compound[][]} */
function parseSelectors(list) {
  /** @returns {Compound} */
  const blank = () => ({ tokens: [], nested: [], combinator: '' });
  let compound = blank();
  const selectors = [[compound]];
  let depth = 0;
  for (const [token] of list.matchAll(SELECTOR_TOKEN)) {
    const sign = token.trim();
    if (token === '(' || token === ')') depth += token === '(' ? 1 : -1;
    else if (depth > 0) compound.nested.push(token);
    else if (sign === ',') selectors.push([(compound = blank())]);
    else if (!/^[>+~]?$/.test(sign)) compound.tokens.push(token);
    else {
      compound.combinator = sign || ' ';
      selectors.at(-1)?.push((compound = blank()));
    }
  }
  return selectors;
}

/** @param {string} token @param {Feature} feature */
function testsFeature(token, feature) {
  if (Object.hasOwn(SIBLING_TESTS, feature)) return !/^[.#["]/.test(token) && SIBLING_TESTS[feature].test(token);
  if (!feature.startsWith('[')) return token.toLowerCase() === feature;
  return /^\[(?:[\w*-]*\|(?!=))?((?:\\.|[^\\\]=~|^$*])+)/.exec(token.toLowerCase())?.[1] === feature.slice(1);
}

/** A compound's tag, classes and id, which is all that the context and the subject are matched by. @param {Compound} compound */
function looseForm({ tokens }) {
  return tokens.includes('|') ? '*' : tokens.filter(token => !/^[:[&]/.test(token)).join('') || '*';
}

/** The effects of a feature through one list of selectors. @param {string} selector @param {Feature} feature @returns {Effect[]} */
function effectsThrough(selector, feature) {
  return parseSelectors(selector).flatMap(compounds => {
    const isSibling = (/** @type {string} */ sign) => /^\s*[+~]\s*$/.test(sign);
    const steps = compounds.flatMap(it => [...it.nested, it.combinator]).filter(isSibling).length;
    const last = compounds.length - 1;
    // Such a selector reaches across the edge of a shadow root, where no query follows it.
    const crosses = /:host|::slotted|::part/.test(selector);
    // An attribute that the subject loses is a change of its own, so the subject can be matched by its attributes too.
    const subject = looseForm(compounds[last]) + compounds[last].tokens.filter(token => /^\[[^|]*$/.test(token)).join('');

    return compounds.flatMap((compound, at) => {
      const before = compounds[at - 1]?.combinator ?? '';
      const signs = (/** @type {string[]} */ tokens) => (feature === SIBLINGS.earlier && steps > 1 && tokens.some(isSibling) ? ['~'] : tokens);
      const tests = [...compound.tokens, ...compound.nested, ...signs([before]), ...signs(compound.nested)].filter(token => testsFeature(token, feature));
      const ancestors = compounds.slice(0, at).filter(it => !isSibling(it.combinator));
      const context = crosses ? '' : ancestors.map(it => `${looseForm(it)}${it.combinator}`).join('');
      const loose = looseForm(compound) === '*' ? [] : compound.tokens.filter(token => !/^[:[&*]/.test(token)).map(token => token.toLowerCase());
      const carrier = { tag: loose.find(token => !/^[.#]/.test(token)) ?? '', names: loose.filter(token => /^[.#]/.test(token)), context };
      const anyCarrier = { tag: '', names: [], context: '' };
      // With a combinator in brackets, the carrier may be an ancestor or a sibling of what the compound matches.
      const isIndirect = compound.nested.some(token => /^\s*[>+~]?\s*$/.test(token));
      const isAmongSiblings = compound.nested.some(token => isSibling(token) || token === 'of');

      return [...new Set(tests)].flatMap(token => {
        /** @type {(who: typeof carrier, reach: Effect['reach']) => Effect} */
        const effect = (who, reach) => ({ selector, token, subject, reach, ...who });
        /** @type {Effect['reach']} */
        let reach = at === last ? 'self' : 'inside';
        if (isSibling(compound.combinator)) reach = compound.combinator === '+' && steps === 1 ? 'next' : 'following';
        const effects = [effect(carrier, reach)];
        const isNested = !compound.tokens.includes(token) && token !== before;
        if (isNested && isIndirect) effects.push(effect(anyCarrier, isAmongSiblings ? 'around' : 'inside'));
        if (crosses) effects.push(effect(compound.tokens.some(it => /^::(slotted|part)|^:host/.test(it)) ? anyCarrier : carrier, 'self'));
        if (crosses && reach !== 'self' && reach !== 'inside') effects.push({ ...effect(carrier, 'around'), subject: '*' });
        return effects;
      });
    });
  });
}

/** The elements that an effect may restyle. @param {Effect} effect @param {Element} carrier @returns {Element[]} */
function reachedBy({ reach, subject }, carrier) {
  if (reach === 'self') return [carrier];
  if (reach === 'inside') return [...native(carrier).querySelectorAll(subject)];
  if (reach === 'around') return [...(native(native(carrier).parentNode)?.querySelectorAll(subject) ?? [])];
  const found = [];
  for (let next = native(carrier).nextElementSibling; next; next = reach === 'next' ? null : native(next).nextElementSibling) {
    if (native(next).matches(subject)) found.push(next);
    else for (const inner of native(next).querySelectorAll(subject)) found.push(inner);
  }
  return found;
}
