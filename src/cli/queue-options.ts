// The options that toxspan queue and toxspan worker share.
import { Command, Option } from 'commander';
import { addModelOptions } from './predictor.js';

/** It has no default, so that texts go only where they were sent; and no parser, whose error would quote a password. */
export const redisOption = (): Option =>
  new Option('--redis <url>', 'the Redis or Valkey server, as redis://HOST:6379')
    .env('TOXSPAN_REDIS')
    .makeOptionMandatory();

export function addSomeModelOptions(command: Command, wanted: (name: string) => boolean): Command {
  for (const option of addModelOptions(new Command()).options) if (wanted(option.name())) command.addOption(option);
  return command;
}
