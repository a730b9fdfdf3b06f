export function loadLezer(): typeof import('@lezer/markdown');
