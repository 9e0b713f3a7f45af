// The local and session storage of the document's origin.

/**
 * Sets an item, or with a null value removes it, or with a null key too removes all. Returns the items afterwards, or
 * the name of the browser's refusal.
 * @param {'local' | 'session'} area @param {{key: string | null, value: string | null} | null} change
 */
function useStorage(area, change) {
  try {
    const storage = area === 'local' ? localStorage : sessionStorage;
    if (change?.key === null) storage.clear();
    else if (change?.value === null) storage.removeItem(change.key);
    else if (change) storage.setItem(change.key, change.value);
    const keys = Array.from({ length: storage.length }, (_, at) => storage.key(at) ?? '').sort();
    return { items: keys.map(key => [key.toWellFormed(), (storage.getItem(key) ?? '').toWellFormed()]) };
  } catch (refusal) {
    return { refusal: refusal instanceof DOMException ? refusal.name : 'Error' };
  }
}
