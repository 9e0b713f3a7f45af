// Requests that make the browser put up a prompt of its own. Such a prompt is outside the page, where no action can
// answer it, and most kinds keep all input from the page. Each is told to the isolated world, which has it declined
// unless a person can answer it.

/** @param {string} channel An event name that the page cannot guess. */
function watchPrompts(channel) {
  const { apply } = SAVED;
  /** Whether the request goes on to the browser. @param {string} kind */
  const ask = kind => tellIsolated(`${channel}:prompt`, kind);

  /** @param {unknown} owner @param {string} name @param {string} kind @param {string} error @param {(options: any) => boolean} prompts */
  function decline(owner, name, kind, error, prompts = () => true) {
    wrap(owner, name, (request, self, args) => {
      return !prompts(args[0]) || ask(kind) ? apply(request, self, args) : Promise.reject(new DOMException('The request was declined.', error));
    });
  }

  /** @param {string} name */
  const prototypeOf = name => Reflect.get(window, name)?.prototype;

  // A conditional request only offers passkeys in a field's suggestions.
  const isPasskey = (/** @type {any} */ options) => Boolean(options?.publicKey ?? options?.digital) && options.mediation !== 'conditional';
  for (const name of ['get', 'create']) decline(prototypeOf('CredentialsContainer'), name, 'passkey', 'NotAllowedError', isPasskey);
  decline(prototypeOf('MediaDevices'), 'getDisplayMedia', 'screen', 'NotAllowedError');
  decline(prototypeOf('PaymentRequest'), 'show', 'payment', 'AbortError');
  decline(Navigator.prototype, 'share', 'share', 'AbortError');
  for (const owner of ['USB', 'HID', 'Bluetooth']) decline(prototypeOf(owner), 'requestDevice', 'device', 'NotFoundError');
  decline(prototypeOf('Serial'), 'requestPort', 'device', 'NotFoundError');
  wrap(window, 'print', (print, self, args) => (ask('print') ? apply(print, self, args) : undefined));
  wrap(window, 'open', (open, self, args) => (tellIsolated(`${channel}:open`, String(args[0] ?? '')) ? apply(open, self, args) : null));

  // A permission may have been granted already, so the browser itself answers these.
  /** @type {[unknown, string, (options: any) => string][]} */
  const permissions = [
    [prototypeOf('MediaDevices'), 'getUserMedia', options => (options?.video ? 'camera' : 'microphone')],
    [prototypeOf('Geolocation'), 'getCurrentPosition', () => 'geolocation'],
    [prototypeOf('Geolocation'), 'watchPosition', () => 'geolocation'],
    [window.Notification, 'requestPermission', () => 'notifications'],
  ];
  for (const [owner, name, permissionFor] of permissions) {
    wrap(owner, name, (request, self, args) => (tellIsolated(`${channel}:permission`, permissionFor(args[0])), apply(request, self, args)));
  }

  // The page reads back what it copied. The browser would ask for a permission, and then give it the user's clipboard.
  const clipboard = prototypeOf('Clipboard');
  let held = '';
  hearIsolated(`${channel}:held`, (/** @type {CustomEvent<string>} */ { detail }) => (held = detail));
  const readsOwn = () => !tellIsolated(`${channel}:read`, null);
  const ownItem = () => new ClipboardItem({ 'text/plain': new Blob([held], { type: 'text/plain' }) });
  wrap(clipboard, 'readText', (read, self, args) => (readsOwn() ? Promise.resolve(held) : apply(read, self, args)));
  wrap(clipboard, 'read', (read, self, args) => (readsOwn() ? Promise.resolve(held ? [ownItem()] : []) : apply(read, self, args)));
  wrap(clipboard, 'writeText', (write, self, args) => {
    return tellIsolated(`${channel}:write`, String(args[0])) ? apply(write, self, args) : Promise.resolve();
  });
  wrap(clipboard, 'write', async (write, self, args) => {
    const item = [...args[0]].find(each => each.types.includes('text/plain'));
    const text = item ? await (await item.getType('text/plain')).text() : '';
    return tellIsolated(`${channel}:write`, text) ? apply(write, self, args) : undefined;
  });

  // A page may accept every drop, only to keep the browser from opening the file. One that wants the files reads them.
  for (const name of ['files', 'items']) {
    const property = Object.getOwnPropertyDescriptor(DataTransfer.prototype, name) ?? {};
    wrap(property, 'get', (get, self, args) => (window.event?.type === 'drop' && tellIsolated(`${channel}:dropped`, null), apply(get, self, args)));
    Object.defineProperty(DataTransfer.prototype, name, property);
  }
}
