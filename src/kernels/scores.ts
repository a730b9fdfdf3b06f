// Score arrays, and the forms in which callers may pass them.

export type FloatArray = Float32Array | Float64Array;

/** Row-major scores. */
export interface Scores {
  data: FloatArray;
  shape: number[];
}
