// toxspan audit: checks a model for false alarms, for what it misses, and for blindness to disguises.
import { type Command, Option } from 'commander';
import { ToxspanError } from '../../common/errors.js';
import { note } from '../../display/messages.js';
import type { WideData } from '../../moderation/audit/audit.js';
import type { Split } from '../../moderation/audit/data.js';
import { openSystem } from '../../storage/open.js';
import { addTableOptions, choice, examples, readOptions, type TableFlags, wholeNumber } from '../options.js';
import { writeOutput } from '../output.js';
import { addModelOptions, type ModelFlags, systemChoice } from '../predictor.js';
import { addRuleOptions } from '../rules.js';
import { addDataOptions, type DataFlags, openData } from './data.js';

interface AuditFlags extends DataFlags, ModelFlags, TableFlags {
  split: Split;
  civil?: string;
  limit?: number;
  sample?: number;
  json?: boolean;
}

async function ownCivil(path: string, flags: AuditFlags): Promise<string[]> {
  const { readRows } = await import('../source.js');
  const texts: string[] = [];
  for await (const { text } of readRows(path, { ...readOptions(flags), requireSpans: false })) texts.push(text);
  if (texts.length === 0) throw new ToxspanError(`${path} holds no comments`);
  return texts;
}

/** Undefined, with a note, where the sets cannot be had: the rest of an audit needs only three of them. */
async function wideData(flags: AuditFlags): Promise<WideData | undefined> {
  const { CORPUS_SETS } = await import('../../detector/training/corpus/index.js');
  const { readWideData } = await import('../../moderation/audit/data.js');
  const folder = await openData(CORPUS_SETS, flags).catch((error) => {
    if (!(error instanceof ToxspanError)) throw error;
    note(`Sources, languages, names, slurs, dialect and dilution are left out: ${error.message}`);
  });
  return folder ? readWideData(folder, flags.split, flags.sample ?? flags.limit ?? Infinity) : undefined;
}

async function run(flags: AuditFlags): Promise<void> {
  const { audit } = await import('../../moderation/audit/audit.js');
  const { readAuditData } = await import('../../moderation/audit/data.js');
  const { renderAudit } = await import('../../moderation/audit/render.js');
  const { split, limit, sample = Infinity } = flags;
  const model = await openSystem(systemChoice(flags));
  const own = flags.civil === undefined ? undefined : await ownCivil(flags.civil, flags);
  const folder = await openData(
    ['semeval2021', 'identity-templates', ...(own ? [] : (['wikipedia-talk'] as const))],
    flags,
  );
  const { civil, identity, posts } = await readAuditData(folder, split, sample, own);
  const data = { civil: civil.slice(0, limit), identity, posts: posts.slice(0, limit) };
  const result = await audit(model, data, await wideData(flags));
  await writeOutput([flags.json ? `${JSON.stringify(result)}\n` : renderAudit(result)]);
}

export function addAudit(program: Command): void {
  const command = program
    .command('audit')
    .description(
      'check a model on public sources, languages, identity terms, names, slurs, dialect, dilution and disguises',
    )
    .addOption(choice('--split <split>', 'take test only for a final figure', ['dev', 'test']).default('dev'))
    .addOption(new Option('--dev', 'the same as --split dev').conflicts('split'))
    .option('--civil <file>', "your own site's civil comments, in place of Wikipedia's")
    .option('--sample <n>', 'draw at most n texts from each source and group, for a slow model', wholeNumber(10))
    .addOption(
      new Option('--limit <n>', 'take only the first n comments and posts, and n texts a source')
        .argParser(wholeNumber(10))
        .conflicts('sample'),
    )
    .option('--json', 'print one JSON object; a figure with no texts behind it is null');
  addTableOptions(addDataOptions(addRuleOptions(addModelOptions(command))))
    .addHelpText(
      'after',
      examples(
        'toxspan audit',
        'toxspan audit --split test --sample 500',
        'toxspan audit --model runs/mine --civil our-comments.csv --limit 500',
      ),
    )
    .action(run);
}
