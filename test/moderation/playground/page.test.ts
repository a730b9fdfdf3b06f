import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';
import { afterAll, expect } from 'vitest';
import { loadAccurate } from '../../../src/accurate.js';
import { writeFolderAtomic } from '../../../src/common/atomic.js';
import { analyze, detect } from '../../../src/detect.js';
import { attributeName, describeVerdict } from '../../../src/display/verdict.js';
import { playgroundFiles } from '../../../src/moderation/playground/files.js';
import { serve } from '../../../src/moderation/playground/server.js';
import { describeFinding } from '../../../src/spans/segments.js';
import { scratchFolder } from '../../support/environment.js';
import { AWAY, expectFitsPhone, inEachBrowser, leaveAndReturn, PHONE } from '../../support/pages.js';

const files = playgroundFiles();
// Only the test that chooses the accurate detector needs its large script.
const fastOnly = { ...files, 'accurate.js': Buffer.alloc(0) };
const { server, url } = await serve({ ...fastOnly, ...AWAY }, 0);
afterAll(() => void server.close());

const marks = (page) =>
  page.locator('#marks mark').evaluateAll((all) => all.map((mark) => [mark.textContent, mark.dataset.finding]));
const expected = (text, options?) =>
  detect(text, options).map((span) => [text.slice(span.start, span.end), describeFinding(span)]);

async function ready(open, address = url, options = {}) {
  const opened = await open(address, options);
  await opened.page.getByRole('status').filter({ hasNotText: 'Loading' }).waitFor();
  return opened;
}

/** A click on the start of a mark puts the caret at the start of its span, and the mark has its label above it. */
async function expectOnItsWord(page, index, span) {
  const { x, y, height } = await page
    .locator('#marks mark')
    .nth(index)
    .evaluate((mark) => {
      mark.scrollIntoView({ block: 'center' });
      return mark.getClientRects()[0].toJSON();
    });
  await page.mouse.click(x + 1, y + height / 2);
  expect(await page.getByRole('textbox').evaluate((box) => box.selectionStart)).toBe(span.start);
  const above = (labels, mark) =>
    labels.some((label) => {
      const { left, right, bottom } = label.getBoundingClientRect();
      return left <= mark.x + 1 && mark.x < right && Math.abs(bottom - mark.y) < 2;
    });
  await expect.poll(() => page.locator('#labels span').evaluateAll(above, { x, y })).toBe(true);
}

