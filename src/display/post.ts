// Shows a marked text in a terminal. Colour only repeats what the characters already say.
import picocolors from 'picocolors';
import type { DetectOptions } from '../detector/options.js';
import { describeFinding, toSegments } from '../spans/segments.js';
import type { Range, Span } from '../spans/types.js';
import { shortened } from './format.js';
import { neutralise, oneLine } from './neutralise.js';
import { describeReasons, describeUnscored, isUnjudged, type Verdict } from './verdict.js';
import { visible } from './visible.js';

/**
 * The text with its spans in [brackets]. A line follows for each span, which a text's own brackets do not get, one for
 * each range that was not judged, and one for the reasons of a flag.
 */
export function renderPost(
  { text, spans, verdict }: { text: string; spans: readonly Span[]; verdict?: Verdict },
  { colour = false, markup }: { colour?: boolean; markup?: DetectOptions['markup'] } = {},
): string {
  const { bold, dim, red, yellow } = picocolors.createColors(colour);
  const marked = toSegments(text, spans).map((segment) => {
    // The bar keeps a text's later lines from passing for other posts, or for our own lines.
    const safe = neutralise(segment.text).replaceAll('\n', '\n| ');
    return segment.spans.length > 0 ? bold(red(`[${safe}]`)) : safe;
  });
  const { quote } = visible(text, markup);
  const line = ({ start, end }: Range, words: string, finding: string): string =>
    `  ${oneLine(`${start}-${end} "${words}" ${finding}`).trimEnd()}`;
  const unscored = verdict?.unscored ?? [];
  const lines = [
    ...quote(spans).map((words, i) => dim(line(spans[i], words, describeFinding(spans[i])))),
    ...(spans.length > 0 || (verdict && isUnjudged(verdict)) ? [] : [dim('  no spans')]),
    ...quote(unscored).map((words, i) => yellow(line(unscored[i], shortened(words), describeUnscored([unscored[i]])))),
    ...(verdict?.flagged ? [red(`  ${describeReasons(verdict.reasons)}`)] : []),
  ];
  return [marked.join(''), ...lines, ''].join('\n');
}
