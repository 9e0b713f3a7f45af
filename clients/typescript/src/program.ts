// Finds the tabwire program, and spells the caller's settings for it.

import { createRequire } from 'node:module';

import { TabwireError } from './results.js';
import { FLAGS, type Settings, VARIABLES } from './settings.js';

/** The program in this platform's package. PATH is not searched, because the launcher is on it under the same name. */
export function installed(): string {
  const name = `tabwire-${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/${process.platform === 'win32' ? 'tabwire.exe' : 'tabwire'}`);
  } catch {
    throw new TabwireError({
      code: 'launch_failed',
      message: `the package ${name}, which holds the program for this system, is not installed`,
      hint: 'install tabwire again with its optional dependencies, or build the program with cargo',
    });
  }
}

export function spell(settings: Settings): { flags: string[]; variables: Record<string, string> } {
  const flags: string[] = [];
  const variables: Record<string, string> = {};
  const spelt = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  for (const [name, value] of Object.entries(settings) as [string, unknown][]) {
    const [variable, list] = [VARIABLES.get(name), FLAGS.get(name)];
    if (!variable && !list) throw new TypeError(`there is no setting ${JSON.stringify(name)}`);
    if (value == null) continue;
    // The program takes an empty variable for no setting at all, and a guard must not vanish that way.
    if (value === '') throw new TypeError(`the setting ${name} is empty`);
    // Such a value may hold a key, which every user of the machine could read on a command line.
    if (variable) variables[variable] = spelt(value);
    if (list) {
      const items = [value].flat();
      flags.push(...(list.isRepeated ? items : [items]).map(item => `${list.flag}=${spelt(item)}`));
    }
  }
  return { flags, variables };
}
