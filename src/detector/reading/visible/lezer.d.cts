import type * as Lezer from '@lezer/markdown' with { 'resolution-mode': 'import' };

export function loadLezer(): typeof Lezer;
