// The example buttons, and the way back to a text that one of them replaced.
import { byId, element, fill } from '../../../display/browser/dom.js';

export const EXAMPLES = {
  Insult: 'Thanks for the link, but only an idiot would believe it. What a stupid, pathetic excuse for an article.',
  Swearing: 'The update broke my settings again. I am so tired of this crap.',
  Disguised: 'You are an id!ot, and your friend is a m0ron.',
  Harmless: 'That is a fair assessment. See you at the kung-fu class!',
};

export function addExamples(input: HTMLTextAreaElement, onChange: () => void): void {
  const back = element('button', {}, ['Back to my text']);
  back.hidden = true;
  // The user's own texts that were replaced, the latest last.
  const drafts: string[] = [];
  const ownText = (): string[] => (['', ...Object.values(EXAMPLES)].includes(input.value) ? [] : [input.value]);
  const show = (text: string): void => {
    input.value = text;
    back.hidden = drafts.length === 0;
    onChange();
  };
  const buttons = Object.entries(EXAMPLES).map(([name, text]) => {
    const button = element('button', {}, [name]);
    button.addEventListener('click', () => {
      drafts.push(...ownText());
      show(text);
    });
    return button;
  });
  back.addEventListener('click', () => {
    // Going back loses nothing either: what was typed since waits its turn.
    drafts.unshift(...ownText());
    show(drafts.pop() ?? '');
    input.focus();
  });
  fill(byId('examples'), [element('small', {}, ['Try']), ...buttons, back]);
}
