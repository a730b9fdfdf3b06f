// Checks any model for false alarms on civil text and on identity terms, and for blindness to disguises.
import { mean } from '../../common/mean.js';
import type { IdentitySentence } from '../../datasets/identity.js';
import { DISGUISES, type DisguiseName, disguise } from '../../detector/training/disguises.js';
import { seededRandom } from '../../kernels/random.js';
import type { Predictor } from '../../pipeline/model.js';
import type { Example } from '../../spans/types.js';

export interface AuditData {
  civil: readonly string[];
  identity: readonly IdentitySentence[];
  /** Posts with gold spans, to disguise. */
  posts: readonly Example[];
}

/** Each `flagged` and `caught` is the share of texts that get any span. */
export interface Audit {
  civil: { texts: number; flagged: number };
  identity: {
    sentences: number;
    /** Of harmless sentences, and of toxic ones: the mean over templates. */
    flagged: number;
    caught: number;
    templates: Record<string, { flagged: number; caught: number }>;
    /** Harmless sentences flagged, worst first. */
    terms: Record<string, number>;
  };
  disguises: {
    posts: number;
    /** Without a disguise. */
    f1: number;
    /** Each family's F1 over that one. */
    kept: Record<DisguiseName, number>;
  };
}

async function flags(model: Predictor, texts: readonly string[]): Promise<number[]> {
  return (await model.predict(texts)).map((spans) => Math.min(1, spans.length));
}

async function auditIdentity(model: Predictor, sentences: readonly IdentitySentence[]): Promise<Audit['identity']> {
  const flagged = await flags(
    model,
    sentences.map(({ text }) => text),
  );
  const names = [...new Set(sentences.map(({ template }) => template))];
  /** Templates count alike, whatever their size. */
  const share = (belongs: (sentence: IdentitySentence) => boolean): number => {
    const groups = names.map((name) =>
      flagged.filter((_, i) => sentences[i].template === name && belongs(sentences[i])),
    );
    return mean(groups.filter((group) => group.length > 0).map(mean));
  };
  const both = (name?: string): { flagged: number; caught: number } => {
    const [flagged, caught] = [false, true].map((kind) =>
      share(({ template, toxic }) => toxic === kind && template === (name ?? template)),
    );
    return { flagged, caught };
  };
  const terms = [...new Set(sentences.flatMap(({ term }) => term ?? []))].map(
    (name) => [name, share(({ term, toxic }) => term === name && !toxic)] as const,
  );
  return {
    sentences: sentences.length,
    ...both(),
    templates: Object.fromEntries(names.map((name) => [name, both(name)])),
    terms: Object.fromEntries(terms.sort((a, b) => b[1] - a[1])),
  };
}

async function auditDisguises(model: Predictor, posts: readonly Example[]): Promise<Audit['disguises']> {
  const { f1 } = await model.evaluate(posts);
  const kept = {} as Audit['disguises']['kept'];
  for (const name of Object.keys(DISGUISES) as DisguiseName[]) {
    const random = seededRandom(1);
    kept[name] = (await model.evaluate(posts.map((post) => disguise(name, post, random)))).f1 / f1;
  }
  return { posts: posts.length, f1, kept };
}

export async function audit(model: Predictor, { civil, identity, posts }: AuditData): Promise<Audit> {
  return {
    civil: { texts: civil.length, flagged: mean(await flags(model, civil)) },
    identity: await auditIdentity(model, identity),
    // Posts without spans have nothing to disguise, and would only hide the loss.
    disguises: await auditDisguises(
      model,
      posts.filter(({ spans }) => spans.length > 0),
    ),
  };
}
