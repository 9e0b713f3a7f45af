// Which pane a scroll moves, and where the wheel has to be for that.

function documentPane() {
  return native(document).scrollingElement ?? native(document).documentElement;
}

/** @param {Element} element @param {boolean} sideways */
function scrolls(element, sideways) {
  const room = sideways ? native(element).scrollWidth - native(element).clientWidth : native(element).scrollHeight - native(element).clientHeight;
  if (room < 2) return false;
  const overflowOf = (/** @type {Element} */ each) => getComputedStyle(each)[sideways ? 'overflowX' : 'overflowY'];
  const rootOverflow = overflowOf(native(document).documentElement);
  if (element !== documentPane()) {
    // The body's `overflow` propagates to the viewport, unless the root element sets its own.
    return /auto|scroll/.test(overflowOf(element)) && !(element === native(document).body && rootOverflow === 'visible');
  }
  return !/hidden|clip/.test(rootOverflow === 'visible' && native(document).body ? overflowOf(native(document).body) : rootOverflow);
}

/** @param {Element | null} element @param {boolean} sideways */
function paneAround(element, sideways) {
  return lineage(element).find(at => scrolls(at, sideways)) ?? null;
}

/** @param {Element | Document} scope @param {boolean} sideways */
function largestPaneIn(scope, sideways) {
  let best = null;
  let bestArea = 0;
  for (const element of deepElements(scope)) {
    if (element === documentPane() || !scrolls(element, sideways)) continue;
    const { width, height } = overlap(native(element).getBoundingClientRect(), viewportBox());
    if (width > 0 && width * height > bestArea && native(element).checkVisibility({ visibilityProperty: true })) {
      [best, bestArea] = [element, width * height];
    }
  }
  return { pane: best, share: bestArea / (innerWidth * innerHeight) };
}

/**
 * The pane to scroll for an element: the element itself, an ancestor, or with `lookInside` a descendant. Without an
 * element, it is the pane that holds the page's main content.
 * @param {Element | null} element @param {boolean} sideways @param {boolean} lookInside
 */
function paneFor(element, sideways, lookInside) {
  const page = documentPane();
  if (!page) return null;
  if (element && element !== native(document).body && element !== native(document).documentElement) {
    if (scrolls(element, sideways)) return element;
    const overCanvas = sideways ? null : paneOverCanvas(element);
    if (overCanvas) return overCanvas;
    const around = paneAround(element, sideways);
    return (around !== page && around) || (lookInside && largestPaneIn(element, sideways).pane) || around;
  }
  const room = sideways ? native(page).scrollWidth - native(page).clientWidth : native(page).scrollHeight - native(page).clientHeight;
  if (scrolls(page, sideways) && room > 100) return page;
  const { pane, share } = largestPaneIn(document, sideways);
  return scrolls(page, sideways) && share < 0.4 ? page : pane;
}

/** @param {Element | null} pane */
function paneState(pane) {
  const scroller = pane ?? documentPane() ?? new Image();
  const { scrollWidth, scrollHeight, clientWidth, clientHeight } = native(scroller);
  // On a phone the visual viewport pans inside the layout viewport first, so its offset is added.
  const { x, y } = scroller === documentPane() ? viewportBox() : { x: 0, y: 0 };
  const [scrollLeft, scrollTop] = [native(scroller).scrollLeft + x, native(scroller).scrollTop + y];
  const reversed = pane !== null && getComputedStyle(pane).flexDirection === 'column-reverse';
  return {
    offset: { x: Math.round(scrollLeft), y: Math.round(scrollTop) },
    atBottom: reversed ? scrollTop >= -1 : scrollTop + clientHeight >= scrollHeight - 1,
    roomRight: scrollWidth - clientWidth - Math.abs(scrollLeft),
    height: clientHeight,
  };
}

/** A point at which the wheel moves this pane and no other. @param {Element} pane @param {boolean} sideways */
function wheelPoint(pane, sideways) {
  const box = pane === documentPane() ? viewportBox() : native(pane).getBoundingClientRect();
  const takesWheel = 'iframe, frame, object, embed, canvas, select, input';
  const movesPane = (/** @type {Point} */ point) => {
    const hit = elementAt(point, rootOf(pane));
    return hit !== null && !native(hit).matches(takesWheel) && (paneAround(hit, sideways) ?? documentPane()) === pane;
  };
  return spreadOver([box], windowOnto(pane)).find(movesPane) ?? null;
}

/** @param {Element} pane @param {number} left @param {number} top */
function scrollPane(pane, left, top) {
  native(pane).scrollBy({ left, top, behavior: 'instant' });
}

/** @type {{pane: Element, left: number, top: number}[]} */
let notedScroll = [];

/** Remembers how the panes around an element are scrolled. @param {Element} element */
function noteScroll(element) {
  notedScroll = lineage(element).map(pane => ({ pane, left: native(pane).scrollLeft, top: native(pane).scrollTop }));
}

async function scrollBack() {
  for (const { pane, left, top } of notedScroll.splice(0)) native(pane).scrollTo({ left, top, behavior: 'instant' });
  await nextFrame();
}

/** Resolves once a pane has stopped. The compositor scrolls first, and the page learns of it a frame or two later. @param {Element | null} pane @param {Point} from */
async function paneAtRest(pane, from) {
  let last = from;
  for (let frames = 0, still = 0; frames < 60; frames += 1) {
    await nextFrame();
    const { offset } = paneState(pane);
    still = offset.x === last.x && offset.y === last.y ? still + 1 : 0;
    last = offset;
    if (still >= (offset.x === from.x && offset.y === from.y ? 6 : 2)) return;
  }
}
