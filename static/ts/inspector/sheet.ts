import { patch } from "./patch";
import { parseSubject, type Subject, same } from "./subject";

/** How many changes an editor has had, and up to which of them the server has been told and has answered. */
interface Typing {
  made: number;
  sent: number;
  answered: number;
}

/** One subject's panel, from when it is asked for until another takes its place. A rename does not end it. */
export class Sheet {
  element: HTMLElement | undefined;
  /** The editors that hold something that the draft lacks. Nothing from the server is drawn over them. */
  readonly unsaved = new Map<HTMLFormElement, Typing>();

  constructor(public subject: Subject) {}

  /** The subject has been renamed, and the buttons still carry its old name. */
  get isOutdated(): boolean {
    return !same(this.subject, parseSubject(this.element?.dataset.subject));
  }

  /** The editors that apply by themselves, and hold changes that have not been sent. */
  get unsent(): HTMLFormElement[] {
    return [...this.unsaved].flatMap(([editor, { made, sent }]) => (made > sent && isLive(editor) ? editor : []));
  }

  touch(editor: HTMLFormElement): Typing {
    const typing = this.unsaved.get(editor) ?? { made: 0, sent: 0, answered: 0 };
    typing.made++;
    this.unsaved.set(editor, typing);
    return typing;
  }

  update(fresh: HTMLElement): void {
    if (!this.element) return;
    patch(
      this.element,
      fresh,
      (old, next) => old instanceof HTMLFormElement && (this.unsaved.has(old) || wouldReshuffle(old, next)),
    );
  }
}

export function editorOf(target: EventTarget | null): HTMLFormElement | null {
  return target instanceof Element ? target.closest("form.editor") : null;
}

/** Reports whether an editor applies as soon as it is changed. The others add something, and have a button. */
export function isLive(editor: HTMLFormElement): boolean {
  return editor.hasAttribute("data-on-change");
}

/** The server sorts a map's rows by name, which must not move another row under the caret. */
function wouldReshuffle(editor: HTMLElement, fresh: HTMLElement): boolean {
  if (!editor.contains(document.activeElement)) return false;
  const names = (root: Element) =>
    [...root.querySelectorAll<HTMLInputElement>("input.slot-key")].map((key) => key.value);
  const [before, after] = [names(editor), names(fresh)];
  return String(before) !== String(after) && String(before.toSorted()) === String(after.toSorted());
}
