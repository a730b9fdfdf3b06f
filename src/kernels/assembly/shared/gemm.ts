// The float32 matrix product that the kernels share. The right matrix is packed in panels of 16 columns, each
// contiguous. Every result is summed in the order of the inner axis, so a row never depends on the other rows.

/** A panel this deep stays in the first-level cache, and this many rows beside it in the second. */
const BLOCK_DEPTH: usize = 256;
const BLOCK_ROWS: usize = 192;

/** The bytes in a row that is padded to whole panels. */
export function paddedRow(columns: usize): usize {
  return ((columns + 15) & ~15) << 2;
}

/** Transposes `source`, [rows, columns], into `out`. The steps are the bytes from one row to the next. */
export function transpose(out: usize, outStep: usize, source: usize, step: usize, rows: usize, columns: usize): void {
  for (let top: usize = 0; top < rows; top += 16) {
    const bottom = min(top + 16, rows);
    for (let j: usize = 0; j < columns; j += 4) {
      let i = top;
      for (; i + 4 <= bottom && j + 4 <= columns; i += 4) {
        const from = source + i * step + j * 4;
        const to = out + j * outStep + i * 4;
        const a = v128.load(from);
        const b = v128.load(from + step);
        const c = v128.load(from + 2 * step);
        const d = v128.load(from + 3 * step);
        const lowAB = f32x4.shuffle(a, b, 0, 4, 1, 5);
        const lowCD = f32x4.shuffle(c, d, 0, 4, 1, 5);
        const highAB = f32x4.shuffle(a, b, 2, 6, 3, 7);
        const highCD = f32x4.shuffle(c, d, 2, 6, 3, 7);
        v128.store(to, f64x2.shuffle(lowAB, lowCD, 0, 2));
        v128.store(to + outStep, f64x2.shuffle(lowAB, lowCD, 1, 3));
        v128.store(to + 2 * outStep, f64x2.shuffle(highAB, highCD, 0, 2));
        v128.store(to + 3 * outStep, f64x2.shuffle(highAB, highCD, 1, 3));
      }
      for (; i < bottom; i++) {
        for (let k = j; k < min(j + 4, columns); k++)
          store<f32>(out + k * outStep + i * 4, load<f32>(source + i * step + k * 4));
      }
    }
  }
}

/** Packs a matrix, [inner, columns] or if `transposed` [columns, inner], with zeros past the last column. */
export function pack(out: usize, matrix: usize, inner: usize, columns: usize, transposed: bool): void {
  packSome(out, matrix, inner, columns, transposed, 0, columns, 4 * (transposed ? inner : columns));
}

/** The same for the columns from one panel's start to another's, in a matrix with a row every `step` bytes. */
export function packSome(
  out: usize,
  matrix: usize,
  inner: usize,
  columns: usize,
  transposed: bool,
  start: usize,
  end: usize,
  step: usize,
): void {
  out += start * inner * 4;
  for (let first = start; first < end; first += 16, out += inner * 64) {
    const width = min<usize>(16, columns - first);
    if (width < 16) memory.fill(out, 0, inner * 64);
    if (transposed) {
      transpose(out, 64, matrix + first * step, step, width, inner);
      continue;
    }
    for (let k: usize = 0; k < inner; k++) {
      const from = matrix + k * step + first * 4;
      const to = out + k * 64;
      let j: usize = 0;
      for (; j + 16 <= width * 4; j += 16) v128.store(to + j, v128.load(from + j));
      for (; j < width * 4; j += 4) store<f32>(to + j, load<f32>(from + j));
    }
  }
}

function multiplyAdd(total: v128, x: v128, y: v128): v128 {
  return f32x4.add(total, f32x4.mul(x, y));
}

/** Two rows by one panel. Its eight sums, four columns and two factors just fit x86's registers. */
function twoRows(out: usize, outStep: usize, left: usize, leftStep: usize, panel: usize, depth: usize): void {
  const below = out + outStep;
  let a = v128.load(out);
  let b = v128.load(out, 16);
  let c = v128.load(out, 32);
  let d = v128.load(out, 48);
  let e = v128.load(below);
  let f = v128.load(below, 16);
  let g = v128.load(below, 32);
  let h = v128.load(below, 48);
  const end = panel + depth * 64;
  do {
    const x = v128.load32_splat(left);
    const y = v128.load32_splat(left + leftStep);
    const p = v128.load(panel);
    const q = v128.load(panel, 16);
    const r = v128.load(panel, 32);
    const s = v128.load(panel, 48);
    a = multiplyAdd(a, x, p);
    e = multiplyAdd(e, y, p);
    b = multiplyAdd(b, x, q);
    f = multiplyAdd(f, y, q);
    c = multiplyAdd(c, x, r);
    g = multiplyAdd(g, y, r);
    d = multiplyAdd(d, x, s);
    h = multiplyAdd(h, y, s);
    left += 4;
    panel += 64;
  } while (panel !== end);
  v128.store(out, a);
  v128.store(out, b, 16);
  v128.store(out, c, 32);
  v128.store(out, d, 48);
  v128.store(below, e);
  v128.store(below, f, 16);
  v128.store(below, g, 32);
  v128.store(below, h, 48);
}

function oneRow(out: usize, left: usize, panel: usize, depth: usize): void {
  let a = v128.load(out);
  let b = v128.load(out, 16);
  let c = v128.load(out, 32);
  let d = v128.load(out, 48);
  for (const end = panel + depth * 64; panel < end; panel += 64, left += 4) {
    const x = v128.load32_splat(left);
    a = multiplyAdd(a, x, v128.load(panel));
    b = multiplyAdd(b, x, v128.load(panel, 16));
    c = multiplyAdd(c, x, v128.load(panel, 32));
    d = multiplyAdd(d, x, v128.load(panel, 48));
  }
  v128.store(out, a);
  v128.store(out, b, 16);
  v128.store(out, c, 32);
  v128.store(out, d, 48);
}

/** Adds `left`, [rows, inner], times the packed matrix to `out`, whose rows are padded. */
export function addProduct(
  out: usize,
  left: usize,
  packed: usize,
  rows: usize,
  inner: usize,
  columns: usize,
  leftStep: usize = inner * 4,
): void {
  const outStep = paddedRow(columns);
  for (let top: usize = 0; top < rows; top += BLOCK_ROWS) {
    const bottom = min(top + BLOCK_ROWS, rows);
    for (let k: usize = 0; k < inner; k += BLOCK_DEPTH) {
      const depth = min(BLOCK_DEPTH, inner - k);
      for (let j: usize = 0; j < outStep; j += 64) {
        const panel = packed + j * inner + k * 64;
        for (let i = top; i < bottom; i += 2) {
          if (i + 1 < bottom)
            twoRows(out + i * outStep + j, outStep, left + i * leftStep + k * 4, leftStep, panel, depth);
          else oneRow(out + i * outStep + j, left + i * leftStep + k * 4, panel, depth);
        }
      }
    }
  }
}
