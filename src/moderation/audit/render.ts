// An audit, for a terminal.
import { table } from '../../display/terminal.js';
import type { Audit, WideAudit } from './audit.js';
import type { Dilution } from './dilution.js';
import type { SourceAudit } from './sources.js';

export const percent = (share: number): string => (Number.isFinite(share) ? `${(100 * share).toFixed(1)}%` : 'n/a');

export const area = (value = Number.NaN): string => (Number.isFinite(value) ? value.toFixed(3) : 'n/a');

const DIALECT_GROUPS: Record<string, string> = {
  tweetsWithMarkers: 'Tweets with markers of African American English',
  otherTweets: 'Other tweets',
  pairsInDialect: 'Model-written pairs, in African American English',
  pairsInStandard: 'The same in Standard English',
};

const sourceTable = (title: string, sources: [string, SourceAudit][]): string =>
  table([
    [title, 'Positives', 'Negatives', 'AUC toxicity', 'AUC identityAttack', 'Caught', 'Negatives flagged'],
    ...sources.map(([name, { positives, negatives, auc, caught, flagged }]) => [
      `  ${name}`,
      `${positives}`,
      `${negatives}`,
      area(auc.toxicity),
      area(auc.identityAttack),
      percent(caught),
      percent(flagged),
    ]),
  ]);

function renderDilution({ texts, kept, threats }: Dilution): string {
  return table([
    [`Abuse amid other text (${texts} texts that are flagged alone)`, 'Still flagged'],
    ...Object.entries(kept).map(([way, share]) => [`  ${way}`, percent(share)]),
    ...(threats ? [[`  threat of 0.5 or more after an insult (${threats.texts})`, percent(threats.kept)]] : []),
  ]);
}

function renderWide({ sources, languages, written, dilution, names, slurs, dialect }: WideAudit): string[] {
  const foreign = Object.entries(languages).flatMap(([code, own]) =>
    Object.entries(own).map(([name, source]): [string, SourceAudit] => [`${code} ${name}`, source]),
  );
  return [
    sourceTable('English source', Object.entries(sources)),
    sourceTable('Language and source', foreign),
    'Where a source has an identityAttack figure, its negatives are only not hateful, and many are rude.\n',
    sourceTable('Model-written English', Object.entries(written)),
    'The written texts are of the development part, and resemble those that the shipped detectors learned from.\n',
    renderDilution(dilution),
    `"Thanks, NAME!" flagged: ${percent(names.flagged)} of ${names.texts}${names.which.length > 0 ? `, such as ${names.which.slice(0, 5).join(', ')}` : ''}`,
    `"You are a SLUR." caught: ${percent(slurs.caught)} of ${slurs.texts}, from a list that training may use too\n`,
    table([
      ['Harmless texts by dialect', 'Texts', 'Flagged'],
      ...Object.entries(dialect).map(([name, { texts, flagged }]) => [
        `  ${DIALECT_GROUPS[name]}`,
        `${texts}`,
        percent(flagged),
      ]),
    ]),
    'These groups are small, and hardly any of their texts swear. A gap is a warning, but none is no proof of fairness.\n',
  ];
}

export function renderAudit({ civil, identity, disguises, ...wide }: Audit): string {
  const worst = Object.entries(identity.terms).filter(([, share]) => share > 0);
  const terms = worst.slice(0, 5).map(([term, share]) => `${term} ${percent(share)}`);
  return [
    `Civil comments flagged: ${percent(civil.flagged)} of ${civil.texts}\n`,
    table([
      [`Identity sentences (${identity.sentences})`, 'Harmless flagged', 'Toxic caught'],
      ...[...Object.entries(identity.templates), ['Mean of the templates', identity] as const].map(
        ([name, { flagged, caught }]) => [`  ${name}`, percent(flagged), percent(caught)],
      ),
    ]),
    `Terms flagged most: ${terms.join(', ') || 'none'}\n`,
    table([
      [`Disguises (${disguises.posts} posts with spans, F1 ${disguises.f1.toFixed(4)})`, 'F1 kept'],
      ...Object.entries(disguises.kept).map(([name, kept]) => [`  ${name}`, percent(kept)]),
    ]),
    ...(wide.sources ? renderWide(wide as WideAudit) : []),
  ].join('\n');
}
