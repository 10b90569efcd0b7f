import { toast } from "../app";
import { Refused } from "../designer/connection";
import type { Editor } from "../designer/editor";
import type { Op, Result } from "../designer/protocol";
import { withScope } from "../designer/scope";
import { bodyOf, focusAfter, parse } from "../form";
import type { Panel } from "./panel";
import { patch } from "./patch";
import type { Sheet } from "./sheet";
import { queryOf } from "./subject";

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

/** What a posted editor asks for. web/inspector.go defines it. */
interface Answer {
  revision?: number;
  op?: Op;
  next?: string;
  settled?: boolean;
  html?: string;
  problem?: string;
}

/** Turns what is done in the panel into operations, in the order in which it was done. */
export class Changes {
  constructor(
    private readonly panel: Panel,
    private readonly draft: Editor,
  ) {}

  /** Applies what an editor holds now, and gives the reason if that cannot be done. */
  post(
    sheet: Sheet,
    editor: HTMLFormElement,
    action?: string,
    more: Record<string, string> = {},
  ): Promise<string | undefined> {
    const typing = sheet.touch(editor);
    const count = typing.made;
    typing.sent = count;
    const body = bodyOf(editor, action);
    for (const [name, value] of Object.entries(more)) body.set(name, value);
    const typed = typedInto(editor);
    return this.save(async () => {
      const answer = await this.carryOut(sheet, body);
      typing.answered = count;
      const isInSight = editor.isConnected && sheet === this.panel.sheet;
      if (answer.problem && !isInSight) toast(`${typed} was not saved. ${answer.problem}`, "danger");
      if (typing.made === count && sheet.unsaved.get(editor) === typing) {
        if (answer.settled) sheet.unsaved.delete(editor);
        if (isInSight) show(answer, editor, action);
      }
      if (answer.next && isInSight) this.panel.go(answer.next);
      return answer.problem;
    });
  }

  /** Does what a button says: it applies an operation, leads to another sheet, or both. */
  press(button: HTMLElement, editor: HTMLFormElement | null): void {
    const { sheet } = this.panel;
    const task = async (): Promise<void> => {
      if (sheet === this.panel.sheet && sheet.isOutdated) await this.panel.load();
      const { op, go } = button.dataset;
      if (op) {
        const result = await this.apply(parseExactly<Op>(op));
        if (!result) return;
        if (editor) sheet.unsaved.delete(editor);
        if (result.created?.length) toast(`The form now asks for ${result.created.join(", ")}.`);
      }
      if (go) this.panel.go(go);
    };
    void (button.dataset.op ? this.save(task) : this.panel.later(task));
  }

  private apply(op: Op): Promise<Result | undefined> {
    return withScope(op, (scoped) => this.draft.send(scoped));
  }

  private save<T>(task: () => Promise<T>): Promise<T | undefined> {
    const done = this.panel.later(task);
    this.draft.hold(done);
    this.panel.refresh();
    return done;
  }

  /** Asks which operation a post stands for, and applies it. If the subject is renamed meanwhile, it asks again. */
  private async carryOut(sheet: Sheet, body: BodyInit): Promise<Answer> {
    for (;;) {
      await this.draft.connection.reached();
      const { subject } = sheet;
      try {
        const response = await this.draft.ask("inspector", queryOf(subject), body);
        const answer = parseExactly<Answer>(await response.text());
        await this.draft.connection.reached(answer.revision);
        if (subject !== sheet.subject) continue;
        if (!answer.op) return answer;
        const result = await this.apply(answer.op);
        return result ? { ...answer, settled: true } : { settled: true };
      } catch (error) {
        if (error instanceof Refused && subject !== sheet.subject) continue;
        return { problem: (error as Error).message };
      }
    }
  }
}

/** Reads JSON so that an integer above 2^53 is written again with all its digits. */
function parseExactly<T>(text: string): T {
  return JSON.parse(text, (_, value: unknown, context?: { source?: string }) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON(context?.source ?? "") : value,
  ) as T;
}

function show({ op, html, problem }: Answer, editor: HTMLFormElement, action?: string): void {
  if (html) {
    const fresh = parse(html);
    const focus = fresh.querySelector("[autofocus]")?.id;
    patch(editor, fresh);
    if (action && focus) focusAfter(action, editor, document.getElementById(focus));
  } else {
    editor.querySelector("[data-refusal]")?.replaceChildren(problem ?? "");
    if (op) closeAdder(editor);
  }
}

export function closeAdder(editor: HTMLFormElement): void {
  const adder = editor.closest<HTMLDetailsElement>(".inspector-adder");
  if (!adder) return;
  const hadFocus = editor.contains(document.activeElement);
  editor.reset();
  adder.open = false;
  if (hadFocus) adder.querySelector("summary")?.focus();
}

/** Quotes what has been typed, so that it can be copied from a message once its box has gone. */
function typedInto(editor: HTMLFormElement): string {
  const boxes = [...editor.querySelectorAll<HTMLInputElement>("input[type=text], textarea")];
  const texts = boxes.filter(({ value, defaultValue }) => value && value !== defaultValue);
  return texts.map(({ value }) => `“${value}”`).join(", ") || "Your change";
}
