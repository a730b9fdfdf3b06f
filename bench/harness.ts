// What a suite uses: it checks that we and a peer agree, times both in turns, and reports a row.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { fileAccess } from '../src/common/file-access.js';
import { gaussian, seededRandom } from '../src/kernels/random.js';
import { type PythonPeer, type Runner, startPython, Unavailable } from './python.js';
import { figure, type Message, type Timing } from './report.js';

export { Unavailable };

interface Title {
  work: string;
  peer: string;
  /** How many times faster we aim to be. "Within twice the peer's time" is 0.5. */
  goal?: number;
}

/** The body of an async function. Each call runs it in a new Node process, whose own start and end are not timed. */
interface Fresh {
  fresh: string;
}

export interface Comparison<Ours, Theirs> extends Title {
  ours: Fresh | (() => Ours | Promise<Ours>);
  theirs: Fresh | PythonPeer | (() => Theirs | Promise<Theirs>);
  /** Throws unless the first answers agree. A string that it returns is shown as the row's note. */
  agree(ours: Ours, theirs: Theirs): unknown;
  /** 15 if left out. */
  rounds?: number;
}

const WARM_UP_MS = 500;
const ROUND_MS = 40;
/** A library's threads spin for some milliseconds after its call, on cores that the other side's turn needs. */
const REST_MS = 30;

export function report(message: Message): void {
  process.send?.(message);
}

/** Reports a row that cannot run here. */
export function skip({ work, peer, goal }: Title, reason: string): void {
  console.error(`${work}: not run, ${reason}`);
  report({ work, peer, ratio: null, goal: goal ?? null, note: reason });
}

async function startLocal(run: () => unknown): Promise<Runner> {
  const time = async (calls: number): Promise<number> => {
    const start = performance.now();
    for (let call = 0; call < calls; call++) {
      const result = run();
      if (result instanceof Promise) await result;
    }
    return performance.now() - start;
  };
  const start = performance.now();
  return { answer: await run(), firstMs: performance.now() - start, time };
}

function startFresh({ fresh }: Fresh): Runner {
  const script = `const start = performance.now();
    const answer = await (async () => { ${fresh} })();
    console.log(JSON.stringify({ firstMs: performance.now() - start, answer }));`;
  const run = (): Omit<Runner, 'time'> =>
    JSON.parse(execFileSync(process.execPath, ['--input-type=module', '--eval', script], { encoding: 'utf8' }));
  const time = async (calls: number): Promise<number> =>
    Array.from({ length: calls }, run).reduce((sum, { firstMs }) => sum + firstMs, 0);
  return { ...run(), time };
}

async function startSide(side: Fresh | PythonPeer | (() => unknown)): Promise<Runner> {
  if (typeof side === 'function') return startLocal(side);
  return 'fresh' in side ? startFresh(side) : startPython(side);
}

/** Warms up, unless the first call was long enough for that, and returns how many calls fill a round. */
async function callsPerRound({ time, firstMs }: Runner): Promise<number> {
  let calls = 1;
  for (let spent = 0; firstMs < 4 * WARM_UP_MS && spent < WARM_UP_MS; ) {
    const elapsed = await time(calls);
    spent += elapsed;
    calls = Math.ceil((calls * ROUND_MS) / elapsed);
  }
  return calls;
}

export function summarise(times: number[]): Timing {
  const sorted = times.toSorted((a, b) => a - b);
  const [low, median, high] = [0.25, 0.5, 0.75].map((share) => {
    const at = share * (sorted.length - 1);
    return (sorted[Math.floor(at)] + sorted[Math.ceil(at)]) / 2;
  });
  return { median, low, high };
}

export async function compare<Ours, Theirs>(comparison: Comparison<Ours, Theirs>): Promise<void> {
  const { work, peer, goal = null, theirs, rounds = 15 } = comparison;
  let other: Runner | undefined;
  try {
    other = await startSide(theirs);
    const sides = [await startSide(comparison.ours), other];
    const note = await comparison.agree(sides[0].answer as Ours, other.answer as Theirs);
    const calls = [await callsPerRound(sides[0]), await callsPerRound(other)];
    const times: number[][] = [[], []];
    const threaded = 'python' in theirs && (theirs.threads ?? 1) > 1;
    // In turns, so that a busy spell of the machine slows both.
    for (let round = 0; round < rounds; round++) {
      for (const [side, { time }] of sides.entries()) {
        if (threaded) await setTimeout(REST_MS);
        times[side].push((await time(calls[side])) / calls[side]);
      }
    }
    const [our, their] = times.map(summarise);
    const ratio = their.median / our.median;
    console.error(`${work}: ${figure(our.median)} ms, ${peer} ${figure(their.median)} ms`);
    report({ work, peer, ratio, goal, ours: our, theirs: their, ...(typeof note === 'string' && { note }) });
  } catch (error) {
    if (!(error instanceof Unavailable)) throw new Error(`${work}, against ${peer}`, { cause: error });
    skip(comparison, error.message);
  } finally {
    other?.stop?.();
  }
}

type Numbers = number | ArrayLike<number> | readonly Numbers[];

function flatten(values: Numbers): number[] {
  return typeof values === 'number' ? [values] : Array.from(values as ArrayLike<Numbers>).flatMap(flatten);
}

/** Throws unless the numbers, however nested, differ by at most `tolerance`, which is relative for those above 1. */
export function assertClose(ours: Numbers, theirs: Numbers, tolerance: number): void {
  const [a, b] = [flatten(ours), flatten(theirs)];
  if (a.length !== b.length) throw new Error(`we give ${a.length} values, the peer ${b.length}`);
  const at = a.findIndex((value, i) => !(Math.abs(value - b[i]) <= tolerance * Math.max(1, Math.abs(b[i]))));
  if (at >= 0) throw new Error(`value ${at} is ${a[at]}, but the peer's is ${b[at]}`);
}

/** Seeded draws from a normal distribution. */
export function normals(count: number, seed: number, deviation = 1): Float32Array {
  const random = seededRandom(seed);
  return new Float32Array(count).map(() => deviation * gaussian(random));
}

/** The path of a public data file, such as `wnut17/wnut17train.conll`. */
export function dataFile(name: string): string {
  const path = join(process.env.TOXSPAN_DATA ?? fileURLToPath(new URL('../../shared/data', import.meta.url)), name);
  if (!existsSync(path)) throw new Unavailable(`needs ${name} in the folder that TOXSPAN_DATA names`);
  return path;
}

export function needPeers(): void {
  if (!existsSync(new URL('peers/node_modules', import.meta.url)))
    throw new Unavailable('needs npm ci --ignore-scripts in bench/peers');
}

/** A folder with a hub model's config, tokenizer and one graph. It is removed when the suite ends. */
export async function graphFolder(model: string, graph: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'toxspan-'));
  process.once('exit', () => rmSync(folder, { recursive: true }));
  for (const file of ['config.json', 'tokenizer.json', 'tokenizer_config.json', graph]) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), (await fileAccess.modelFile(model, file)) as Uint8Array);
  }
  return folder;
}
