// Makes pages and edits them at random, the same way for the same seed. `edit` works on any page.
globalThis.randomly = seed => {
  let state = seed;
  const below = limit => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const pick = items => items[below(items.length)];
  const times = (count, make) => Array.from({ length: count }, make);

  const CLASSES = ['a', 'b', 'c', 'open', 'md:wide'];
  const WORDS = ['plum', 'Save', 'a longer run of words that wraps in a narrow box', '42', ' ', 'quince jam'];
  const STYLES = ['display: none', 'display: flex', 'display: inline-block', 'display: contents', 'display: grid', 'visibility: hidden',
    'visibility: visible', 'opacity: 0', 'color: white', 'background: black', 'color: transparent', 'cursor: pointer', 'pointer-events: none',
    'width: 90px', 'padding: 11px', 'margin-top: 30px', 'font-size: 22px', 'height: 30px; overflow: auto', 'height: 0; overflow: hidden',
    'position: absolute; top: 40px; left: 30px', 'position: relative; z-index: 2', 'position: fixed; bottom: 0', 'position: sticky; top: 0',
    'float: right; width: 120px; height: 90px', 'transform: translateX(20px)', 'text-transform: uppercase', 'white-space: pre'];
  const STATES = [':hover', ':focus', ':focus-within', ':checked', ':disabled', ':empty', ':first-child', ':last-child', ':nth-child(2n)',
    ':nth-last-child(2)', ':first-of-type', ':placeholder-shown', ':invalid', '[aria-expanded=true]', '[data-mode]', '[class^=a]', '[open]'];

  const name = () => `.${CSS.escape(pick(CLASSES))}`;
  const compound = () => pick(['', '', 'div', 'p', 'li', 'span', 'input']) + pick([name, name, () => name() + name(), () => pick(STATES), () => name() + pick(STATES)])();
  const joined = () => compound() + pick([' ', ' > ', ' + ', ' ~ ']) + compound();
  const selector = () => pick([compound, joined, joined, () => `${joined()} ${compound()}`, () => `${name()}:has(${compound()})`,
    () => `${name()}:not(${joined()})`, () => `:is(${joined()}, ${compound()}) > *`, () => `${compound()} + * + *`])();
  const rule = () => pick([
    () => `${selector()} { ${pick(STYLES)} }`,
    () => `${selector()} { ${pick(STYLES)} }`,
    () => `${compound()} { & > ${compound()} { ${pick(STYLES)} } }`,
    () => `${selector()}::${pick(['before', 'after'])} { content: "${pick(['*', 'new', ''])}" }`,
    () => `@container (width < 200px) { ${compound()} { ${pick(STYLES)} } }`,
  ])();

  const classes = () => `class="${times(below(3), () => pick(CLASSES)).join(' ')}"`;
  const markup = depth => {
    const inner = () => (depth > 0 ? times(1 + below(3), () => markup(depth - 1)).join(pick(['', ' '])) : pick(WORDS));
    const block = () => `<div ${classes()}>${inner()}</div>`;
    return pick([block, block, block, () => `<span ${classes()}>${inner()}</span>`, () => `<p ${classes()}>${pick(WORDS)} <a href=#${below(3)}>link</a></p>`,
      () => `<ul>${times(3, () => `<li ${classes()}>${inner()}</li>`).join('')}</ul>`, () => `<button ${classes()}>${pick(WORDS)}</button>`,
      () => `<label ${classes()}><input ${classes()} type=${pick(['checkbox', 'text required placeholder=Name'])}>${pick(WORDS)}</label>`,
      () => `<select ${classes()}><option>One<option>Two</select>`, () => `<details ${classes()}><summary>More</summary>${inner()}</details>`,
      () => `<table><tr><td>${inner()}<td>${pick(WORDS)}<tr><td>${pick(WORDS)}<td ${classes()}>cell</table>`,
      () => `<div style="container-type: inline-size">${inner()}</div>`])();
  };

  const roots = [];
  const scopes = () => [document.body, ...roots.filter(root => root.isConnected), ...[...document.querySelectorAll('iframe')].flatMap(it => it.contentDocument?.body ?? [])];
  const element = (filter = '*') => pick(scopes().flatMap(scope => [...scope.querySelectorAll(filter)].filter(it => !it.matches('style, script, iframe, option, svg *'))));
  const holder = () => element('div, span, li, td, p');
  const attach = host => {
    if (!host.matches('div, span') || host.ownerDocument !== document || roots.some(root => root.host === host)) return;
    roots.push(host.attachShadow({ mode: pick(['open', 'closed']) }));
    const crossing = `:host(${compound()}) * { ${pick(STYLES)} } ::slotted(${name()}) { ${pick(STYLES)} }`;
    roots.at(-1).innerHTML = `<style>${times(3, rule).join('')}${crossing}</style>${markup(1)}<div ${classes()}><slot></slot></div>`;
  };
  const ownClasses = () => [...CLASSES, ...(element('[class]')?.classList ?? [])];
  const listener = () => {};

  const EDITS = {
    addClass: () => element().classList.add(pick(ownClasses())),
    removeClass: () => (it => it.classList.remove(pick([...it.classList, 'a'])))(element('[class]')),
    setClasses: () => element('[class]').setAttribute('class', times(2, () => pick(CLASSES)).join(' ')),
    setStyle: () => (element().style.cssText = pick(['', ...STYLES])),
    toggleAttribute: () => element().toggleAttribute(pick(['hidden', 'data-mode', 'disabled', 'open'])),
    expand: () => element().setAttribute('aria-expanded', pick(['true', 'false'])),
    open: () => element('details')?.toggleAttribute('open'),
    setText: () => (holder().textContent = pick(['', ...WORDS])),
    editText: () => [...holder().childNodes].find(node => node.nodeType === Node.TEXT_NODE)?.appendData(pick(WORDS)),
    insert: () => holder().insertAdjacentHTML(pick(['beforebegin', 'afterbegin', 'beforeend']), markup(1)),
    remove: () => element().remove(),
    move: () => ((moved, to) => moved.ownerDocument === to.ownerDocument && !moved.shadowRoot && moved.getRootNode() === to.getRootNode() && !moved.contains(to) && to.append(moved))(element(), holder()),
    setValue: () => Object.assign(element('input:not([type=file])') ?? {}, pick([{ value: pick(['', 'typed']) }, { checked: below(2) === 0 }])),
    choose: () => Object.assign(element('select') ?? {}, { selectedIndex: below(2) }),
    focus: () => element('input, button, a')?.focus(),
    scrollPane: () => element('[style*=overflow], .a, .b')?.scrollTo(0, below(40)),
    scroll: () => scrollTo({ top: below(600), behavior: 'instant' }),
    listen: () => holder()[pick(['addEventListener', 'removeEventListener'])]('click', listener),
    setHandler: () => (holder().onclick = pick([null, listener])),
    attachShadow: () => attach(holder()),
    animate: () => element().animate({ opacity: [1, 0] }, { duration: 1, fill: 'forwards' }).finish(),
  };

  return {
    fill() {
      document.body.innerHTML = `<style>${times(25, rule).join('\n')}</style>${times(12, () => markup(2)).join('')}<iframe></iframe>`;
      document.querySelector('iframe').contentDocument.body.innerHTML = `<style>${times(5, rule).join('')}</style>${markup(2)}`;
      times(3, () => attach(holder()));
    },
    /** Makes one to three edits, and returns their names. */
    edit: () => times(1 + below(3), () => pick(Object.keys(EDITS))).map(kind => (EDITS[kind](), kind)),
    point: () => ({ x: below(400), y: below(600) }),
  };
};
