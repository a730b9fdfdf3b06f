// Finds the candidate spans in some rows of a float32 score matrix, four cells at a time.

/** One class of four neighbouring cells. */
function gather(at: usize, step: usize): v128 {
  const two = v128.load32_lane(at + step, v128.load32_zero(at), 1);
  return v128.load32_lane(at + 3 * step, v128.load32_lane(at + 2 * step, two, 2), 3);
}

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
      const none = inline.always(gather(cell, step));
      let best = inline.always(gather(cell + 4, step));
      let usable = v128.and(f32x4.lt(none, infinity), f32x4.lt(best, infinity));
      for (let at = cell + 8; at < cell + step; at += 4) {
        const label = inline.always(gather(at, step));
        usable = v128.and(usable, f32x4.lt(label, infinity));
        best = f32x4.pmax(best, label);
      }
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
