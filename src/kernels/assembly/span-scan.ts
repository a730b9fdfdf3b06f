// Finds the candidate spans in some rows of a float32 score matrix, four cells at a time.

/** Appends to the three lists, which hold `count` spans. Returns the new count, or -1 for NaN or +Infinity. */
export function scan(
  row: usize,
  first: i32,
  end: i32,
  length: i32,
  width: i32,
  classes: usize,
  rowStep: usize,
  lead: f32,
  recordsOnly: bool,
  firsts: usize,
  lasts: usize,
  scores: usize,
  count: usize,
): isize {
  const step = classes * 4;
  const infinity = f32x4.splat(Infinity);
  for (; first < end; first++, row += rowStep * 4) {
    const stop = min(length, first + width);
    let record: f32 = -Infinity;
    for (let last = first, cell = row; last < stop; last += 4, cell += 4 * step) {
      let none = infinity;
      let best = f32x4.splat(-Infinity);
      // NaN or +Infinity if any score is. An overflow only sends the matrix to the plain twin.
      let sum = f32x4.splat(0);
      // Loads four classes of each of four cells, and transposes them into a vector a class.
      for (let at = cell, left = classes as i32; left > 0; at += 16, left -= 4) {
        const a = v128.load(at);
        const b = v128.load(at + step);
        const c = v128.load(at + 2 * step);
        const d = v128.load(at + 3 * step);
        let ab = f32x4.shuffle(a, b, 0, 4, 1, 5);
        let cd = f32x4.shuffle(c, d, 0, 4, 1, 5);
        let label = f64x2.shuffle(ab, cd, 0, 2);
        sum = f32x4.add(sum, label);
        if (at === cell) none = label;
        else best = f32x4.pmax(best, label);
        if (left < 2) break;
        label = f64x2.shuffle(ab, cd, 1, 3);
        sum = f32x4.add(sum, label);
        best = f32x4.pmax(best, label);
        if (left < 3) break;
        ab = f32x4.shuffle(a, b, 2, 6, 3, 7);
        cd = f32x4.shuffle(c, d, 2, 6, 3, 7);
        label = f64x2.shuffle(ab, cd, 0, 2);
        // With three classes left, the fourth is the next cell's, so the third stands in for it.
        const fourth = left < 4 ? label : f64x2.shuffle(ab, cd, 1, 3);
        sum = f32x4.add(sum, f32x4.add(label, fourth));
        best = f32x4.pmax(best, f32x4.pmax(label, fourth));
      }
      const usable = f32x4.lt(sum, infinity);
      const leads = v128.and(f32x4.gt(f32x4.sub(best, none), f32x4.splat(lead)), f32x4.gt(best, f32x4.splat(record)));
      if (!v128.any_true(v128.or(leads, v128.not(usable)))) continue;
      const inRow = (1 << min(4, stop - last)) - 1;
      if (inRow & ~i32x4.bitmask(usable)) return -1;
      const found = inRow & i32x4.bitmask(leads);
      // Each cell is written, and then kept or not, since a branch would often be mispredicted.
      for (let lane = 0; lane < 4; lane++, best = f32x4.shuffle(best, best, 1, 2, 3, 0)) {
        const score = f32x4.extract_lane(best, 0);
        const keep = (found >> lane) & i32(score > record);
        store<i32>(firsts + count * 4, first);
        store<i32>(lasts + count * 4, last + lane);
        store<f32>(scores + count * 4, score);
        count += keep;
        if (keep & i32(recordsOnly)) record = score;
      }
    }
  }
  return count;
}
