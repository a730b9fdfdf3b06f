// Whole models in Hugging Face's formats: written for Python, and run from safetensors or ONNX.
export { type OnnxEncoderOptions, onnxEncoder } from '../steps/encoders/transformer/onnx-encoder.js';
export { type ExportResult, exportModel } from './export.js';
export { loadTokenClassifier, type TokenClassifierOptions } from './token-classifier.js';
