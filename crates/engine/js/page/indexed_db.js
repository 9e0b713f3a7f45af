// Reads and writes an origin's IndexedDB in the format of Playwright's `storageState`. It runs in a blank page.

/**
 * @typedef {{keyPath?: string, keyPathArray?: string[]}} SavedKeyPath
 * @typedef {{key?: unknown, keyEncoded?: unknown, value?: unknown, valueEncoded?: unknown}} SavedRecord
 * @typedef {SavedKeyPath & {name: string, multiEntry: boolean, unique: boolean}} SavedIndex
 * @typedef {SavedKeyPath & {name: string, autoIncrement: boolean, records: SavedRecord[], indexes: SavedIndex[]}} SavedStore
 * @typedef {{name: string, version: number, stores: SavedStore[]}} SavedDatabase
 */

/** @type {Record<string, any>} */
const TYPED_ARRAYS = {
  ...{ i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array },
  ...{ ui32: Uint32Array, f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array },
};
/** @type {Record<string, unknown>} */
const SPECIAL_VALUES = { undefined, null: null, NaN, Infinity, '-Infinity': -Infinity, '-0': -0 };

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.addEventListener('success', () => resolve(request.result));
    for (const type of ['error', 'blocked']) request.addEventListener(type, reject);
  });
}

/** @param {unknown} value @param {Set<unknown>} seen @returns {boolean} */
function isPlainJson(value, seen) {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  if (typeof value !== 'object' || value === null) return value === null || typeof value === 'string' || typeof value === 'boolean';
  if (seen.has(value) || !(Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype)) return false;
  seen.add(value);
  return Object.values(value).every(part => isPlainJson(part, seen));
}

/** Throws for what the format cannot hold, such as a blob or a cryptographic key. @param {any} value @param {Map<unknown, number>} ids @returns {unknown} */
function encodeValue(value, ids) {
  const special = Object.keys(SPECIAL_VALUES).find(name => Object.is(SPECIAL_VALUES[name], value));
  const base64 = (/** @type {Uint8Array} */ bytes) => btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(''));
  if (special) return { v: special };
  if (typeof value === 'bigint') return { bi: String(value) };
  if (typeof value !== 'object') return value;
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (value instanceof ArrayBuffer) return { ab: { b: base64(new Uint8Array(value)) } };
  const k = Object.keys(TYPED_ARRAYS).find(kind => value instanceof TYPED_ARRAYS[kind]);
  if (k) return { ta: { b: base64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)), k } };
  if (ids.has(value)) return { ref: ids.get(value) };
  const id = ids.set(value, ids.size + 1).size;
  if (Array.isArray(value)) return { a: Array.from(value, part => encodeValue(part, ids)), id };
  // These two are an addition to the format, which turns both into an empty object.
  if (value instanceof Map || value instanceof Set) return { o: [], [value instanceof Map ? 'map' : 'set']: encodeValue([...value], ids), id };
  if (Object.getPrototypeOf(value) !== Object.prototype) throw new TypeError('The format has no such value.');
  return { o: Object.entries(value).map(([name, part]) => ({ k: name, v: encodeValue(part, ids) })), id };
}

/** @param {any} value @param {Map<number, unknown>} made @returns {any} */
function decodeValue(value, made) {
  const buffer = (/** @type {string} */ base64) => Uint8Array.from(atob(base64), byte => byte.charCodeAt(0)).buffer;
  if (typeof value !== 'object' || value === null) return value;
  if ('v' in value) return SPECIAL_VALUES[value.v];
  if ('ref' in value) return made.get(value.ref);
  if ('bi' in value) return BigInt(value.bi);
  if ('d' in value) return new Date(value.d);
  if ('r' in value) return new RegExp(value.r.p, value.r.f);
  if ('e' in value) return Object.assign(new Error(value.e.m), { name: value.e.n, stack: value.e.s });
  if ('ab' in value) return buffer(value.ab.b);
  if ('ta' in value) return new TYPED_ARRAYS[value.ta.k](buffer(value.ta.b));
  if ('map' in value) return made.set(value.id, new Map(decodeValue(value.map, made))).get(value.id);
  if ('set' in value) return made.set(value.id, new Set(decodeValue(value.set, made))).get(value.id);
  const whole = 'a' in value ? [] : {};
  made.set(value.id, whole);
  for (const { k, v } of value.o ?? value.a.map((/** @type {unknown} */ part, /** @type {number} */ at) => ({ k: at, v: part }))) {
    Object.defineProperty(whole, k, { value: decodeValue(v, made), enumerable: true, writable: true, configurable: true });
  }
  return whole;
}

