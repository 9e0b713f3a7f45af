#!/usr/bin/env node
// Runs the tabwire program in this process's place, as far as Node.js can.

import { spawn } from 'node:child_process';
import { constants } from 'node:os';

import { installed } from './program.js';
import { TabwireError } from './results.js';

function fail(error: unknown): void {
  console.error(error instanceof TabwireError ? `error: ${error.message}\nhint: ${error.hint}` : String(error));
  process.exitCode = 1;
}

try {
  const program = spawn(installed(), process.argv.slice(2), { stdio: 'inherit' });
  // On Windows the console tells the program too, and passing a signal on would kill it before it has closed its browser.
  const passOn = (signal: NodeJS.Signals): boolean => process.platform !== 'win32' && program.kill(signal);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, passOn);
  program.on('error', fail);
  program.on('exit', (status, signal) => {
    process.exitCode = signal ? 128 + constants.signals[signal] : (status ?? 1);
  });
} catch (error) {
  fail(error);
}
