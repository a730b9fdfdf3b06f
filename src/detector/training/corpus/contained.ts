// Finds which of many strings occur inside any of many others, by Aho and Corasick's automaton.

/** Whether each needle occurs inside some haystack. O(total length), for a fixed alphabet. */
export function contained(needles: readonly string[], haystacks: readonly string[]): boolean[] {
  // A trie in flat arrays, since it has millions of nodes. Node 0 is the root, and as a child or sibling means none.
  const room = needles.reduce((sum, needle) => sum + needle.length, 1);
  const letter = new Uint16Array(room);
  const [child, sibling, fallback] = [0, 0, 0].map(() => new Int32Array(room));
  // The root has a child for nearly every letter, and Chinese has thousands.
  const first = new Int32Array(1 << 16);
  const childOf = (parent: number, code: number): number => {
    if (parent === 0) return first[code];
    let node = child[parent];
    while (node && letter[node] !== code) node = sibling[node];
    return node;
  };
  const follow = (from: number, code: number): number => {
    for (let node = from; ; node = fallback[node]) {
      const next = childOf(node, code);
      if (next || !node) return next;
    }
  };

  // Grown a level at a time, so that the shorter suffix that a node falls back to is already there.
  const ends = new Int32Array(needles.length);
  let size = 1;
  let growing = [...needles.keys()];
  for (let depth = 0; growing.length > 0; depth++) {
    growing = growing.filter((i) => needles[i].length > depth);
    for (const i of growing) {
      const parent = ends[i];
      const code = needles[i].charCodeAt(depth);
      ends[i] = childOf(parent, code);
      if (ends[i]) continue;
      letter[size] = code;
      fallback[size] = parent && follow(fallback[parent], code);
      sibling[size] = child[parent];
      child[parent] = size;
      if (parent === 0) first[code] = size;
      ends[i] = size++;
    }
  }

  const seen = new Uint8Array(size);
  for (const haystack of haystacks) {
    seen[0] = 1;
    for (let at = 0, node = 0; at < haystack.length; at++) {
      node = follow(node, haystack.charCodeAt(at));
      seen[node] = 1;
    }
  }
  for (let node = size - 1; node > 0; node--) if (seen[node]) seen[fallback[node]] = 1;
  return Array.from(ends, (node) => seen[node] === 1);
}
