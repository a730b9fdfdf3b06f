// The options that give a detector a site's own rules. Each names a file, and holds its content when the command runs.
import { type Command, InvalidArgumentError } from 'commander';
import { OptionError } from '../common/errors.js';
import { refuseOverwriting } from './overwriting.js';

type RuleFiles = typeof import('../moderation/rule-files.js');

const listJson = async (files: RuleFiles, path: string): Promise<string> => JSON.stringify(await files.readList(path));

const RULES = {
  policy: {
    help: 'JSON with a threshold for each attribute, or false to let it pass; names may be in any case',
    read: (files: RuleFiles, path: string) => files.readPolicy(path),
  },
  allow: { help: 'words that are never marked, one a line', read: listJson },
  block: { help: 'words, links and mentions that are always marked, one a line', read: listJson },
};

type RuleName = keyof typeof RULES;

export interface RuleFlags {
  /** The name of each rule's file. */
  ruleFiles?: Partial<Record<RuleName, string>>;
}

/** A second file would take the first one's place in silence. */
function once(path: string, earlier?: string): string {
  if (earlier !== undefined) throw new InvalidArgumentError('It may be given only once.');
  return path;
}

/** Adds `--NAME <file>` for each of the rules. The files are read and checked before the command's action runs. */
export function addRuleOptions(command: Command, names = Object.keys(RULES) as readonly RuleName[]): Command {
  for (const name of names) command.option(`--${name} <file>`, RULES[name].help, once);
  return command.hook('preAction', async () => {
    const flags = command.opts<Partial<Record<RuleName | 'output' | 'report', string>>>();
    command.setOptionValue('ruleFiles', Object.fromEntries(names.map((name) => [name, flags[name]])));
    for (const name of names) {
      const path = flags[name];
      if (path === undefined) continue;
      if (path === '' || path === '-') throw new OptionError(`--${name} needs the name of a file`);
      for (const flag of ['output', 'report'] as const) refuseOverwriting(`--${flag}`, flags[flag], { inputs: [path] });
      command.setOptionValue(name, await RULES[name].read(await import('../moderation/rule-files.js'), path));
    }
  });
}