inEachBrowser((test) => {
  test.once("by keyboard alone, it shows the library's spans, tags and probabilities", async (open) => {
    const { page } = await ready(open);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const tabTo = async (id) => {
      for (let tabs = 0; tabs < 10 && !(await page.locator(`#${id}:focus`).count()); tabs++) await press('Tab');
    };
    const text = '🙂 <b>Hi</b>, you idiot';
    await press('Tab', 'ControlOrMeta+A');
    await page.keyboard.type(text);
    expect(await marks(page)).toEqual(expected(text));
    const { words, spans } = analyze(text);
    const { start, end, label = '–', score } = spans.at(-1);
    const row = page.locator('#span-rows tr:last-child > *');
    expect(await row.allTextContents()).toEqual([text.slice(start, end), label, score.toFixed(2), `${start}–${end}`]);
    expect(await page.locator('#tokens bdi').allTextContents()).toEqual(words.map((word) => word.text));
    const tagOf = (word) => {
      const around = spans.find((span) => span.start < word.end && word.start < span.end);
      return around ? (around.start < word.start ? 'I' : 'B') : 'O';
    };
    expect(await page.locator('#tokens small').allTextContents()).toEqual(
      words.map((word) => `${tagOf(word)} ${word.score.toFixed(2)}`),
    );

    await tabTo('threshold');
    for (const [key, threshold] of Object.entries({ Home: 0.01, End: 0.99 })) {
      await press(key);
      expect(await marks(page)).toEqual(expected(text, { threshold }));
      expect(await page.locator('#code').textContent()).toContain(`detect(text, { threshold: ${threshold} })`);
    }
    await press('Shift+Tab', 'Enter');
    await tabTo('assume');
    await press('Space');
    expect(await marks(page)).toEqual(expected(text, { assumeToxic: true }));
    expect(await page.locator('#code').textContent()).toContain('detect(text, { assumeToxic: true })');
  });

  test.once('no text leaves the page, and none is stored', async (open) => {
    const { page, requests, errors } = await ready(open);
    await page.getByRole('textbox').fill('a secret, you idiot');
    expect(await marks(page)).toEqual(expected('a secret, you idiot'));
    for (const button of await page.getByRole('button').all()) await button.click();
    expect(requests.sort()).toEqual(['', 'playground.css', 'playground.js', 'weights.js'].map((name) => url + name));
    const kept = () => [location.href, document.cookie, localStorage.length, sessionStorage.length];
    expect(await page.evaluate(kept)).toEqual([url, '', 0, 0]);
    expect(await page.getByRole('textbox').evaluate((box) => box.spellcheck)).toBe(false);

    // The policy refuses even the page's own server.
    expect(errors).toEqual([]);
    await expect(page.evaluate((own) => fetch(own), url)).rejects.toThrow(/fetch/);
    await expect.poll(() => errors.join()).toContain('default-src');
    page.removeAllListeners('console');
    errors.length = 0;
  });

  test('from any folder, on a phone, the marks wrap as the text does', async (open) => {
    const folder = join(scratchFolder(), 'some/where');
    await writeFolderAtomic(folder, fastOnly);
    const { page } = await ready(open, pathToFileURL(join(folder, 'index.html')).href, PHONE);
    const text = `${'You are a stupid idiot.  '.repeat(12)}\n\t${'w'.repeat(200)}\nשלום idiot\n\n`;
    await page.getByRole('textbox').fill(text);
    expect(await marks(page)).toEqual(expected(text));
    const [needed, given] = await page.getByRole('textbox').evaluate((box) => {
      const height = box.clientHeight;
      box.style.height = '0';
      return [box.scrollHeight, height];
    });
    expect(Math.abs(needed - given)).toBeLessThan(3);
    await page.getByText('Your site’s rules').click();
    await expectFitsPhone(page);
  });

  test.once(
    'from a disk, the accurate detector loads when it is chosen, and typing does not wait for it',
    async (open) => {
      const folder = scratchFolder();
      await writeFolderAtomic(folder, files);
      const { page } = await ready(open, pathToFileURL(join(folder, 'index.html')).href);
      const accurate = await loadAccurate();
      const shown = (id) => expect.poll(() => page.locator(id).textContent());
      await page.getByLabel('Detector').selectOption('accurate');
      await shown('#model').toBe(accurate.analyze('').model);
      await shown('#code').toContain('await loadAccurate()');

      // A second key is taken while the worker still has the first text, whose answer is never shown.
      const text = 'Read it again, you id!ot.';
      const drawn = await page.getByRole('textbox').evaluate((box, last) => {
        for (const value of ['An earlier draft. '.repeat(20), last]) {
          box.value = value;
          box.dispatchEvent(new Event('input'));
        }
        const [marks, code, verdict] = ['marks', 'code', 'verdict'].map((id) => document.getElementById(id));
        const stale = [getComputedStyle(verdict).visibility, getComputedStyle(verdict.closest('.result')).opacity];
        return [marks.textContent, code.textContent.includes(last), ...stale];
      }, text);
      expect(drawn).toEqual([`${text}\n`, false, 'hidden', '0.3']);
      await shown('#code').toContain(text);
      const analysis = accurate.analyze(text);
      expect(await marks(page)).toEqual(
        analysis.spans.map((span) => [text.slice(span.start, span.end), describeFinding(span)]),
      );
      await shown('#verdict').toBe(describeVerdict(analysis));
      expect(await page.locator('#verdict').isVisible()).toBe(true);

      // A text that the worker refuses does not stop it.
      await page.getByLabel('Read it as').selectOption('username');
      await page.getByRole('textbox').fill('a'.repeat(1001));
      await shown('#status').toContain('Not checked: the user name has 1001 characters');
      await page.getByRole('textbox').fill(text);
      await page.getByLabel('Read it as').selectOption('');
      await shown('#status').toContain('Flagged');

      await page.getByLabel('Detector').selectOption('fast');
      await shown('#model').toBe(analyze('').model);
      expect(await marks(page)).toEqual(expected(text));
    },
  );

  test("the verdict has the site's own reasons, and Back leaves the controls and the result agreed", async (open) => {
    const { page } = await ready(open);
    const shown = () =>
      page.evaluate(() => {
        const [text, block, allow] = ['text', 'block', 'allow'].map((id) => document.getElementById(id).value);
        const levels = Array.from(document.querySelectorAll('#policy select'), ({ value }) => value);
        const [verdict, code] = ['verdict', 'code'].map((id) => document.getElementById(id).textContent);
        return { text, block, allow, levels, verdict, code };
      });
    await page.getByText('Your site’s rules').click();
    await page.getByLabel('Comment').fill('привет');
    expect((await shown()).verdict).toBe('not judged: another language');
    await page.getByLabel('Comment').fill('I like pineapple');
    await page.getByLabel('Block').fill('pineapple');
    await page.locator('#policy').getByLabel('insult').selectOption('false');
    expect((await shown()).verdict).toBe('flagged: block list');

    for (const cached of [true, false]) {
      await leaveAndReturn(page, cached);
      await expect.poll(async () => (await shown()).code).not.toBe('');
      const { text, block, levels, verdict, code } = await shown();
      const policy = levels[2] ? { insult: false } : undefined;
      expect([code.includes('"insult":false'), code.includes('block:')]).toEqual([Boolean(policy), Boolean(block)]);
      expect(verdict).toBe(describeVerdict(analyze(text, { policy, block: [block] })));
    }
  });

  test('a detector that failed to load is tried again when it is chosen again, or at a press', async (open) => {
    const folder = scratchFolder();
    await writeFolderAtomic(folder, { ...fastOnly, 'weights.js': Buffer.alloc(0) });
    const { page } = await ready(open, pathToFileURL(join(folder, 'index.html')).href);
    const says = (hasText) => page.getByRole('status').filter({ hasText }).waitFor();
    await says('weights.js is missing or damaged');
    await page.getByRole('textbox').fill('you idiot');
    await page.getByLabel('Detector').selectOption('accurate');
    await says('accurate.js is missing or damaged');

    writeFileSync(join(folder, 'weights.js'), files['weights.js']);
    await page.getByLabel('Detector').selectOption('fast');
    await says('Flagged');
    expect(await marks(page)).toEqual(expected('you idiot'));

    await page.getByLabel('Detector').selectOption('accurate');
    await says('accurate.js is missing or damaged');
    const worker = `onmessage = ({ ports }) => ports[0].postMessage({ analysis: ${JSON.stringify(analyze('you idiot'))} })`;
    writeFileSync(join(folder, 'accurate.js'), `toxspanWorker = ${JSON.stringify(worker)}`);
    await page.getByRole('button', { name: 'Try again' }).click();
    await says('Flagged');
    expect(await page.locator('#code').textContent()).toContain('loadAccurate');
  });

  test.once('a text past the limit is kept whole, and said to be unchecked', async (open) => {
    const { page } = await ready(open);
    const text = 'you idiot '.repeat(2001);
    await page.getByRole('textbox').fill(text);
    expect(await page.getByRole('status').textContent()).toContain(
      'Not checked: this page takes up to 20,000 characters',
    );
    expect([await marks(page), await page.getByRole('textbox').inputValue()]).toEqual([[], text]);
    await page.getByRole('textbox').fill('');
    expect(await page.getByRole('status').textContent()).toBe('0 spans found');
  });

  test.once('the flag and the attributes are those of the library, and the code shown runs', async (open) => {
    const { page } = await ready(open);
    for (const text of ['You stupid idiot, "quote" \\ \u202e`\nand more', 'The train leaves at nine.']) {
      await page.getByRole('textbox').fill(text);
      const { spans, flagged, attributes } = analyze(text);
      expect(await page.locator('#verdict').textContent()).toBe(describeVerdict(analyze(text)));
      expect((await page.getByRole('status').textContent()).startsWith('Flagged')).toBe(flagged);
      expect(await page.locator('#attributes li').allTextContents()).toEqual(
        Object.entries(attributes).map(([key, score]) => `${attributeName(key)} ${score.toFixed(2)}`),
      );
      const code = (await page.locator('#code').textContent()).replace(
        /^import (.*) from 'toxspan\/detect'/,
        'const $1 = library',
      );
      const result = runInNewContext(`${code}; [text, spans, flagged, attributes]`, { library: { analyze, detect } });
      expect(result).toEqual([text, spans, flagged, attributes]);
    }
  });

  test.once(
    'markup, user names, a policy and lists give what the library gives, and a refusal passes',
    async (open) => {
      const { page } = await ready(open, url, PHONE);
      const [box, status] = [page.getByLabel('Comment'), page.getByRole('status')];
      const shows = (text) => expect.poll(() => status.textContent()).toContain(text);
      const html = 'you <b>id</b>iot, you muppets\n\nEres un idiota y todo el mundo lo sabe';
      await box.fill(html);
      await page.getByLabel('Read it as').selectOption('html');
      expect(await marks(page)).toEqual(expected(html, { markup: 'html' }));
      expect(await page.locator('#span-rows mark').first().textContent()).toBe('idiot');
      await page.getByText('Your site’s rules').click();
      await page.locator('#policy').getByLabel('insult').selectOption('false');
      await page.getByLabel('Allow').fill('idiot, moron');
      expect(await page.locator('#allow-note').textContent()).toContain('give each a line');
      await page.getByLabel('Allow').fill('');
      await page.getByLabel('Block').fill('*pet');
      await shows('Not checked: block, line 1');
      const fault = await page.locator('#block[aria-invalid=true] + .notice').evaluate((notice) => {
        const { top } = notice.getBoundingClientRect();
        return [notice.textContent.slice(0, 13), top > 0 && top < innerHeight];
      });
      expect(fault).toEqual(['block, line 1', true]);
      await page.getByLabel('Block').fill('\nmuppet*, threat');
      expect(await page.locator('#block-note').isVisible()).toBe(false);
      const block = [{ text: 'muppet', label: 'threat', match: 'prefix' }];
      const options = { markup: 'html', policy: { insult: false }, block };
      expect(await marks(page)).toEqual(expected(html, options));
      const code = (await page.locator('#code').textContent()).replace(/^import.*/, '');
      expect(runInNewContext(`${code}; spans`, { analyze, detect })).toEqual(detect(html, options));
      expect(await page.locator('#unscored-rows tr > *').allTextContents()).toEqual([
        html.slice(31),
        'another language',
        '31–69',
      ]);
      await shows('not judged: another language');
      await expectFitsPhone(page);

      await page.getByLabel('Read it as').selectOption('username');
      await box.fill('a'.repeat(1001));
      await shows('Not checked: the user name has 1001 characters');
      await box.fill('xXmuppetXx');
      await shows('Flagged, 1 span');
    },
  );

  test.once('in a long comment the marks lie on their words, and the results stay in sight', async (open) => {
    const { page } = await ready(open, url, { viewport: { width: 1100, height: 700 } });
    const lines = Array.from(
      { length: 250 },
      (_, i) => `Well${' so'.repeat(i % 23)}, you stupid idiot.${i % 40 ? ' ' : '\n'}`,
    );
    await page.getByRole('textbox').fill(lines.join(''));
    await page.keyboard.type('\n\nYou stupid idiot');
    const text = await page.getByRole('textbox').inputValue();
    const spans = detect(text);
    expect(spans.length).toBeGreaterThan(200);
    const inSight = (all) =>
      all.map((part) => part.getBoundingClientRect().bottom < innerHeight && part.getBoundingClientRect().top > 0);
    const parts = page.locator('#status, #threshold, #verdict, #span-rows tr:first-child, #marks mark:last-of-type');
    expect(await parts.evaluateAll(inSight)).toEqual(Array(5).fill(true));
    for (const width of [1100, 701, 320]) {
      await page.setViewportSize({ width, height: 700 });
      for (const index of [spans.length - 1, 111, 0]) await expectOnItsWord(page, index, spans[index]);
    }

    // What is laid out at each key does not grow with the text, and the rest is a press away.
    expect(await page.locator('#labels span, #span-rows tr, #tokens li').count()).toBeLessThan(170);
    while (await page.locator('#more-spans').isVisible()) await page.locator('#more-spans').click();
    expect(await page.locator('#span-rows tr').count()).toBe(spans.length);
  });

  test.once('an example does not lose what was typed, nor does going back', async (open) => {
    const { page } = await ready(open);
    const [box, back] = [page.getByRole('textbox'), page.getByRole('button', { name: 'Back to my text' })];
    await box.fill('my first draft');
    for (const name of ['Swearing', 'Harmless']) await page.getByRole('button', { name }).click();
    await box.fill('my second draft');
    await back.click();
    expect(await box.inputValue()).toBe('my first draft');
    await box.fill('');
    await back.click();
    expect([await box.inputValue(), await back.count()]).toEqual(['my second draft', 0]);
  });

  test.once('damaged weights are reported, and typing still works', async (open) => {
    const folder = scratchFolder();
    const damaged = `${files['weights.js']}`.replace(/[A-Za-z0-9+/]{200}/g, 'A'.repeat(200));
    await writeFolderAtomic(folder, { ...fastOnly, 'weights.js': Buffer.from(damaged) });
    const { page } = await ready(open, pathToFileURL(join(folder, 'index.html')).href);
    await page.getByRole('textbox').fill('you idiot');
    expect(await page.getByRole('status').textContent()).toMatch(/^The model could not be loaded \(.+\)/);
    expect(await page.locator('#verdict').isVisible()).toBe(false);
  });

  test.once('under "assume toxic", the slider shows the threshold that decides', async (open) => {
    const { page } = await ready(open);
    await page.getByRole('checkbox').check();
    // The likeliest text that is still unmarked is the one that a gate would hold back.
    const mild = 'odd lazy bad awful wrong weak poor naive childish rude boring greedy cheap selfish sad blind nasty';
    const [borderline] = mild
      .split(' ')
      .flatMap((word) => [`a ${word} plan`, `${word} people`])
      .map((text) => ({ text, ...analyze(text, { assumeToxic: true }) }))
      .filter(({ spans }) => spans.length === 0)
      .sort((a, b) => b.score - a.score);
    for (const text of [borderline?.text ?? 'Thank you', 'you idiot']) {
      await page.getByRole('textbox').fill(text);
      const shown = Number(await page.locator('#threshold').inputValue());
      const { words, spans } = analyze(text, { assumeToxic: true });
      expect(await marks(page)).toEqual(expected(text, { assumeToxic: true }));
      const unmarked = words.filter((word) => !spans.some(({ start, end }) => start < word.end && word.start < end));
      // The slider rounds to a hundredth.
      expect(unmarked.filter(({ score }) => score > shown + 0.005)).toEqual([]);
    }
  });
});
