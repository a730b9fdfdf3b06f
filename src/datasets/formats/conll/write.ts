// Writes CoNLL columns, with as many columns of tags as the spans nest deep.
import { quote, ToxspanError } from '../../../common/errors.js';
import { tokenize } from '../../../preprocess/index.js';
import { spansToTokenSpans } from '../../../spans/align.js';
import type { Token, TokenSpan } from '../../../spans/types.js';
import { tokenSpansToTags } from '../../../tagging/encode.js';
import type { Scheme } from '../../../tagging/schemes.js';
import { hasDetails } from '../../offsets.js';
import { linesOfTokens } from '../../tokens.js';
import type { DatasetRow, Lose, RowWriter } from '../../types.js';
import { EMPTY_SENTENCE } from './read.js';

/** Every line has a cell for each layer, so one deep pile of spans would multiply the whole file's size. */
const MAX_LAYERS = 32;

const NO_CELL = /[\0\t\r\n]|^ | $|^$/;

/** A cell holds no tab, line break or NUL, and no space at its edge. So such a token is cut, or left out if nothing remains. */
function toCells(text: string, token: Token): Token[] {
  const words = token.text ?? text.slice(token.start, token.end);
  if (!NO_CELL.test(words)) return [{ ...token, text: words }];
  return Array.from(text.slice(token.start, token.end).matchAll(/[^ \0\t\r\n]+/g), ({ 0: piece, index }) => ({
    text: piece,
    start: token.start + index,
    end: token.start + index + piece.length,
  }));
}

/** Puts each span in the first layer where it overlaps nothing, outer spans first. That takes the fewest layers. */
function layOut({ text, spans = [], tokens: given }: DatasetRow): { tokens: Token[]; layers: TokenSpan[][] } {
  const tokens = given?.flatMap((token) => toCells(text, token)) ?? tokenize(text);
  const layers: TokenSpan[][] = [];
  const seen = new Set<string>();
  for (const span of spansToTokenSpans(tokens, spans).sort(
    (a, b) => a.startToken - b.startToken || b.endToken - a.endToken,
  )) {
    const key = `${span.startToken} ${span.endToken} ${span.label}`;
    if (seen.has(key)) continue;
    seen.add(key);
    const layer = layers.find((placed) => placed[placed.length - 1].endToken <= span.startToken);
    if (layer) layer.push(span);
    else if (layers.push([span]) > MAX_LAYERS)
      throw new ToxspanError(`spans nest past the limit of ${MAX_LAYERS} layers`);
  }
  return { tokens, layers };
}

function checkCell(cell: string): string {
  if (!NO_CELL.test(cell) && cell !== '-DOCSTART-') return cell;
  throw new ToxspanError(`CoNLL columns cannot hold the token or tag ${quote(cell)}`);
}

export function conllWriter(scheme: Scheme, lose: Lose, keepColumns = false): RowWriter {
  let depth = 1;
  return {
    survey(row) {
      if ((row.spans?.length ?? 0) > depth) depth = Math.max(depth, layOut(row).layers.length);
    },
    write(row) {
      const { tokens, layers } = layOut(row);
      const kept = keepColumns && row.tokens ? linesOfTokens.get(row.tokens) : undefined;
      const written = layers.flat();
      const edges = new Set(written.map((span) => `${tokens[span.startToken].start} ${tokens[span.endToken - 1].end}`));
      if (row.spans?.some(({ start, end }) => !edges.has(`${start} ${end}`)))
        lose('spans are moved to the edges of tokens');
      const adjoin = (layer: TokenSpan[]): boolean =>
        layer.some((span, i) => layer[i - 1]?.endToken === span.startToken && layer[i - 1].label === span.label);
      if (scheme === 'IO' && layers.some(adjoin)) lose('IO tags join neighbouring spans');
      if (tokens.map((token) => token.text).join(' ') !== row.text)
        lose('CoNLL does not keep the spacing between tokens');
      if (row.spans?.some(hasDetails)) lose("CoNLL cannot hold scores or spans' other keys");
      const hasMore =
        Object.keys(row.fields ?? {}).length > 0 || row.goldSpans || tokens.some((token) => token.attributes);
      if (hasMore && !kept) lose('CoNLL does not keep other fields');
      if (tokens.length === 0) return `${EMPTY_SENTENCE}\n\n`;

      depth = Math.max(depth, layers.length);
      const columns = Array.from({ length: depth }, (_, layer) =>
        tokenSpansToTags(tokens.length, layers[layer] ?? [], { scheme }),
      );
      const lines = tokens.map((token, i) => {
        const cells = [...(kept?.[i].cells ?? [token.text]), ...columns.map((tags) => tags[i])].map(checkCell);
        // conlleval splits at spaces unless it is told otherwise, so a line that had them keeps them.
        const spaced = kept && kept[i].cells.length > 1 && !kept[i].text.includes('\t');
        return cells.join(spaced && !cells.some((cell) => cell.includes(' ')) ? ' ' : '\t');
      });
      return `${lines.join('\n')}\n\n`;
    },
  };
}
