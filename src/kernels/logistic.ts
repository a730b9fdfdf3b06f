// Between log odds and probabilities.

export const logistic = (logit: number): number => 1 / (1 + Math.exp(-logit));

/** Finite even for 0 and 1. */
export const logit = (chance: number): number => Math.log(Math.max(chance, 1e-9) / Math.max(1 - chance, 1e-9));
