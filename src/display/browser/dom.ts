// Builds elements from strings that are only ever text.

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

type Child = Node | string;

/** `children` is a list, since a text may have more spans than a call can have arguments. */
export function fill<T extends Element>(parent: T, children: readonly Child[]): T {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
  return parent;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Pick<HTMLTableCellElement, 'className' | 'title' | 'dir' | 'scope'>>,
  children: readonly Child[] = [],
): HTMLElementTagNameMap[Tag] {
  return fill(Object.assign(document.createElement(tag), properties), children);
}
