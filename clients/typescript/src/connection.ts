// JSON-RPC with the program, over its standard input and output.

import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';

import { type Failure, TabwireError } from './results.js';

/** How long the program may take to close its browser and finish its recordings. */
const CLOSE_MS = 60_000;
const INTERNAL_ERROR = -32603;
const TOO_LARGE = 'limit_exceeded: ';

type Message = { ok: false; error: Failure } | { id?: number; result?: unknown; error?: { code: number; message: string } };

/** Refuses what `JSON.stringify` would drop or turn into null, since the action would then run with a default. */
function exactly(name: string, value: unknown): unknown {
  const isLost = typeof value === 'function' || typeof value === 'symbol' || (typeof value === 'number' && !Number.isFinite(value));
  if (isLost) throw new TypeError(`${name} is ${typeof value === 'number' ? value : `a ${typeof value}`}, which cannot be sent as JSON`);
  return value;
}

/** Any number of requests may be open at once. */
export class Connection {
  readonly #program: ChildProcessByStdio<Writable, Readable, null>;
  readonly #open = new Map<number, { resolve(result: unknown): void; reject(reason: unknown): void }>();
  readonly #ended: Promise<void>;
  #ending: TabwireError | undefined;
  #lastId = 0;

  constructor(binary: string, flags: string[], env: NodeJS.ProcessEnv) {
    // In a group of its own, the program outlives a Ctrl-C that the caller handles.
    const detached = process.platform !== 'win32';
    this.#program = spawn(binary, ['mcp', '--json', ...flags], { env, detached, windowsHide: true, stdio: ['pipe', 'pipe', 'inherit'] });
    // A program that has ended is noticed below, where the reason is known too.
    this.#program.stdin.on('error', () => {});
    this.#program.on('error', ({ message }) => {
      this.#end({ code: 'launch_failed', message: `cannot run ${binary}: ${message}`, hint: 'check the option binary' });
    });
    createInterface({ input: this.#program.stdout }).on('line', line => this.#receive(line));
    this.#ended = new Promise<void>(resolve => this.#program.on('close', () => resolve())).then(() => {
      this.#end({ code: 'session_lost', message: 'the tabwire program has ended', hint: 'start a new Browser' });
    });
  }

  async request<Reply>(method: string, params: object, signal?: AbortSignal): Promise<Reply> {
    signal?.throwIfAborted();
    if (this.#ending) throw this.#ending;
    const id = ++this.#lastId;
    const abort = (): void => this.#cancel(id, signal?.reason);
    try {
      return (await new Promise<unknown>((resolve, reject) => {
        this.#open.set(id, { resolve, reject });
        this.#keepAlive(true);
        signal?.addEventListener('abort', abort);
        this.send({ id, method, params });
      })) as Reply;
    } finally {
      signal?.removeEventListener('abort', abort);
      this.#open.delete(id);
      this.#keepAlive(this.#open.size > 0 || this.#ending !== undefined);
    }
  }

  send(message: object): void {
    this.#program.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message }, exactly)}\n`);
  }

  /** Stops what is running, and resolves once the program and its browser have ended. */
  async close(): Promise<void> {
    this.#end({ code: 'session_lost', message: 'this Browser is closed', hint: 'start a new one' });
    this.#program.stdin.end();
    const timer = setTimeout(() => this.#program.kill('SIGKILL'), CLOSE_MS);
    await this.#ended;
    clearTimeout(timer);
  }

  /** An idle browser does not hold Node.js up. When that exits, the program sees its input end and follows. */
  #keepAlive(isNeeded: boolean): void {
    for (const handle of [this.#program, this.#program.stdin as Socket, this.#program.stdout as Socket]) {
      if (isNeeded) handle.ref();
      else handle.unref();
    }
  }

  #cancel(id: number, reason: unknown): void {
    this.send({ method: 'notifications/cancelled', params: { requestId: id } });
    this.#open.get(id)?.reject(reason);
  }

  #end(failure: Failure): void {
    this.#ending ??= new TabwireError(failure);
    for (const id of this.#open.keys()) this.#cancel(id, this.#ending);
  }

  #receive(line: string): void {
    let message: Message;
    try {
      message = JSON.parse(line) as Message;
    } catch {
      return this.#end({ code: 'launch_failed', message: 'the program does not answer as tabwire', hint: 'check the option binary' });
    }
    if ('ok' in message) return this.#end(message.error);
    const request = this.#open.get(message.id ?? 0);
    if (!message.error) return request?.resolve(message.result);
    request?.reject(new TabwireError(failureOf(message.error)));
  }
}

function failureOf({ code, message }: { code: number; message: string }): Failure {
  if (code === INTERNAL_ERROR) return { code: 'internal', message, hint: 'try again, and report it if it stays' };
  if (message.startsWith(TOO_LARGE)) return { code: 'limit_exceeded', message: message.slice(TOO_LARGE.length), hint: 'send less in one call' };
  return { code: 'invalid_arguments', message, hint: 'correct the call' };
}
