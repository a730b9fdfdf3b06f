// A shell in which the docs' commands run as they are written, but at a small size: the public data is made up, the
// detectors' written texts are few, and each large encoder is a tiny one.
import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { writeData } from '../research/experiments/data.js';
import { fixture } from '../steps/encoders/transformer/support.js';
import { bundleCommand } from '../support/command.js';
import { root, scratchFolder } from '../support/environment.js';

/** Each takes a module's place, and may use it as `real`. */
const STAND_INS = {
  'datasets/public/download': 'export const fetchData = async () => process.env.TOXSPAN_DATA;',
  'detector/training/written/index':
    'export const writtenTexts = () => real.writtenTexts().filter((_, i) => i % 40 === 0);',
};

const standIns = {
  name: 'stand-ins',
  setup(bundler) {
    for (const [name, code] of Object.entries(STAND_INS)) {
      const path = join(root, `src/${name}.ts`);
      const contents = `import * as real from '${path}?real'; export * from '${path}?real'; ${code}`;
      bundler.onLoad({ filter: new RegExp(`/src/${name}\\.ts$`) }, ({ suffix }) => (suffix ? undefined : { contents }));
    }
  },
};

export const smallCommand = (outdir) => bundleCommand(root, outdir, [standIns]);

/** A folder of a model's name comes before the hub. */
const ENCODERS = {
  'sentence-transformers/all-MiniLM-L6-v2': 'bert',
  'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2': 'xlm-roberta',
  'google-bert/bert-base-cased': 'bert',
  'distilbert/distilbert-base-uncased': 'distilbert',
  'FacebookAI/roberta-base': 'roberta',
  'albert/albert-base-v2': 'albert',
  'xlnet/xlnet-large-cased': 'xlnet',
};

/** Runs a command, which must then have printed something, or have written all that it was told to. */
const CHECKED = `case "$3" in worker | serve) exec "$@" ;; esac
set -eo pipefail
"$@" | tee "$PRINTED"
made=()
for word in "$@"; do
  case "$flag" in --out | --output | --report) made+=("$word") ;; esac
  flag=$word
done
for path in "\${made[@]:-$PRINTED}"; do
  [ -n "$(find "$path" -type f -size +0)" ] || { echo "nothing came of $*" >&2; exit 1; }
done`;

/** A line `# => text` must be in what the command before it printed. In it, … stands for any text. */
const withChecks = (script) =>
  script.replace(/^# => (.+)$/gm, (_, text) => {
    const pattern = text
      .replace(/[\\^$.*[]/g, '\\$&')
      .replaceAll('…', '.*')
      .replaceAll("'", `'"'"'`);
    return `grep -qe '${pattern}' "$PRINTED" || { cat "$PRINTED" - <<< 'lacks ${pattern}' >&2; exit 1; }`;
  });

/** A tiny detector takes the accurate one's place, unless the command's output is checked. */
const withTinyAccurate = (script) =>
  script.replace(
    /--(?:accurate|(encoder) accurate)\b(?!.*\n# =>)/g,
    (_, flag = 'model') => `--${flag} "${join(root, 'test/storage/fixtures/detector-3')}"`,
  );

export async function runShell(script, { command, cwd, env = {} }) {
  const place = (name) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    return join(cwd, name);
  };
  for (const [name, family] of Object.entries(ENCODERS)) symlinkSync(fixture(family), place(name));
  writeFileSync(place('.cache/glove-100d.txt'), 'you 0.1 0.2\nfool 0.9 -0.4\nidiot 0.8 -0.5\nfriend -0.7 0.3\n');
  const programs = {
    npx: `[ "$1" = toxspan ] && shift && exec checked "${process.execPath}" "${command}" "$@"`,
    // That is what runs these tests.
    npm: '[ "$*" = test ]',
    node: `exec checked "${process.execPath}" --import "${createRequire(import.meta.url).resolve('tsx')}" "$@"`,
    checked: CHECKED,
  };
  for (const [name, code] of Object.entries(programs))
    writeFileSync(place(`.bin/${name}`), `#!/usr/bin/env bash\n${code}\n`, { mode: 0o755 });
  const all = {
    ...process.env,
    PATH: join(cwd, '.bin') + delimiter + process.env.PATH,
    TOXSPAN_DATA: writeData(scratchFolder()),
    TSX_TSCONFIG_PATH: join(root, 'test/examples/tsconfig.json'),
    PRINTED: join(cwd, '.bin/printed'),
    ...env,
  };
  return promisify(execFile)(
    'bash',
    ['-ec', `trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n${withChecks(withTinyAccurate(script))}`],
    {
      cwd,
      env: all,
      maxBuffer: 2 ** 26,
    },
  );
}
