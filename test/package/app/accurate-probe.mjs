// Uses the accurate detector, so that runtimes can be compared.
import { loadAccurate } from 'toxspan/accurate';

/** JSON, with numbers taken to three decimals. */
export async function probe() {
  const { spans, flagged, attributes, model } = (await loadAccurate()).analyze('🙂 Thanks, but you are an idiot.');
  const rounded = (_, value) => (typeof value === 'number' ? Number(value.toFixed(3)) : value);
  return JSON.stringify({ spans, flagged, attributes, model }, rounded);
}
