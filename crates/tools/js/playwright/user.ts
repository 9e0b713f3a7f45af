import { expect, test, type Frame, type FrameLocator, type Locator, type Page, type Request } from '@playwright/test';

type Scope = Frame | FrameLocator | Locator;
type Find = (within: Scope) => Locator;

/** Matches a name whatever its case, and whatever signs or counts stand around it. */
function named(name: string): RegExp {
  // Quotes would end the selector that Playwright builds from the expression, so every sign is written as its code.
  const words = name.split(/\s+/).map(word => word.replace(/[!-/:-@[-`{-~]/g, sign => `\\x${sign.charCodeAt(0).toString(16)}`));
  return new RegExp(`^[^\\p{L}\\p{N}]*${words.join('\\s*')}(?![\\p{L}\\p{N}])\\P{L}*$`, 'iu');
}

/** The element that shows these words, or is labelled with them. */
function text(within: Scope, words: string): Locator {
  const labelled = within.getByLabel(words, { exact: true }).and(within.locator(':not(input, select, textarea)'));
  // A dropdown holds its closed menu beside its own words, so its whole text does not match.
  const withOwnText = within.locator(`text=${JSON.stringify(words)}`);
  return within.getByText(named(words)).or(withOwnText).or(labelled);
}

/** A text field by its name. Playwright gives no role to some, such as a date field. */
function textbox(within: Scope, name: string): Locator {
  return within.getByRole('textbox', { name: named(name) }).or(within.getByLabel(named(name)).and(within.locator('input')));
}

/** Matches an address that holds the pattern, in which `*` stands for any text. */
function like(pattern: string): RegExp {
  const pieces = pattern.split('*').map(piece => piece.replace(/[.+?^${}()|[\]\\/]/g, '\\$&'));
  return new RegExp(pieces.join('.*') + (pieces.length > 1 ? '(\\?.*)?$' : ''));
}

/** For an assertion inside a retry of its own. */
const SOON = { timeout: 200 };

/** Asserts that each match shows these words. */
async function shows(matches: Locator, words: string): Promise<void> {
  await Promise.all((await matches.all()).map(match => expect(match).toContainText(words, { ...SOON, ignoreCase: true, useInnerText: true })));
}

/** Asserts that each match holds this value. That of a dropdown or an editor is what it shows. */
async function holds(matches: Locator, value: string): Promise<void> {
  const held = await matches.evaluateAll(fields => fields.map(field => {
    if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map(option => option.label).join(', ');
    return field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : (field as HTMLElement).innerText.trim();
  }));
  expect(held).toEqual(held.map(() => value));
}

function secret(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new Error(`the environment variable ${name} is not set`);
  return value;
}

/** Acts as a person would: on what is visible, in any frame, and only once the page has settled. */
class User {
  page: Page;
  tabs: Page[];
  private loading = new Set<Request>();
  private answers: { accept: boolean; text?: string }[] = [];

  constructor(page: Page) {
    [this.page, this.tabs] = [page, [page]];
    const context = page.context();
    context.on('page', tab => this.tabs.push(tab));
    context.on('request', request => ['document', 'fetch', 'xhr'].includes(request.resourceType()) && this.loading.add(request));
    context.on('requestfinished', request => this.loading.delete(request));
    context.on('requestfailed', request => this.loading.delete(request));
    context.on('dialog', dialog => {
      const asks = ['confirm', 'prompt'].includes(dialog.type());
      const answer = asks ? this.answers.shift() : { accept: true, text: undefined };
      return answer?.accept ? dialog.accept(answer.text) : dialog.dismiss();
    });
  }

  /** Sets the answer to the next `confirm` or `prompt`. */
  willAnswer(accept: boolean, text?: string): void {
    this.answers.push({ accept, text });
  }

  /** Waits until no request has been under way for a moment. One that outlasts the wait is a poll. */
  async settle(): Promise<void> {
    const until = Date.now() + 5000;
    for (let quiet = 0; quiet < 4 && Date.now() < until; quiet = this.loading.size > 0 ? 0 : quiet + 1) {
      await new Promise(resolve => setTimeout(resolve, 50));
    }
    this.loading.clear();
    if (!this.page.isClosed()) await this.page.waitForLoadState('load', { timeout: 5000 }).catch(() => undefined);
  }

  /** The visible matches: those in an open dialog, or else those in the first frame that has any. */
  async matches(find: Find): Promise<Locator> {
    const scopes = this.page.frames().flatMap(frame => [frame.locator('dialog, [role=dialog], [role=alertdialog], .modal').filter({ visible: true }), frame]);
    const all = scopes.map(scope => find(scope).filter({ visible: true }));
    const counts = await Promise.all(all.map(matches => matches.count().catch(() => 0)));
    return all[counts.findIndex(count => count > 0)] ?? find(this.page.mainFrame()).filter({ visible: true });
  }

  /** Waits for a match. A hidden one will do for a control that is used through its label or a button. */
  async find(find: Find, { orHidden = false } = {}): Promise<Locator> {
    let found = find(this.page.mainFrame());
    await expect(async () => {
      const visible = await this.matches(find);
      found = orHidden && (await visible.count()) === 0 ? find(this.page.mainFrame()) : visible;
      expect(await found.count(), String(found)).toBeGreaterThan(0);
    }).toPass({ timeout: 10_000, intervals: [50] });
    return found;
  }

  /** Runs one step on an element, and waits for what it started. */
  async on(find: Find, step: (element: Locator) => Promise<unknown>): Promise<void> {
    await step(await this.find(find));
    await this.settle();
  }

  /** Retries an assertion on the visible matches. */
  async sees(find: Find, check: (matches: Locator) => Promise<unknown>): Promise<void> {
    await expect(async () => check(await this.matches(find))).toPass({ timeout: 10_000 });
  }

  async fill(find: Find, value: string, { submit = false } = {}): Promise<void> {
    const field = await this.find(find, { orHidden: true });
    const kind = await field.evaluate(element => {
      if (element.matches('select, [role=combobox]:not(input), [role=listbox]')) return 'choice';
      if (element.matches('[type=checkbox], [type=radio], [role=checkbox], [role=switch], [role=radio]')) return 'toggle';
      const { width, height } = element.getBoundingClientRect();
      return element.matches('input') || (element.matches('textarea') && width > 20 && height > 20) ? 'plain' : 'editor';
    });
    if (kind === 'choice') return this.select(find, [value]);
    if (kind === 'toggle') return this.check(find, value !== 'false');
    if (kind === 'plain') await field.fill(value);
    else {
      // An editor would indent and complete typed text, so it gets a paste.
      await field.focus();
      await this.page.keyboard.press('ControlOrMeta+A');
      const isTaken = await field.evaluate((element, text) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData('text/plain', text);
        return !element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
      }, value);
      if (!isTaken) await this.page.keyboard.insertText(value);
    }
    if (submit) await this.page.keyboard.press('Enter');
    await this.settle();
  }

  async check(find: Find, checked: boolean): Promise<void> {
    const box = await this.find(find, { orHidden: true });
    if ((await box.isChecked()) !== checked) {
      // A library may draw its own box over the real one.
      await box.click({ timeout: 1000 }).catch(() => box.press('Space'));
    }
    await expect(box).toBeChecked({ checked });
    await this.settle();
  }

  async select(find: Find, values: string[]): Promise<void> {
    const control = await this.find(find, { orHidden: true });
    if (await control.evaluate(element => element.matches('select'))) await control.selectOption(values);
    else {
      await control.click();
      for (const value of values) {
        await this.settle();
        if ((await this.option(control, value)) === undefined) await control.click();
        await expect.poll(() => this.option(control, value), { message: `no option ${value}` }).toBeDefined();
        await (await this.option(control, value))?.click();
      }
      await this.settle();
      // A list that takes several values stays open, and commits them when it is left.
      if (await this.option(control, values.at(-1) ?? '')) await this.page.keyboard.press('Tab');
    }
    await this.settle();
  }

  /** The visible option with this name. Some dropdowns give theirs no role, and keep them beside the control. */
  private async option(control: Locator, name: string): Promise<Locator | undefined> {
    const roles = ['option', 'menuitem', 'treeitem'] as const;
    const byRole = await this.matches(it => roles.map(role => it.getByRole(role, { name: named(name) })).reduce((all, one) => all.or(one)));
    const byText = text(control.locator('xpath=ancestor::*[position() <= 2]'), name).filter({ visible: true });
    if ((await byRole.count()) > 0) return byRole.first();
    return (await byText.count()) > 0 ? byText.last() : undefined;
  }

  async upload(find: Find, paths: string[]): Promise<void> {
    const element = await this.find(find, { orHidden: true });
    if (await element.evaluate(input => input.matches('input[type=file]'))) await element.setInputFiles(paths);
    else await (await Promise.all([this.page.waitForEvent('filechooser'), element.click()]))[0].setFiles(paths);
    await this.settle();
  }

  async download(find: Find, path?: string): Promise<void> {
    const link = await this.find(find);
    const [file] = await Promise.all([this.page.waitForEvent('download'), link.click()]);
    await file.saveAs(path ?? test.info().outputPath(file.suggestedFilename()));
  }

  /** Removes the cookies that a site gets, or only those with this name. */
  async clearCookies(site: URL, only?: string): Promise<void> {
    const context = this.page.context();
    const own = (await context.cookies()).filter(({ name, domain }) => name === (only ?? name) && `.${site.hostname}`.endsWith(domain.replace(/^\.?/, '.')));
    await Promise.all(own.map(({ name, domain, path }) => context.clearCookies({ name, domain, path })));
  }

  /** Goes on in a tab, counted from 1 in the order of opening. */
  async useTab(number: number): Promise<void> {
    await expect.poll(() => this.tabs.length).toBeGreaterThanOrEqual(number);
    this.page = this.tabs[number - 1] ?? this.page;
  }

  async closeTab(number?: number): Promise<void> {
    await (number ? this.tabs[number - 1] : this.page)?.close();
    if (this.page.isClosed()) this.page = this.tabs.findLast(tab => !tab.isClosed()) ?? this.page;
  }
}

export { SOON, User, holds, like, named, secret, shows, text, textbox };
