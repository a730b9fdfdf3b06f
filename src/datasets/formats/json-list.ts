// Cuts one JSON list into its items as it is read, so that a large export never sits in memory whole.
import { ToxspanError } from '../../common/errors.js';
import { countLines, type Input, MAX_RECORD_LENGTH } from '../input.js';

/** Each item's JSON, unparsed. The input must start with `[`, after any spaces. */
export async function* listItems(input: Input): AsyncGenerator<{ json: string; place: string }> {
  const invalid = (fault: string): ToxspanError =>
    new ToxspanError(`${input.name}: a file that starts with [ must be one list, but this is not valid JSON: ${fault}`);
  let count = 0;
  let line = 1;
  let open = '';
  let depth = 0;
  let inString = false;
  let escaped = false;
  let closed = false;
  const place = (): string => `${input.name}, record ${count + 1}`;
  const checkLength = (json: string): string => {
    if (json.length <= MAX_RECORD_LENGTH) return json;
    throw new ToxspanError(`${place()}: the record is past the limit of ${MAX_RECORD_LENGTH} characters`);
  };
  for await (const chunk of input.chunks()) {
    const first = line;
    line += countLines(chunk);
    const fault = input.faultIn(first, line);
    if (fault) throw new ToxspanError(`${input.name}: ${fault}`);
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const character = chunk[at];
      if (inString) {
        inString = escaped || character !== '"';
        escaped = !escaped && character === '\\';
      } else if (closed) {
        if (character.trim()) throw invalid('more follows the end of the list');
      } else if (character === '"') {
        inString = true;
      } else if (character === '[' || character === '{') {
        if (depth++ === 0) start = at + 1;
      } else if (depth === 1 && (character === ',' || character === ']')) {
        const json = checkLength(open + chunk.slice(start, at));
        closed = character === ']';
        if (json.trim()) yield { json, place: place() };
        else if (!closed || count > 0) {
          throw invalid(`there is a comma too many at line ${first + countLines(chunk.slice(0, at))}`);
        }
        count++;
        open = '';
        start = at + 1;
      } else if (character === ']' || character === '}') {
        if (--depth === 0) throw invalid('a } closes nothing');
      }
    }
    if (depth > 0 && !closed) open = checkLength(open + chunk.slice(start));
  }
  if (!closed) throw invalid(`it ends inside record ${count + 1}; is the file cut short, or a quote not closed?`);
}
