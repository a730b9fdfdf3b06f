import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { analyze } from '../../src/detect.js';
import { readPolicy } from '../../src/moderation/rule-files.js';
import { root, scratchFolder } from '../support/environment.js';
import { toxspan } from './run.js';

test('tune writes a policy that --policy reads, and that keeps what the site keeps', async () => {
  const output = join(scratchFolder(), 'policy.json');
  const input = `${readFileSync(join(root, 'examples/forum.csv'))}Not yet seen,\nOdd,maybe\n`;
  const flags = ['--from', 'csv', '--false-alarms', '10%', '--skip-invalid', '--output', output];
  const { code, stdout, stderr } = await toxspan(['tune', '-', ...flags], { input });
  expect(code).toBe(0);
  expect(stderr).toMatch(
    /line 116: decision must be.*skipped 1 of 115.*80 kept and 33 removed .*"decision".*1 undecided/s,
  );
  expect(stdout).toMatch(/54 kept and 22 removed.*Caught, of 11 removed +[\d.]+% \([\d.]+ to [\d.]+\).*of 26 kept/s);
  const policy = await readPolicy(output);
  const texts = ['this game is fucking great', 'you are an idiot'];
  expect(texts.map((text) => analyze(text, { policy }).flagged)).toEqual([false, true]);
});
