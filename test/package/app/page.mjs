// Shows what the probe finds in the page, and in a web worker.
import { probe } from './probe.mjs';
import { show } from './show.mjs';

show('page', probe());
const worker = new Worker(new URL('./worker.mjs', import.meta.url), { type: 'module' });
worker.onmessage = ({ data }) => show('worker', data);
