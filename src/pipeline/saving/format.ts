// The saved form of a model: toxspan.json, weights.safetensors, and any files of its encoders. See docs/pipeline.md.

import * as v from 'valibot';
import type { Backend } from '../../backends/backend.js';
import { encodeJson, type Files } from '../../common/bytes.js';
import { locate, OptionError, quote, ToxspanError } from '../../common/errors.js';
import { mapValues } from '../../common/records.js';
import { type JsonObject, size } from '../../common/schema.js';
import { Checksums, checkSeal, decodeJson, fileOf, seal } from '../../common/seal.js';
import { Decoding, type DecodingOptions } from '../../decoding/decode.js';
import type { Step } from '../../steps/types.js';
import { Network } from '../network.js';
import { checkPlan, type Plan } from '../plan.js';
import { findStep, type StepSource } from '../registry.js';
import { PRECISIONS, type Precision, readWeights, writeWeights } from '../weights.js';

export const MANIFEST = 'toxspan.json';
export const WEIGHTS = 'weights.safetensors';

const JsonRecord = v.custom<JsonObject>((value) => typeof value === 'object' && value !== null);
const SavedStep = v.object({ name: v.string(), config: JsonRecord, requires: v.optional(v.string()) });
const SavedEncoder = v.object({ ...SavedStep.entries, state: v.optional(v.unknown()) });
const Manifest = v.object({
  labels: v.array(v.string()),
  tokenizer: v.object({ ...SavedStep.entries, version: size }),
  embed: v.array(SavedEncoder),
  encode: v.array(SavedEncoder),
  head: SavedStep,
  decoder: SavedStep,
  // Format 1 has neither of these.
  heads: v.optional(v.record(v.string(), v.object({ ...SavedStep.entries, labels: v.array(v.string()) })), {}),
  precision: v.optional(v.picklist(PRECISIONS), 'float32'),
  training: JsonRecord,
  decoding: v.optional(Decoding),
  checksums: Checksums,
});

export type Manifest = v.InferOutput<typeof Manifest>;

function describeStep({ name, config = {}, requires }: Step): v.InferOutput<typeof SavedStep> {
  return { name, config, requires };
}

export function saveNetwork(
  { plan, learned, parameters }: Network,
  training: JsonObject,
  precision: Precision = 'float32',
  decoding?: DecodingOptions,
): Files {
  const files: Files = { [WEIGHTS]: writeWeights(parameters, precision) };
  const encoders = [...plan.embed, ...plan.encode].map((encoder, index) => {
    const { state, files: own = {} } = learned.fitted[index];
    for (const [name, bytes] of Object.entries(own)) {
      if (!/^[\w.-]+$/.test(name)) throw new ToxspanError(`${encoder.name}: ${quote(name)} is not a plain file name`);
      files[`encoders.${index}.${name}`] = bytes;
    }
    return { ...describeStep(encoder), state };
  });
  const manifest: Manifest = {
    ...seal(files, MANIFEST),
    precision,
    labels: [...learned.labels],
    tokenizer: { ...describeStep(plan.tokenizer), version: plan.tokenizer.version ?? 1 },
    head: describeStep(plan.head),
    decoder: describeStep(plan.decoder),
    heads: mapValues(plan.heads, (head, name) => ({
      ...describeStep(head),
      labels: [...(learned.otherLabels?.[name] ?? [])],
    })),
    training,
    decoding,
    embed: encoders.slice(0, plan.embed.length),
    encode: encoders.slice(plan.embed.length),
  };
  return { ...files, [MANIFEST]: encodeJson(manifest) };
}

/** Other files may lie beside a model's own, so each is checked when it is wanted. */
function checkBytes(files: Files, name: string): void {
  const bytes: unknown = files?.[name];
  if (files && (bytes === undefined || ArrayBuffer.isView(bytes))) return;
  throw new OptionError(
    `a model's files must be Uint8Arrays or ArrayBuffers by their names, but ${files ? `${name} is ${quote(bytes)}` : `are ${quote(files)}`}`,
  );
}

export function readManifest(files: Files): Manifest {
  checkBytes(files, MANIFEST);
  return decodeJson(files, MANIFEST, Manifest);
}

export function savedSteps({
  tokenizer,
  embed,
  encode,
  head,
  decoder,
  heads,
}: Manifest): v.InferOutput<typeof SavedStep>[] {
  return [tokenizer, ...embed, ...encode, head, decoder, ...Object.values(heads)];
}

export function planOf(manifest: Manifest, steps: StepSource): Plan {
  const find = <T extends Step>({ name, config }: v.InferOutput<typeof SavedStep>): T => findStep(name, config, steps);
  return {
    tokenizer: find(manifest.tokenizer),
    embed: manifest.embed.map((step) => find(step)),
    encode: manifest.encode.map((step) => find(step)),
    head: find(manifest.head),
    decoder: find(manifest.decoder),
    heads: mapValues(manifest.heads, (step) => find(step)),
  };
}

export function loadNetwork(files: Files, manifest: Manifest, plan: Plan, backend: Backend): Network {
  checkPlan(plan, backend);
  const { name, version = 1 } = plan.tokenizer;
  if (manifest.tokenizer.version !== version) {
    throw new ToxspanError(
      `the model needs version ${manifest.tokenizer.version} of ${name}, but this is version ${version}`,
    );
  }
  for (const file of Object.keys(manifest.checksums)) checkBytes(files, file);
  checkSeal(files, manifest.checksums);
  const weights = locate(WEIGHTS, () => readWeights(fileOf(files, WEIGHTS)));
  const fitted = [...manifest.embed, ...manifest.encode].map(({ state }, index) => {
    const prefix = `encoders.${index}.`;
    const own = Object.keys(manifest.checksums).filter((file) => file.startsWith(prefix));
    return { state, files: Object.fromEntries(own.map((file) => [file.slice(prefix.length), files[file]])) };
  });
  const otherLabels = mapValues(manifest.heads, ({ labels }) => labels);
  const network = new Network(plan, backend, { labels: manifest.labels, otherLabels, fitted }, weights);
  for (const parameter of network.parameters) weights.delete(parameter.name);
  if (weights.size > 0) throw new ToxspanError(`no step takes the saved weights ${[...weights.keys()][0]}`);
  return network;
}
