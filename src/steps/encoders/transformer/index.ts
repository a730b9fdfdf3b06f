export { type TransformerOptions, transformer } from './step.js';
