// A browser for AI agents. Each `Browser` starts the tabwire program, and sends it actions.

/// <reference lib="esnext.disposable" preserve="true" />

import { Actions } from './actions.js';
import { Connection } from './connection.js';
import { installed, spell } from './program.js';
import { type Abortable, type Failure, type Result, TabwireError, type Tool, type ToolResult } from './results.js';
import type { Settings } from './settings.js';

export type * from './actions.js';
export { type Abortable, type Result, type Settings, TabwireError, type Tool, type ToolResult };

/** The settings win over the environment and the settings files. */
export interface Options extends Settings {
  /** The tabwire program, in place of the package's own. */
  binary?: string;
  /** More environment variables for it, such as keys and the values of secrets. */
  env?: Record<string, string>;
}

type Content = { type: 'text'; text: string } | { type: 'image'; mimeType: string; data: string };

/** False for an array, and for a value that stands for text, such as a `URL`. */
function isPlainObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !('toJSON' in value);
}

/** A browser with a method for each action. */
export class Browser extends Actions {
  readonly #connection: Connection;

  private constructor(connection: Connection) {
    super();
    this.#connection = connection;
  }

  /** Starts the program. The browser itself starts with the first action that needs it. */
  static async start({ binary, env, ...settings }: Options = {}): Promise<Browser> {
    const { flags, variables } = spell(settings);
    const connection = new Connection(binary ?? installed(), flags, { ...process.env, ...env, ...variables });
    const clientInfo = { name: 'tabwire-typescript', version: '1' };
    try {
      await connection.request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
    } catch (error) {
      await connection.close();
      throw error;
    }
    connection.send({ method: 'notifications/initialized' });
    return new Browser(connection);
  }

  /** Runs an action that is given as `tabwire run` takes it. */
  async call(action: { action: string; [argument: string]: unknown }, { signal }: Abortable = {}): Promise<Result> {
    const { json } = await this.#connection.request<{ json: string }>('tabwire/act', action, signal);
    const result = JSON.parse(json) as Result & ({ ok: true } | { ok: false; error: Failure });
    if (!result.ok) throw new TabwireError(result.error, result);
    return result;
  }

  /** The tools to offer a model. */
  async tools(): Promise<Tool[]> {
    type Listed = { name: string; description: string; inputSchema: Tool['input_schema'] };
    const { tools } = await this.#connection.request<{ tools: Listed[] }>('tools/list', {});
    return tools.map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema }));
  }

  /** Runs a model's call of a tool, with arguments that may be JSON text. A failed action is a result, and throws nothing. */
  async dispatch(name: string, input: unknown, { signal }: Abortable = {}): Promise<ToolResult> {
    try {
      const call = { name, arguments: typeof input === 'string' ? (JSON.parse(input || '{}') as unknown) : input };
      if (call.arguments !== undefined && !isPlainObject(call.arguments)) throw new SyntaxError('the arguments are not a JSON object');
      const { content, isError } = await this.#connection.request<{ content: Content[]; isError: boolean }>('tools/call', call, signal);
      const text = content.flatMap(part => (part.type === 'text' ? [part.text] : [])).join('\n');
      const images = content.flatMap(part => (part.type === 'image' ? [{ mimeType: part.mimeType, data: part.data }] : []));
      return { text, isError, images };
    } catch (error) {
      const fault = error instanceof SyntaxError ? { code: 'invalid_arguments', message: error.message, hint: 'call again' } : error;
      const { code, message, hint } = (fault ?? {}) as Failure;
      if (code !== 'invalid_arguments' && code !== 'limit_exceeded') throw error;
      return { text: `error ${code}: ${message}\nhint: ${hint}`, isError: true, images: [] };
    }
  }

  /** Ends the program and its browser. */
  close(): Promise<void> {
    return this.#connection.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  protected act(action: string, positionals: string[], given: unknown[]): Promise<Result> {
    const last = given.at(-1);
    const hasOptions = isPlainObject(last);
    const { signal, ...named }: Abortable = hasOptions ? last : {};
    const values = hasOptions ? given.slice(0, -1) : given;
    if (values.slice(positionals.length).some(value => value !== undefined)) {
      return Promise.reject(new TypeError(`${action} takes ${positionals.length ? `only ${positionals.join(', ')}` : 'nothing'} by position; name the rest in an object`));
    }
    const placed = values.flatMap((value, at) => (value === undefined ? [] : [[positionals[at], value] as const]));
    return this.call({ ...named, ...Object.fromEntries(placed), action }, { signal });
  }
}
