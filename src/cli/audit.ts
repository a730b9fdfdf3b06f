// toxspan audit: checks a model for false alarms, and for blindness to disguises.
import { join } from 'node:path';
import type { Command } from 'commander';
import { ToxspanError } from '../common/errors.js';
import { openSystem } from '../storage/open.js';
import { addDataOptions, type DataFlags, openData } from './data.js';
import { addTableOptions, choice, examples, readOptions, type TableFlags, wholeNumber } from './options.js';
import { writeOutput } from './output.js';
import { addModelOptions, type ModelFlags, systemChoice } from './predictor.js';

interface AuditFlags extends DataFlags, ModelFlags, TableFlags {
  split: 'dev' | 'test';
  civil?: string;
  limit?: number;
  json?: boolean;
}

async function ownCivil(path: string, flags: AuditFlags): Promise<string[]> {
  const { readRows } = await import('./source.js');
  const texts: string[] = [];
  for await (const { text } of readRows(path, { ...readOptions(flags), requireSpans: false })) texts.push(text);
  if (texts.length === 0) throw new ToxspanError(`${path} holds no comments`);
  return texts;
}

async function run(flags: AuditFlags): Promise<void> {
  const { audit } = await import('../research/audit/audit.js');
  const { renderAudit } = await import('../research/audit/render.js');
  const { readCivil } = await import('../datasets/civil.js');
  const { readIdentity } = await import('../datasets/identity.js');
  const { readDataset } = await import('../datasets/read.js');
  const { split, limit } = flags;
  const model = await openSystem(systemChoice(flags));
  const own = flags.civil === undefined ? undefined : await ownCivil(flags.civil, flags);
  const folder = await openData(
    ['semeval2021', 'identity-templates', ...(own ? [] : (['wikipedia-talk'] as const))],
    flags,
  );
  const result = await audit(model, {
    civil: (own ?? (await readCivil(folder))[split]).slice(0, limit),
    identity: (await readIdentity(folder))[split],
    posts: (await readDataset(join(folder, 'semeval2021', split === 'dev' ? 'tsd_trial.csv' : 'tsd_test.csv'))).slice(
      0,
      limit,
    ),
  });
  await writeOutput([flags.json ? `${JSON.stringify(result)}\n` : renderAudit(result)]);
}

export function addAudit(program: Command): void {
  const command = program
    .command('audit')
    .description('check a model on civil comments, identity sentences and disguised words')
    .addOption(choice('--split <split>', 'take dev while you choose settings', ['dev', 'test']).default('test'))
    .option('--civil <file>', "your own site's civil comments, in place of Wikipedia's")
    .option('--limit <n>', 'take only the first n comments and posts, for a slow model', wholeNumber(10))
    .option('--json', 'print one JSON object');
  addTableOptions(addDataOptions(addModelOptions(command)))
    .addHelpText(
      'after',
      examples('toxspan audit', 'toxspan audit --model runs/mine --civil our-comments.csv --limit 500'),
    )
    .action(run);
}
