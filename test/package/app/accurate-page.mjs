// Shows what the accurate detector finds in the page, and in a web worker.
import { probe } from './accurate-probe.mjs';
import { show } from './show.mjs';

probe().then((found) => show('page', found));
const worker = new Worker(new URL('./accurate-worker.mjs', import.meta.url), { type: 'module' });
worker.onmessage = ({ data }) => show('worker', data);
