// Between log odds and probabilities.

export const logistic = (logit: number): number => 1 / (1 + Math.exp(-logit));
