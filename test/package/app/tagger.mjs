// Runs a saved transformer tagger from the bytes of its files.
import { ensemble, modelFromFiles } from 'toxspan';
import { neuralSteps } from 'toxspan/neural';

globalThis.tag = (files, texts) =>
  ensemble([modelFromFiles(files, { steps: neuralSteps })], { threshold: 0 }).predict(texts);
