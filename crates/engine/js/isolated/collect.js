// Scrolls the list that `collect` is reading. Its panes are remembered, since the rows that led to them come and go.

/** @type {{down: Element | null, across: Element | null, start: {top: number, left: number}} | undefined} */
let heldList;

/** How the held list is scrolled. `origin` is where its content starts, in the coordinates of the document. */
function listPosition() {
  const { down, across } = heldList ?? {};
  const isInner = down && down !== documentPane();
  const top = native(down ?? null)?.scrollTop ?? 0;
  return {
    ...{ top, origin: isInner ? native(down).getBoundingClientRect().top + scrollY - top : 0, height: isInner ? native(down).clientHeight : innerHeight },
    ...{ left: native(across ?? null)?.scrollLeft ?? 0, width: native(across ?? null)?.clientWidth ?? 0 },
  };
}

/** Finds the panes that move a row. @param {Element} row */
function holdList(row) {
  const [down, across] = [listPane(row), paneAround(row, true)];
  const start = { top: native(down)?.scrollTop ?? 0, left: native(across)?.scrollLeft ?? 0 };
  heldList = { down, across: across === documentPane() ? null : across, start };
  return listPosition();
}

/** Waits until a frame is drawn without a change, since a grid may fill in its cells over several frames. */
async function drawnInFull() {
  for (let frames = 0, mutations = -1; frames < 8 && mutations !== watch.mutations; frames += 1) {
    ({ mutations } = watch);
    await nextFrame();
    await afterQueuedTasks();
    noteMutations(observer.takeRecords());
  }
}

/** Scrolls the held list to these offsets, as far as it goes. @param {number | null} top @param {number | null} left */
async function scrollHeldList(top, left) {
  const { down, across } = heldList ?? {};
  const before = listPosition();
  if (down && top !== null) {
    // A list loads more when its end comes into the viewport.
    const box = native(down).getBoundingClientRect();
    if (down !== documentPane() && box.bottom > innerHeight + 1) native(down).scrollIntoView({ block: 'end', behavior: 'instant' });
    native(down).scrollTo({ top, behavior: 'instant' });
  }
  if (across && left !== null) native(across).scrollTo({ left, behavior: 'instant' });
  const now = listPosition();
  if (now.top !== before.top || now.left !== before.left) await drawnInFull();
  return listPosition();
}

/** Scrolls the held list back to where it was found. */
async function releaseList() {
  if (heldList) await scrollHeldList(heldList.start.top, heldList.start.left);
  heldList = undefined;
}
