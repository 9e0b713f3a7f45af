// Scrolls to what a page shows or loads only once it is in view, and then scrolls back.

/** How long a section has to start fading in. */
const FADE_START_MS = 150;

/** The elements that faded in when they were scrolled to. Many pages hide them again afterwards. @type {Set<Element>} */
const fadedIn = new Set();
/** @type {Animation[]} */
let heldVisible = [];

/** @param {Element} element @param {number} share How much of the viewport's height counts, from its top. */
function isInView(element, share) {
  const { top, bottom } = native(element).getBoundingClientRect();
  return bottom > 0 && top < innerHeight * share;
}

/** Those that are transparent only because they are out of view. */
function shownOnScroll() {
  for (const element of fadedIn) if (!native(element).isConnected) fadedIn.delete(element);
  return [...fadedIn].filter(element => !isInView(element, 0.6));
}

/**
 * Brings the elements into view a screen at a time, and calls `linger` with those of each screen.
 * @param {Element[]} elements @param {number} until @param {(inView: Element[]) => Promise<unknown>} linger
 */
async function visitEach(elements, until, linger) {
  const panes = [...new Set(elements.flatMap(lineage))].map(pane => ({ pane, left: native(pane).scrollLeft, top: native(pane).scrollTop }));
  let left = elements;
  while (left[0] && performance.now() < until) {
    const [first, ...others] = left;
    native(first).scrollIntoView({ block: native(first).clientHeight > innerHeight / 2 ? 'start' : 'center', behavior: 'instant' });
    await redraw();
    left = others.filter(other => !isInView(other, 0.7));
    await linger([first, ...others.filter(other => !left.includes(other))]);
  }
  for (const { pane, ...offset } of panes) native(pane).scrollTo({ ...offset, behavior: 'instant' });
  await redraw();
  return left.length === 0;
}

/** Finds out which of these transparent sections fade in. False if the time ran out. @param {number} limitMs @param {...Element} sections */
function fadeIn(limitMs, ...sections) {
  const shows = (/** @type {Element} */ section) =>
    native(section).checkVisibility({ opacityProperty: true, visibilityProperty: true }) || native(section).getAnimations().length > 0;
  return visitEach(sections, performance.now() + limitMs, async inView => {
    const end = performance.now() + FADE_START_MS;
    while (!inView.every(shows) && performance.now() < end) await nextFrame();
    const isDrawn = (/** @type {Element} */ section) =>
      Number(getComputedStyle(section).opacity) > 0.02 || native(section).getAnimations().some(animation => endsOpaque(animation));
    for (const section of inView.filter(shows).filter(isDrawn)) fadedIn.add(section);
  });
}

/** @param {Animation} animation */
function endsOpaque({ effect }) {
  return effect instanceof KeyframeEffect && Number(effect.getKeyframes().at(-1)?.opacity) > 0.02;
}

/** Readies the page for a picture of all of it. False if images are still missing. @param {number} limitMs */
async function showWholePage(limitMs) {
  const until = performance.now() + limitMs;
  const isWaiting = (/** @type {Element} */ lazy) =>
    !(lazy instanceof HTMLImageElement) || !lazy.complete || lazy.naturalWidth <= 1 || lazy.matches('[data-src], [data-srcset]');
  const all = [...native(document).querySelectorAll('img, iframe[loading=lazy], [data-bg]')];
  const lazy = all.filter(element => isWaiting(element) && boxesOf(element).length > 0 && !isInView(element, 1));
  const isLoaded = (/** @type {Element} */ element) => !(element instanceof HTMLImageElement) || element.complete;
  if (lazy.length > 0) await visitEach(lazy, until, async () => {});
  while (!lazy.every(isLoaded) && performance.now() < until) await pause(16);
  // An animation changes no markup, so the page does not notice.
  heldVisible = shownOnScroll().map(section => native(section).animate({ opacity: [1, 1], transform: ['none', 'none'] }, limitMs * 4));
  return lazy.every(isLoaded);
}

function endWholePage() {
  for (const animation of heldVisible.splice(0)) animation.cancel();
}
