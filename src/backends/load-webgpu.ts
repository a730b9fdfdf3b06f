// Gives Node a GPU as browsers have it, through Dawn, so that TensorFlow.js's webgpu back end can start.
import { requirePeer } from '../common/peers.js';

interface Gpu {
  requestAdapter(options: object): Promise<{ info: { isFallbackAdapter?: boolean } } | null>;
}

/** The kind of adapter that WebGPU offers here, if any. It sets `navigator.gpu` unless the host has. */
export async function findAdapter(): Promise<'hardware' | 'software' | undefined> {
  const host = globalThis as { navigator?: { gpu?: Gpu } };
  if (!host.navigator?.gpu) {
    const dawn = requirePeer<{ create(flags: string[]): Gpu; globals: object }>('The webgpu back end', 'webgpu');
    Object.assign(globalThis, dawn.globals);
    host.navigator ??= {};
    host.navigator.gpu = dawn.create([]);
  }
  const adapter = await host.navigator.gpu.requestAdapter({ powerPreference: 'high-performance' });
  return adapter ? (adapter.info.isFallbackAdapter ? 'software' : 'hardware') : undefined;
}
