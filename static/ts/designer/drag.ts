import { moveTo, part } from "./dom";
import { start } from "./notify";
import type { Viewport } from "./viewport";

/** What a drag does once the pointer has really moved. */
export interface Drag {
  move(event: PointerEvent): void;
  drop?(event: PointerEvent): unknown;
  /** Clears up, after a drop has been carried out, or when the drag is cancelled. */
  end?(): void;
  /** The canvas scrolls when the pointer nears its edge. */
  scrolls?: Viewport;
}

/** A press that moves less than this is a click. */
const slack = 4;
const scrollZone = 24;
const scrollSpeed = 10;

/** Follows a pressed pointer, until it is released or Escape is pressed. */
export function track(down: PointerEvent, begin: () => Drag, click?: () => void): void {
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  const surface = part("drag-surface");
  let drag: Drag | undefined;
  let last = down;

  const scroll = (): void => {
    if (listening.signal.aborted || !drag?.scrolls) return;
    if (scrollNearEdge(drag.scrolls, last)) drag.move(last);
    requestAnimationFrame(scroll);
  };
  const move = (event: PointerEvent): void => {
    last = event;
    if (!drag && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) >= slack) {
      drag = begin();
      surface.hidden = false;
      requestAnimationFrame(scroll);
    }
    drag?.move(event);
  };
  const stop = (outcome?: unknown): void => {
    listening.abort();
    surface.hidden = true;
    hint();
    start(Promise.resolve(outcome).finally(() => drag?.end?.()));
  };
  const release = (event: PointerEvent): void => {
    if (!drag) click?.();
    stop(drag?.drop?.(event));
  };
  const cancel = (event: Event): void => {
    if (event instanceof KeyboardEvent && event.key !== "Escape") return;
    event.stopPropagation();
    stop();
  };
  window.addEventListener("pointermove", move, options);
  window.addEventListener("pointerup", release, options);
  window.addEventListener("pointercancel", cancel, options);
  window.addEventListener("keydown", cancel, options);
}

function scrollNearEdge(viewport: Viewport, { clientX, clientY }: PointerEvent): boolean {
  const { left, right, top, bottom } = viewport.element.getBoundingClientRect();
  const push = (at: number, low: number, high: number): number =>
    Number(at < low + scrollZone) * scrollSpeed - Number(at > high - scrollZone) * scrollSpeed;
  const [x, y] = [push(clientX, left, right), push(clientY, top, bottom)];
  if (x === 0 && y === 0) return false;
  viewport.panBy(x, y);
  return true;
}

/** What a drop would do, or why it cannot. */
export interface Hint {
  text: string;
  refused?: boolean;
}

/** Shows a hint beside the pointer, or hides it. */
export function hint(event?: PointerEvent, shown?: Hint): void {
  const element = part("hint");
  element.hidden = !shown;
  if (!event || !shown) return;
  if (element.textContent !== shown.text) element.textContent = shown.text;
  element.classList.toggle("is-refused", Boolean(shown.refused));
  moveTo(element, { x: event.clientX + 16, y: event.clientY + 24 });
}
