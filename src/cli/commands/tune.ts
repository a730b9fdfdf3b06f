// toxspan tune: learns a policy from comments that a site kept or removed.
import { setImmediate } from 'node:timers/promises';
import { type Command, InvalidArgumentError } from 'commander';
import { OptionError, ToxspanError } from '../../common/errors.js';
import type { Judged, JudgingPredictor } from '../../detector/predictor.js';
import { note, warn } from '../../display/messages.js';
import type { Decision } from '../../moderation/tuning/decisions.js';
import type { Judge } from '../../moderation/tuning/tune.js';
import { holdsDetector } from '../../storage/detector-folder.js';
import { openSystem, type SystemChoice } from '../../storage/open.js';
import { addDecisionOptions, type DecisionFlags, openDecisions } from '../decisions.js';
import { ForeignRows } from '../foreign-rows.js';
import { choice, examples } from '../options.js';
import { isFile, writeOutput } from '../output.js';
import { refuseOverwriting } from '../overwriting.js';
import { addTextOptions } from '../predictor.js';
import { addRuleOptions } from '../rules.js';

interface TuneFlags extends DecisionFlags, Pick<SystemChoice, 'accurate' | 'allow' | 'block' | 'markup' | 'username'> {
  falseAlarms: number;
  model?: string;
  output?: string;
  json?: boolean;
}

/** Rows between two looks at the progress bar, and at Ctrl-C. */
const BATCH = 32;

function share(value: string): number {
  const number = Number(value.replace(',', '.').replace(/%\s*$/, '')) / (value.includes('%') ? 100 : 1);
  if (number > 0 && number < 1) return number;
  throw new InvalidArgumentError('It must be above 0 and below 1, such as 0.02 or 2%.');
}

function judging(
  { accurate, model, allow, block, markup, username }: TuneFlags,
  foreign: ForeignRows,
): Judge<Decision> {
  const seen = new Set<string>();
  return async (rows, policy = {}) => {
    const { startProgress } = await import('../../common/progress.js');
    // Only a lone detector opens with a policy.
    const { judge } = (await openSystem({
      accurate,
      model: model ? [model] : [],
      allow,
      block,
      policy,
      markup,
      username,
    })) as Required<JudgingPredictor>;
    const bar = startProgress('Judging', rows.length);
    const verdicts: Judged[] = [];
    for (let at = 0; at < rows.length; at += BATCH) {
      verdicts.push(...(await judge(rows.slice(at, at + BATCH))));
      bar.update(verdicts.length, 'rows');
      await setImmediate();
    }
    bar.stop();
    for (const [i, row] of rows.entries()) {
      if (!seen.has(row.text)) foreign.add(row, verdicts[i].unscored);
      seen.add(row.text);
    }
    return verdicts;
  };
}

async function run(file: string, flags: TuneFlags): Promise<void> {
  const { model, output } = flags;
  if (model !== undefined && flags.accurate) throw new OptionError('give --accurate or --model, not both');
  if (model !== undefined && !holdsDetector(model)) throw new ToxspanError(`${model} is no detector's folder`);
  refuseOverwriting('--output', output, { models: model ? [model] : [], inputs: [file] });
  const { renderTuned, tunePolicy } = await import('../../moderation/tuning/tune.js');
  const foreign = new ForeignRows();
  const { checkDirection } = await import('../../moderation/tuning/decisions.js');
  const [decisions, judge] = [await openDecisions(file, flags), judging(flags, foreign)];
  await checkDirection(decisions, judge);
  const tuned = await tunePolicy(decisions.rows, flags.falseAlarms, judge);
  foreign.report();
  await writeOutput([`${flags.json ? JSON.stringify(tuned) : JSON.stringify(tuned.policy, null, 2)}\n`], output);
  if (isFile(output)) await writeOutput([renderTuned(tuned)]);
  else if (!flags.json) note(renderTuned(tuned).trimEnd());
  if (tuned.falseAlarms.interval[0] > flags.falseAlarms)
    warn('the held-out comments have more false alarms than you accept');
}

export function addTune(program: Command): void {
  const command = program
    .command('tune')
    .description('learn a policy from comments that your site kept or removed')
    .argument(
      '<file>',
      "the review page's file, or any with a text and a decision a row; a folder; or - for standard input",
    )
    .option('--false-alarms <share>', 'the share of kept comments that may be flagged', share, 0.05)
    .option('--text-column <name>', 'the column or key with the text (default: text)')
    .addOption(
      choice('--from <format>', "the input's format, if its name and first lines do not tell", ['csv', 'jsonl']),
    )
    .option('--accurate', 'tune for the accurate detector')
    .option('--model <dir>', 'tune for a detector of your own')
    .option('--output <file>', 'write the policy here')
    .option('--json', 'one JSON object with the policy and the rates; --policy reads it too');
  addRuleOptions(addTextOptions(addDecisionOptions(command)), ['allow', 'block'])
    .addHelpText(
      'after',
      examples(
        'toxspan tune moderated.csv --false-alarms 2% --output policy.json',
        'toxspan detect --policy policy.json "you are an idiot"',
      ),
    )
    .action(run);
}
