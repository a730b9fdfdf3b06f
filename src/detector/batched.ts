// A detector whose transformer runs on a back end of the caller's choice, such as a GPU, and so answers with promises.
import type { Backend } from '../backends/backend.js';
import type { Files } from '../common/bytes.js';
import { predictInBatches } from '../pipeline/documents.js';
import type { TokenizedText } from '../steps/types.js';
import { openTransformer } from './any.js';
import { type CensorOptions, type Detector, detectorOf } from './detector.js';
import { loadDetectorModel, scoringModel } from './format.js';
import { compactNetwork } from './networks/compact.js';
import { OUTPUTS, type RawNetwork, type RawOutputs } from './networks/outputs.js';
import { showWords } from './networks/shown.js';
import { blend, pipelineOutputs } from './networks/transformer.js';

/** The functions of a `Detector`, each of which gives a promise. Calls that are made together share their batches. */
export type AsyncDetector = {
  [Name in keyof Detector]: (
    ...given: Parameters<Required<Detector>[Name]>
  ) => Promise<ReturnType<Required<Detector>[Name]>>;
};

/**
 * Each text is read twice: once to find its passages, and again when the transformer has scored them. Reading costs
 * little beside the transformer.
 */
export function batchedDetector(files: Files, backend: Backend, trusted = false): Required<AsyncDetector> {
  const model = loadDetectorModel(files, trusted);
  const { dictionary, transformer } = model;
  const network = transformer && openTransformer(transformer.files, backend).network;
  const small = compactNetwork(model.compact);
  let large: RawNetwork;
  const both = transformer ? blend((passage) => large(passage), small, transformer.share) : small;
  const detector = detectorOf({ ...scoringModel(model, both), id: model.id });

  let gathering: { passages: TokenizedText[]; outputs: Promise<RawOutputs[][]> } | undefined;
  async function scoreGathered(passages: TokenizedText[]): Promise<RawOutputs[][]> {
    await Promise.resolve();
    gathering = undefined;
    return predictInBatches(passages, async (indices) => {
      if (!network) return [];
      const batch = await network.prepare(indices.map((index) => passages[index]));
      return (await pipelineOutputs(network, batch)).map((outputs) => [outputs]);
    });
  }

  const later =
    <Result>(call: (text: string, options?: CensorOptions) => Result) =>
    async (text: string, options?: CensorOptions): Promise<Result> => {
      const own: TokenizedText[] = [];
      large = (passage) => {
        own.push(showWords(dictionary, passage));
        return { values: new Float32Array(passage.length * OUTPUTS), step: OUTPUTS };
      };
      // The caller's function must see only the real spans.
      call(text, typeof options?.replace === 'function' ? { ...options, replace: '' } : options);
      const passages = gathering?.passages ?? [];
      gathering ??= { passages, outputs: scoreGathered(passages) };
      let next = passages.length;
      for (const passage of own) passages.push(passage);
      const outputs = await gathering.outputs;
      large = () => outputs[next++][0];
      return call(text, options);
    };

  const { detect, analyze, censor, highlight, segments, judge } = detector;
  return {
    detect: later(detect),
    analyze: later(analyze),
    censor: later(censor),
    highlight: later(highlight),
    segments: later(segments),
    judge: later(judge),
  };
}
