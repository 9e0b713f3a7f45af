// The File System Access pickers, which the protocol cannot answer. Opening goes through a file input, which `upload`
// fills, and what the page writes becomes a download. The page never gets a handle to a file on the disk.

function replacePickers() {
  if (!('showOpenFilePicker' in window)) return;
  /** The browser drops an input that nothing refers to. @type {HTMLInputElement | undefined} */
  let openInput;

  /** @param {{multiple?: boolean, webkitdirectory?: boolean}} properties @returns {Promise<File[]>} */
  function choose(properties) {
    const input = Object.assign(document.createElement('input'), { type: 'file' }, properties);
    openInput?.dispatchEvent(new Event('cancel'));
    openInput = input;
    return new Promise((resolve, reject) => {
      input.addEventListener('change', () => resolve([...(input.files ?? [])]));
      input.addEventListener('cancel', () => reject(new DOMException('The user aborted a request.', 'AbortError')));
      input.click();
    });
  }

  /** A stream that collects what is written, and hands it to `save` as it closes. @param {Blob} start @param {(content: Blob) => void} save */
  function writable(start, save) {
    let [content, position] = [start, 0];
    const resize = (/** @type {number} */ size) => new Blob([content.slice(0, size), new Uint8Array(Math.max(0, size - content.size))]);
    const stream = new WritableStream({
      write(chunk) {
        const command = chunk instanceof Blob || !chunk?.type ? { type: 'write', data: chunk } : chunk;
        position = command.position ?? position;
        if (command.type === 'truncate') [content, position] = [resize(command.size), Math.min(position, command.size)];
        if (command.type !== 'write') return;
        const data = new Blob([command.data]);
        content = new Blob([resize(position), data, content.slice(position + data.size)]);
        position += data.size;
      },
      close: () => save(content),
    });
    const write = async (/** @type {unknown} */ chunk) => {
      const writer = stream.getWriter();
      await writer.write(chunk).finally(() => writer.releaseLock());
    };
    return Object.assign(stream, {
      write,
      seek: (/** @type {number} */ to) => write({ type: 'seek', position: to }),
      truncate: (/** @type {number} */ size) => write({ type: 'truncate', size }),
    });
  }

  /** Methods are not enumerable, so that a page can store a handle without an error. @param {object} kind @param {object} members */
  function handle(kind, members) {
    const granted = async () => 'granted';
    const made = Object.create(kind);
    const all = { queryPermission: granted, requestPermission: granted, isSameEntry: async (/** @type {unknown} */ other) => other === made, ...members };
    for (const name of Reflect.ownKeys(all)) Object.defineProperty(made, name, { value: Reflect.get(all, name), writable: true });
    return made;
  }

  /** @param {File} file */
  function fileHandle(file) {
    const save = (/** @type {Blob} */ content) => {
      file = new File([content], file.name, { type: file.type });
      Object.assign(document.createElement('a'), { href: URL.createObjectURL(file), download: file.name }).click();
    };
    return handle(FileSystemFileHandle.prototype, {
      kind: 'file',
      name: file.name,
      getFile: async () => file,
      createWritable: async (/** @type {{keepExistingData?: boolean}} */ options = {}) => writable(options.keepExistingData ? file : new Blob(), save),
    });
  }

  /** @param {string} name @param {{path: string[], file: File}[]} files @returns {FileSystemHandle} */
  function folderHandle(name, files) {
    /** @type {Map<string, FileSystemHandle>} */
    const entries = new Map();
    for (const [first, inside] of Map.groupBy(files, ({ path }) => path[0] ?? '')) {
      const own = inside.find(({ path }) => path.length === 1);
      entries.set(first, own ? fileHandle(own.file) : folderHandle(first, inside.map(({ path, file }) => ({ path: path.slice(1), file }))));
    }
    const getter = (/** @type {(name: string) => FileSystemHandle} */ make) => async (/** @type {string} */ entry, { create = false } = {}) => {
      if (create && !entries.has(entry)) entries.set(entry, make(entry));
      return entries.get(entry) ?? Promise.reject(new DOMException('There is no such entry.', 'NotFoundError'));
    };
    const lister = (/** @type {'entries' | 'keys' | 'values'} */ part) => async function* () { yield* entries[part](); };
    return handle(FileSystemDirectoryHandle.prototype, {
      kind: 'directory',
      name,
      ...{ entries: lister('entries'), keys: lister('keys'), values: lister('values'), [Symbol.asyncIterator]: lister('entries') },
      getFileHandle: getter(entry => fileHandle(new File([], entry))),
      getDirectoryHandle: getter(entry => folderHandle(entry, [])),
    });
  }

  wrap(window, 'showOpenFilePicker', async (_picker, _self, [options]) => (await choose({ multiple: Boolean(options?.multiple) })).map(fileHandle));
  wrap(window, 'showSaveFilePicker', async (_picker, _self, [options]) => {
    const [extension = ''] = Object.values(options?.types?.[0]?.accept ?? {}).flat();
    return fileHandle(new File([], options?.suggestedName || `untitled${extension}`));
  });
  wrap(window, 'showDirectoryPicker', async () => {
    const files = (await choose({ webkitdirectory: true })).map(file => ({ path: file.webkitRelativePath.split('/'), file }));
    return folderHandle(files[0]?.path[0] ?? '', files.map(({ path, file }) => ({ path: path.slice(1), file })));
  });
}
