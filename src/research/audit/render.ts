// An audit, for a terminal.
import { table } from '../report/terminal.js';
import type { Audit } from './audit.js';

const percent = (share: number): string => (Number.isFinite(share) ? `${(100 * share).toFixed(1)}%` : 'n/a');

export function renderAudit({ civil, identity, disguises }: Audit): string {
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
  ].join('\n');
}
