// Loads optional peer packages in Node.
import { createRequire } from 'node:module';
import { ToxspanError } from './errors.js';

function load(): NodeJS.Require {
  try {
    return createRequire(import.meta.url);
  } catch {
    // In CommonJS, ours or a bundler's, `import.meta` is empty. Only inside `try` does a bundler not warn of that.
    return createRequire(__filename);
  }
}

export function hasPeer(name: string): boolean {
  try {
    load().resolve(name);
    return true;
  } catch {
    return false;
  }
}

/** `purpose` reads like `The wasm back end`. Every missing package is named in one install command. */
export function checkPeers(purpose: string, names: readonly string[]): void {
  const missing = names.filter((name) => !hasPeer(name));
  if (missing.length > 0) {
    throw new ToxspanError(`${purpose} needs ${missing.join(' and ')}. Run: npm install ${missing.join(' ')}`);
  }
}

export function requirePeer<T>(purpose: string, name: string): T {
  checkPeers(purpose, [name]);
  return load()(name) as T;
}
