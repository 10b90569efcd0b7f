import type { Box, Point } from "./protocol";

/** Finds an element that the page is known to have. */
export function byId<T extends Element>(id: string, kind: abstract new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
  return found;
}

export function part(id: string): HTMLElement {
  return byId(id, HTMLElement);
}

export function html<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

export function button(className: string, onClick: () => void, ...children: (Node | string)[]): HTMLButtonElement {
  const element = html("button", className, ...children);
  element.type = "button";
  element.addEventListener("click", onClick);
  return element;
}

export function shape<K extends keyof SVGElementTagNameMap>(
  tag: K,
  attributes: Record<string, string | number>,
): SVGElementTagNameMap[K] {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

export function rectangle(box: Box, className: string): SVGRectElement {
  return shape("rect", { class: className, x: box.x, y: box.y, width: box.w, height: box.h });
}

export function polyline(points: Point[], className: string): SVGPolylineElement {
  return shape("polyline", { class: className, points: points.map((p) => `${p.x},${p.y}`).join(" ") });
}

/** The nearest element around an event's target that matches the selector. */
export function closest(event: Event, selector: string): HTMLElement | null {
  return event.target instanceof Element ? event.target.closest<HTMLElement>(selector) : null;
}

/** Lets the button that a part shows when it could not be loaded load it again. */
export function onRetry(host: HTMLElement, load: () => void): void {
  host.querySelector("[data-retry]")?.addEventListener("click", load);
}

export function moveTo(element: HTMLElement, at: Point): void {
  element.style.translate = `${at.x}px ${at.y}px`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Reports whether text has every word of a query, in any order and case. */
export function matches(text: string, query: string): boolean {
  const lower = text.toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}
