/** Something that happens, and those who want to hear of it. */
export class Signal<T = void> {
  private readonly listeners: ((value: T) => void)[] = [];
  private readonly waiting: (() => void)[] = [];

  listen(listener: (value: T) => void): void {
    this.listeners.push(listener);
  }

  emit(value: T): void {
    for (const listener of this.listeners) listener(value);
    for (const resolve of this.waiting.splice(0)) resolve();
  }

  /** Resolves once something is true that can change only when this happens. */
  async until(isTrue: () => boolean): Promise<void> {
    while (!isTrue()) await new Promise<void>((resolve) => this.waiting.push(resolve));
  }
}

/** Returns a function that runs work before the next frame, once however often it is called. */
export function oncePerFrame(work: () => void): () => void {
  let due = false;
  return () => {
    if (due) return;
    due = true;
    requestAnimationFrame(() => {
      due = false;
      work();
    });
  };
}

/** Returns a function that runs work once calls have paused for the delay. */
export function whenIdle(delay: number, work: () => void): () => void {
  let timer = 0;
  return () => {
    window.clearTimeout(timer);
    timer = window.setTimeout(work, delay);
  };
}
