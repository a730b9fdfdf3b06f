// Uses the entry points as one CommonJS bundle for a serverless function would, by `import` and by `require`.
import { createDetectorPool } from 'toxspan/node';
import { probe as accurateProbe } from './accurate-probe.mjs';
import { probe } from './probe.mjs';

const required = require('toxspan/node');

/** It is left open, and must not keep the process alive. */
const pooled = async (create, model) => (await create({ model, workers: 1 })).censor('You are an idiot.');

async function main() {
  const encoder = require('toxspan/neural').transformer('accurate');
  const { files } = await required.loadBackend('plain');
  return {
    results: JSON.parse(probe()).results,
    accurate: JSON.parse(await accurateProbe()),
    pools: [await pooled(required.createDetectorPool, 'fast'), await pooled(createDetectorPool, 'accurate')],
    encoder: [encoder.name, (await files.modelFile('accurate', 'detector.json')).length > 0],
  };
}

main().then((found) => console.log(JSON.stringify(found)));
