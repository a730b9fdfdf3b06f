// Makes a multilingual encoder small enough to ship, before it is trained: its table keeps the likeliest pieces of the
// detector's scripts, in four bits. The table stays frozen, so the network learns on what it will be saved with.
import type { FileAccess } from '../../backends/backend.js';
import type { Files } from '../../common/bytes.js';
import { type Weights, writeSafetensors } from '../../common/safetensors.js';
import { gaussian, seededRandom } from '../../kernels/random.js';
import { SubwordTokenizer } from '../../preprocess/subwords/tokenizer.js';
import { readArchitecture } from '../../steps/encoders/transformer/architecture.js';
import { readCheckpoint } from '../../steps/encoders/transformer/checkpoint.js';
import { readJson, readPretrained, readTokenizer } from '../../steps/encoders/transformer/pretrained.js';
import { lettersOf } from '../reading/language.js';

const TABLE = 'embeddings.word_embeddings.weight';
const MOST_PIECES = 100_000;
/** A character that the encoder lacks, such as an emoji, gets a piece if the texts have it this often; and its score. */
const ADDED = { uses: 3, score: -15 };

type Piece = [piece: string, score: number];

/** Rounds a row to 15 levels. Cutting off its few largest values leaves finer levels for the rest. */
export function roundRow(row: Float32Array): void {
  const most = row.reduce((top, value) => Math.max(top, Math.abs(value)), 0);
  const rounded = (value: number, step: number): number => step * Math.max(-7, Math.min(7, Math.round(value / step)));
  const tries = [1, 0.9, 0.8, 0.7, 0.6].map((share) => {
    const step = (share * most) / 7;
    return { step, error: row.reduce((sum, value) => sum + (value - rounded(value, step)) ** 2, 0) };
  });
  const [{ step }] = tries.sort((a, b) => a.error - b.error);
  if (most > 0) row.set(row.map((value) => rounded(value, step)));
}

/** The ids that stay, in order, and the characters to add. */
function choosePieces(
  files: Files,
  texts: readonly string[],
  languages: readonly string[],
  most: number,
): [number[], string[]] {
  const config = readTokenizer(files);
  const pieces = config.model.vocab as Piece[];
  const tokenizer = new SubwordTokenizer(config);
  const used = new Set((config.added_tokens ?? []).map(({ id }) => id));
  const lacking = new Map<string, number>();
  for (const text of texts) {
    for (const { id, piece } of tokenizer.encode(text, { specialTokens: false })) {
      used.add(id);
      if (piece !== pieces[id][0])
        for (const character of piece) lacking.set(character, (lacking.get(character) ?? 0) + 1);
    }
  }
  const added = [...lacking].flatMap(([character, uses]) => (uses >= ADDED.uses ? character : []));
  const readable = lettersOf(languages);
  const rank = ([piece, score]: Piece, id: number): number => {
    if (used.has(id)) return 200 + score;
    // The network is shown no capitals.
    if (piece !== piece.toLowerCase() || ![...piece].every((character) => readable.test(character))) return -Infinity;
    return [...piece].length === 1 ? 100 + score : score;
  };
  const ranks = pieces.map(rank);
  const best = [...pieces.keys()].filter((id) => ranks[id] > -Infinity).sort((a, b) => ranks[b] - ranks[a]);
  return [best.slice(0, most - added.length).sort((a, b) => a - b), added];
}

/** The model's files, made small; undefined if its table is small already, or its pieces cannot be left out singly. */
export async function prunedFiles(
  access: FileAccess,
  model: string,
  texts: readonly string[],
  languages: readonly string[],
  most = MOST_PIECES,
): Promise<Files | undefined> {
  const files = await readPretrained(access, model);
  const [config, tokenizer] = [readJson(files, 'config.json'), readTokenizer(files)];
  const pieces = tokenizer.model.vocab;
  if (!Array.isArray(pieces) || pieces.length <= most) return undefined;
  const [kept, added] = choosePieces(files, texts, languages, most);
  const weights = await readCheckpoint(access, model, readArchitecture(config));
  const { data: old, shape } = weights.get(TABLE) as Weights;
  const [rows, width] = [kept.length + added.length, shape[1]];
  const data = new Float32Array(rows * width);
  for (const [row, id] of kept.entries()) data.set(old.subarray(id * width, (id + 1) * width), row * width);
  // A new piece needs only a vector of its own. The layers learn what it means.
  const [random, size] = [
    seededRandom(1),
    Math.sqrt(data.reduce((sum, value) => sum + value * value, 0) / data.length),
  ];
  for (let at = kept.length * width; at < data.length; at++) data[at] = size * gaussian(random);
  for (let row = 0; row < rows; row++) roundRow(data.subarray(row * width, (row + 1) * width));

  const vocab = [
    ...kept.map((id) => [pieces[id][0], Number(pieces[id][1].toFixed(2))]),
    ...added.map((character) => [character, ADDED.score]),
  ];
  // The tokens that frame a text come first in the table, so their ids stay.
  const added_tokens = tokenizer.added_tokens?.map((token) => ({ ...token, id: kept.indexOf(token.id) }));
  // The pieces with capitals are gone, and the tokenizer must also serve those who use the encoder by itself.
  const normalizer = { type: 'Sequence', normalizers: [{ type: 'Lowercase' }, tokenizer.normalizer ?? []].flat() };
  const json = (value: object): Uint8Array => new TextEncoder().encode(JSON.stringify(value));
  return {
    'config.json': json({ ...config, vocab_size: rows }),
    'tokenizer.json': json({ ...tokenizer, normalizer, added_tokens, model: { ...tokenizer.model, vocab } }),
    'model.safetensors': writeSafetensors(weights.set(TABLE, { data, shape: [rows, width] })),
  };
}
