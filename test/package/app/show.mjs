// Puts a result where the test looks for it.
export function show(id, textContent) {
  document.body.append(Object.assign(document.createElement('output'), { id, textContent }));
}
