// Rotary positions, which turn each pair of a head's values by an angle that grows with the subword's position.
import { add, gather, multiply, reshape } from '../../../backends/ops.js';
import type { Node, Tape } from '../../../backends/tape.js';

/** Returns what turns queries or keys, [subwords, width]. Value i of a head is paired with value i + size / 2. */
export function rotation(
  tape: Tape,
  positions: Int32Array,
  width: number,
  heads: number,
  theta: number,
): (x: Node) => Node {
  const half = width / heads / 2;
  const [cosines, sines] = [0, 1].map(() => new Float32Array(positions.length * width));
  for (let pair = 0; pair < half; pair++) {
    // Rounded as PyTorch's angles are, which shows at far positions.
    const frequency = Math.fround(1 / Math.fround(theta ** (pair / half)));
    for (const [row, position] of positions.entries()) {
      const angle = Math.fround(position * frequency);
      const [cosine, sine] = [Math.cos(angle), Math.sin(angle)];
      for (let at = row * width + pair; at < (row + 1) * width; at += 2 * half) {
        cosines[at] = cosines[at + half] = cosine;
        sines[at] = -sine;
        sines[at + half] = sine;
      }
    }
  }
  const [straight, across] = [cosines, sines].map((data) => tape.constant({ data, shape: [positions.length, width] }));
  const partners = new Int32Array(positions.length * heads * 2).map((_, at) => at ^ 1);
  return (x) => add(multiply(x, straight), multiply(reshape(gather(reshape(x, half), partners), width), across));
}
