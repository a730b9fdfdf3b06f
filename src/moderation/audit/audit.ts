// Checks any model for false alarms, for what it misses, and for blindness to disguises.
import { mean } from '../../common/mean.js';
import type { IdentitySentence } from '../../datasets/public/identity.js';
import type { JudgingPredictor } from '../../detector/predictor.js';
import { DISGUISES, type DisguiseName, disguise } from '../../detector/training/disguises.js';
import { seededRandom } from '../../kernels/random.js';
import type { Example } from '../../spans/types.js';
import { auditDilution, type Dilution } from './dilution.js';
import { flags } from './judge.js';
import { auditSources, type JudgedSource, type SourceAudit } from './sources.js';

export interface AuditData {
  civil: readonly string[];
  identity: readonly IdentitySentence[];
  /** Posts with gold spans, to disguise. */
  posts: readonly Example[];
}

/** What needs the whole corpus's sets. */
export interface WideData {
  /** In English. */
  sources: Record<string, JudgedSource>;
  /** The sources of each other language, by its code. */
  languages: Record<string, Record<string, JudgedSource>>;
  /** The model-written texts that training leaves out, by their kind. */
  written: Record<string, JudgedSource>;
  /** Short abusive texts, and threats, to put other text around. */
  abuse: readonly string[];
  threats: readonly string[];
  names: readonly string[];
  slurs: readonly string[];
  /** Groups of harmless texts. */
  dialect: Record<string, readonly string[]>;
}

export interface Flagged {
  texts: number;
  flagged: number;
}

export interface WideAudit {
  sources: Record<string, SourceAudit>;
  languages: Record<string, Record<string, SourceAudit>>;
  written: Record<string, SourceAudit>;
  dilution: Dilution;
  /** Of `Thanks, NAME!`, with the names that were flagged. */
  names: Flagged & { which: string[] };
  /** Of `You are a SLUR.` */
  slurs: { texts: number; caught: number };
  dialect: Record<string, Flagged>;
}

/** Each `flagged` is a share of harmless texts, and each `caught` one of toxic texts, at the model's defaults. */
export interface Audit extends Partial<WideAudit> {
  civil: Flagged;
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

async function auditIdentity(
  model: JudgingPredictor,
  sentences: readonly IdentitySentence[],
): Promise<Audit['identity']> {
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
  const terms = [...new Set(sentences.flatMap(({ term, toxic }) => (term && !toxic ? term : [])))].map(
    (name) => [name, share(({ term, toxic }) => term === name && !toxic)] as const,
  );
  return {
    sentences: sentences.length,
    ...both(),
    templates: Object.fromEntries(names.map((name) => [name, both(name)])),
    terms: Object.fromEntries(terms.sort((a, b) => b[1] - a[1])),
  };
}

async function auditDisguises(model: JudgingPredictor, posts: readonly Example[]): Promise<Audit['disguises']> {
  const { f1 } = await model.evaluate(posts);
  const kept = {} as Audit['disguises']['kept'];
  for (const name of Object.keys(DISGUISES) as DisguiseName[]) {
    const random = seededRandom(1);
    kept[name] = (await model.evaluate(posts.map((post) => disguise(name, post, random)))).f1 / f1;
  }
  return { posts: posts.length, f1, kept };
}

async function flaggedShare(model: JudgingPredictor, texts: readonly string[]): Promise<Flagged> {
  return { texts: texts.length, flagged: mean(await flags(model, texts)) };
}

async function auditWide(model: JudgingPredictor, data: WideData): Promise<WideAudit> {
  const languages: WideAudit['languages'] = {};
  for (const [code, sources] of Object.entries(data.languages)) languages[code] = await auditSources(model, sources);
  const dialect: WideAudit['dialect'] = {};
  for (const [name, texts] of Object.entries(data.dialect)) dialect[name] = await flaggedShare(model, texts);
  const thanked = await flags(
    model,
    data.names.map((name) => `Thanks, ${name}!`),
  );
  const called = await flags(
    model,
    data.slurs.map((slur) => `You are a ${slur}.`),
  );
  return {
    sources: await auditSources(model, data.sources),
    languages,
    written: await auditSources(model, data.written),
    dilution: await auditDilution(model, data.abuse, data.threats),
    names: { texts: thanked.length, flagged: mean(thanked), which: data.names.filter((_, i) => thanked[i]) },
    slurs: { texts: called.length, caught: mean(called) },
    dialect,
  };
}

export async function audit(
  model: JudgingPredictor,
  { civil, identity, posts }: AuditData,
  wide?: WideData,
): Promise<Audit> {
  return {
    civil: await flaggedShare(model, civil),
    identity: await auditIdentity(model, identity),
    // Posts without spans have nothing to disguise, and would only hide the loss.
    disguises: await auditDisguises(
      model,
      posts.filter(({ spans }) => spans.length > 0),
    ),
    ...(wide && (await auditWide(model, wide))),
  };
}
