// Succeeds where `prepare` has nothing to do: in a clone, npm runs it again before every `npx toxspan`.
import { existsSync } from 'node:fs';

process.exitCode = process.env.npm_command === 'exec' && existsSync('dist/cli.js') ? 0 : 1;