/** @param {'key' | 'value'} name @param {unknown} value @returns {SavedRecord} */
function savedField(name, value) {
  return isPlainJson(value, new Set()) ? { [name]: value } : { [`${name}Encoded`]: encodeValue(value, new Map()) };
}

/** @param {string | string[] | null} path @returns {SavedKeyPath} */
function savedKeyPath(path) {
  return Array.isArray(path) ? { keyPathArray: path } : path === null ? {} : { keyPath: path };
}

/** A database that would take the text past `maxChars` is left out whole. @param {number} maxChars */
async function readDatabases(maxChars) {
  const databases = [];
  let [room, records, skipped] = [maxChars, 0, 0];
  for (const { name = '', version = 1 } of await indexedDB.databases()) {
    const database = await resultOf(indexedDB.open(name));
    /** @type {SavedStore[]} */
    const stores = [];
    let [left, kept, all] = [room, 0, 0];
    for (const storeName of database.objectStoreNames) {
      const store = database.transaction(storeName).objectStore(storeName);
      const indexes = [...store.indexNames].map(index => store.index(index));
      /** @type {SavedStore} */
      const saved = {
        ...{ name: storeName, autoIncrement: store.autoIncrement, ...savedKeyPath(store.keyPath), records: [] },
        indexes: indexes.map(index => ({ name: index.name, ...savedKeyPath(index.keyPath), multiEntry: index.multiEntry, unique: index.unique })),
      };
      all += await resultOf(store.count());
      const walk = store.openCursor();
      for (let cursor; left >= 0 && (cursor = await resultOf(walk)); cursor.continue()) {
        try {
          const record = { ...(store.keyPath === null && savedField('key', cursor.key)), ...savedField('value', cursor.value) };
          left -= JSON.stringify(record).length;
          saved.records.push(record);
          kept += 1;
        } catch {
          // It is counted among the skipped.
        }
      }
      stores.push(saved);
    }
    database.close();
    if (left >= 0) [room, records] = [left, records + kept];
    if (left >= 0) databases.push({ name, version, stores });
    skipped += left >= 0 ? all - kept : all;
  }
  return { json: databases.length > 0 ? JSON.stringify(databases) : null, records, skipped };
}

/** Adds the records to the origin's databases, and removes nothing. @param {string} json */
async function writeDatabases(json) {
  let [records, skipped] = [0, 0];
  const known = await indexedDB.databases();
  for (const { name, version, stores } of /** @type {SavedDatabase[]} */ (JSON.parse(json))) {
    const opening = indexedDB.open(name, Math.max(version, known.find(other => other.name === name)?.version ?? 1));
    opening.addEventListener('upgradeneeded', () => {
      for (const saved of stores.filter(store => !opening.result.objectStoreNames.contains(store.name))) {
        const store = opening.result.createObjectStore(saved.name, { autoIncrement: saved.autoIncrement, keyPath: saved.keyPathArray ?? saved.keyPath });
        for (const index of saved.indexes ?? []) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? '', index);
      }
    });
    const database = await resultOf(opening).catch(() => null);
    for (const saved of stores) {
      const put = async (/** @type {SavedRecord} */ record) => {
        const field = (/** @type {'key' | 'value'} */ part) => (part in record ? record[part] : decodeValue(record[`${part}Encoded`], new Map()));
        const transaction = database?.transaction(saved.name, 'readwrite');
        transaction?.objectStore(saved.name).put(field('value'), field('key'));
        return new Promise(resolve => transaction ? Object.assign(transaction, { oncomplete: () => resolve(true), onabort: () => resolve(false) }) : resolve(false));
      };
      const stored = await Promise.all(saved.records.map(record => put(record).catch(() => false)));
      records += stored.filter(Boolean).length;
      skipped += stored.filter(isStored => !isStored).length;
    }
    database?.close();
  }
  return { json: null, records, skipped };
}
