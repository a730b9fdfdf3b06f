// Chooses how a caller's string becomes the text that is read.
import { locate, OptionError, ToxspanError } from '../../../common/errors.js';
import { mergeSpans } from '../../../spans/algebra.js';
import type { Range } from '../../../spans/types.js';
import type { WordList, WordLists } from '../../rules/lists.js';
import { unleet } from '../respell.js';
import type { Word } from '../word.js';
import { HandleSplitter } from './handle.js';
import { htmlView } from './html.js';
import { markdownView } from './markdown.js';
import type { View } from './view.js';

export const VIEWS = { html: htmlView, markdown: markdownView };
export const MARKUPS = Object.keys(VIEWS);

const MAX_USERNAME = 1000;

interface ViewOptions {
  markup?: keyof typeof VIEWS;
  username?: boolean;
  allow?: WordList;
  block?: WordList;
}

/** The function that it returns gives no view for a plain text. */
export function viewer(lists: WordLists): (caller: string, text: string, options: ViewOptions) => View | undefined {
  let splitter: HandleSplitter | undefined;

  /** What the lists match before the name is cut up, such as "Dick_Smith" or a link. */
  const listedRanges = (handle: string, { allow, block }: ViewOptions): Range[] => {
    const ranges: Range[] = [];
    const push = ({ start, end, listed }: Word): unknown => listed !== undefined && ranges.push({ start, end });
    lists.reader.scan(handle, [], lists.marker('block', block, lists.marker('allow', allow, { push, end() {} })));
    return mergeSpans(ranges);
  };

  return (caller, text, options) => {
    const { markup, username, allow, block } = options;
    if (markup && username) throw new OptionError(`${caller}: give markup or username, not both`);
    if (markup) return locate(caller, () => VIEWS[markup](text));
    if (!username) return undefined;
    if (text.length > MAX_USERNAME) {
      throw new ToxspanError(
        `${caller}: the user name has ${text.length} characters, past the limit of ${MAX_USERNAME}`,
      );
    }
    splitter ??= new HandleSplitter(lists.reader.dictionary);
    if (!allow?.length && !block?.length) return splitter.view(text);
    const matchers = [lists.matcher('allow', allow), lists.matcher('block', block)];
    return splitter.view(text, listedRanges(text, options), (key) => matchers.some((has) => has([key, unleet(key)])));
  };
}
