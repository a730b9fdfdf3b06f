// A format 1 detector's network, behind the interface of all networks.
import type { DetectorModel } from './format.js';
import { LocalLayer } from './local-layer.js';
import type { PassageOutputs, ScoringModel } from './model.js';
import { Activations, ANY_TEXT, TOXIC_POST } from './network.js';
import { MAX_PASSAGE } from './passages.js';
import { TopLayer } from './top-layer.js';
import type { Word } from './word.js';

export function withWindowNetwork<Model extends DetectorModel>(model: Model): Model & ScoringModel {
  const values = new Activations(MAX_PASSAGE);
  const local = new LocalLayer(model);
  const top = new TopLayer(model.layers, values);
  let selected = -1;
  const at = (word: number): TopLayer => {
    if (word !== selected) top.select(word);
    selected = word;
    return top;
  };
  const outputs: PassageOutputs = {
    logit: (word, assumeToxic) => at(word).output(assumeToxic ? TOXIC_POST : ANY_TEXT),
    label: (word) => at(word).label(),
  };
  const run = (passage: readonly Word[]): PassageOutputs => {
    local.run(passage, values.vectors, values.local);
    top.open(passage.length);
    selected = -1;
    return outputs;
  };
  return { ...model, network: { run } };
}
