export { type TokenizeOptions, tokenize } from './tokenize.js';
