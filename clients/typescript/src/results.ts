// What calls return and throw.

/** The result of an action, with the fields that `tabwire run` prints. The commonest are named here. */
export interface Result {
  url?: string;
  title?: string;
  /** What changed on the page, or the snapshot of a new one. */
  changes?: string;
  text?: string;
  value?: unknown;
  rows?: Record<string, unknown>[];
  path?: string;
  notes?: string[];
  [field: string]: unknown;
}

export interface Failure {
  code: string;
  message: string;
  hint: string;
  inputSent?: boolean;
}

/** A failed action. */
export class TabwireError extends Error {
  override readonly name = 'TabwireError';
  readonly code: string;
  readonly hint: string;
  /** Whether the page got input before the failure, if that is known. */
  readonly inputSent: boolean | undefined;
  /** The rest of what the action reported, such as the rows that were collected so far. */
  readonly result: Result;

  constructor(failure: Failure, result: Result = {}) {
    super(failure.message);
    this.code = failure.code;
    this.hint = failure.hint;
    this.inputSent = failure.inputSent;
    this.result = result;
  }
}

/** The definition of a tool, for a model. */
export interface Tool {
  name: string;
  description: string;
  input_schema: { type: 'object'; [keyword: string]: unknown };
}

/** What to show a model after its call of a tool. What a page wrote is marked as untrusted in `text`. */
export interface ToolResult {
  text: string;
  isError: boolean;
  /** Pictures, in base64. */
  images: { mimeType: string; data: string }[];
}

export interface Abortable {
  /** Stops the action. The call then rejects with the signal's reason. */
  signal?: AbortSignal;
}
