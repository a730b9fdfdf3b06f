// Succeeds where `prepare` has nothing to do. npm runs it again before every `npx toxspan` in a clone, and twice in the
// fresh clone that it makes for an install from a git URL.
import { existsSync } from 'node:fs';

const again = process.env.npm_command === 'exec' || /[\\/]_cacache[\\/]tmp[\\/]git-clone[^\\/]*$/.test(process.cwd());
process.exitCode = again && existsSync('dist/cli.js') ? 0 : 1;
