// Finds the texts that repeat much of a held-out post, as a reply that quotes it or a second posting does.

const RUN = 8;
/** A shorter post, such as "You are an idiot", is said by many people. */
const TELLING = 5;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/**
 * Returns a test of whether a text holds half or more of one of the posts, in runs of eight words, or a shorter post
 * whole. Letter case and punctuation do not count, and posts of under five words are left to exact comparison.
 */
export function quoting(posts: readonly string[]): (text: string) => boolean {
  const runs = new Map<string, { post: string[]; first: number }[]>();
  for (const post of posts.map(wordsOf).filter(({ length }) => length >= TELLING)) {
    const size = Math.min(RUN, post.length);
    for (let first = 0; first + size <= post.length; first++) {
      const run = post.slice(first, first + size).join(' ');
      runs.set(run, [...(runs.get(run) ?? []), { post, first }]);
    }
  }
  const openings = new Set([...runs.keys()].map((run) => run.split(' ', 2).join(' ')));
  return (text) => {
    const words = wordsOf(text);
    const covered = new Map<string[], Set<number>>();
    for (let at = 0; at + TELLING <= words.length; at++) {
      if (!openings.has(`${words[at]} ${words[at + 1]}`)) continue;
      for (let size = TELLING; size <= Math.min(RUN, words.length - at); size++) {
        for (const { post, first } of runs.get(words.slice(at, at + size).join(' ')) ?? []) {
          const places = covered.get(post) ?? new Set<number>();
          covered.set(post, places);
          for (let i = 0; i < size; i++) places.add(first + i);
          if (2 * places.size >= post.length) return true;
        }
      }
    }
    return false;
  };
}
