import { toast } from "../app.ts";
import type { DraftLink } from "../designer/link.ts";
import type { Op } from "../designer/protocol.ts";
import { bodyOf, complain, focusAfter, parse, request } from "../form.ts";
import { apply, parseExactly } from "./operations.ts";
import { patch } from "./patch.ts";
import { openPicker } from "./picker.ts";

interface Answer {
  op?: Op;
  next?: string;
  settled: boolean;
  html: string;
}

export type Subject = URLSearchParams;

/** Shows the panel of what is selected, and turns what is done in it into operations. */
export class Panel {
  subject: Subject = new URLSearchParams();
  onSubject: () => void = () => undefined;

  private selected = "";
  /** Editors with something in them that the draft lacks, each with the count of its changes. */
  private readonly unsaved = new Map<string, number>();
  /** Changes go one after the other, and the panel is fetched again only between them. */
  private queue = Promise.resolve();
  private refreshIsDue = false;
  private wantsFocus = false;
  /** An editor in which a row has just been named. Name and value are to be one change. */
  private awaitingValue?: HTMLFormElement;

  constructor(
    private readonly host: HTMLElement,
    private readonly draft: DraftLink,
  ) {
    draft.on("selection", () => this.follow());
    draft.on("view", () => this.show(this.subject));
    draft.on("revision", () => this.refresh());
    host.addEventListener("input", (event) => this.changed(editorOf(event.target)));
    host.addEventListener("change", (event) => this.commit(event.target as Element));
    host.addEventListener("focusout", (event) => this.left(event));
    host.addEventListener("submit", (event) => this.submitted(event));
    host.addEventListener("click", (event) => this.clicked(event));
    host.addEventListener("keydown", (event) => this.pressed(event));
    this.follow();
  }

  private url(path: string, subject: Subject | string): string {
    return `/drafts/${this.draft.id}/inspector${path}?${subject}`;
  }

  private get selection(): Subject {
    const { nodes, edge } = this.draft.selection();
    const subject = new URLSearchParams();
    const parts = edge
      ? { kind: "requirement", name: edge.node, part: edge.requirement, index: String(edge.index) }
      : { kind: nodes.length > 0 ? "node" : "", name: nodes[0] ?? "" };
    for (const [name, value] of Object.entries(parts)) subject.set(name, value);
    return subject;
  }

  private follow(): void {
    if (this.selection.toString() === this.selected) return;
    this.selected = this.selection.toString();
    this.show(this.selection);
  }

  /** Shows a subject's panel. With none it is the template's or, in the Form view, the form's. */
  show(subject: Subject): void {
    // Leaving a box applies what was typed in it.
    if (this.host.contains(document.activeElement)) (document.activeElement as HTMLElement).blur();
    this.subject = subject;
    if (["", "form"].includes(subject.get("kind") ?? "")) {
      this.subject = new URLSearchParams({ kind: this.draft.view() === "form" ? "form" : "" });
    }
    this.onSubject();
    this.refresh();
  }

  /** Follows a link. One that names nothing leads back to what is selected. */
  private go(query: string): void {
    const subject = new URLSearchParams(query);
    const kind = subject.get("kind");
    if (kind === "node") this.draft.select([subject.get("name") ?? ""]);
    this.wantsFocus = true;
    this.show(kind === "" && this.draft.view() !== "form" ? this.selection : subject);
  }

  private later(task: () => Promise<void>): void {
    const queue = this.queue.then(task).catch(complain);
    this.queue = queue;
    this.host.ariaBusy = "true";
    void queue.then(() => {
      if (queue === this.queue) this.host.ariaBusy = null;
    });
  }

  private refresh(): void {
    if (this.refreshIsDue) return;
    this.refreshIsDue = true;
    this.later(async () => {
      this.refreshIsDue = false;
      const subject = this.subject;
      // The page says so itself when the connection is lost, and a revision follows when it is back.
      const response = await request(this.url("", subject)).catch(() => undefined);
      const html = await response?.text();
      if (html && subject === this.subject) this.render(parse(html));
    });
  }

  private render(fresh: HTMLElement): void {
    const old = this.host.querySelector<HTMLElement>(".inspector");
    if (old && old.dataset.subject === fresh.dataset.subject) {
      patch(old, fresh, (from, to) => this.unsaved.has(from.id) || from.matches("dialog") || wouldReshuffle(from, to));
    } else {
      this.unsaved.clear();
      old?.remove();
      this.host.append(fresh);
      this.host.scrollTop = 0;
      if (this.wantsFocus) fresh.querySelector("h2")?.focus();
    }
    this.wantsFocus = false;
  }

  private changed(editor: HTMLFormElement | null): void {
    if (editor) this.unsaved.set(editor.id, (this.unsaved.get(editor.id) ?? 0) + 1);
  }

  private commit(control: Element): void {
    const editor = editorOf(control);
    if (!editor?.hasAttribute("data-on-change")) return;
    const value =
      control.matches(".slot-key") && control.parentElement?.querySelector<HTMLInputElement>(".slot-entry [type=text]");
    if (value && value.value === "") this.awaitingValue = editor;
    else this.post(editor);
  }

  private left(event: FocusEvent): void {
    if (this.awaitingValue && editorOf(event.relatedTarget) !== this.awaitingValue) this.post(this.awaitingValue);
  }

  private submitted(event: SubmitEvent): void {
    const editor = editorOf(event.target);
    if (!editor) return;
    event.preventDefault();
    const button = event.submitter as HTMLButtonElement | null;
    // Enter in a box has fired "change" already.
    if (!button?.hidden || editor === this.awaitingValue) this.post(editor, button?.name ? button.value : undefined);
  }

  private post(editor: HTMLFormElement, action?: string, more: Record<string, string> = {}): void {
    this.awaitingValue = undefined;
    this.changed(editor);
    const count = this.unsaved.get(editor.id);
    const body = bodyOf(editor, action);
    for (const [name, value] of Object.entries(more)) body.set(name, value);
    this.later(async () => {
      const response = await request(this.url("", editor.dataset.subject ?? ""), { method: "POST", body });
      const answer = parseExactly<Answer>(await response.text());
      const isLatest = () => this.unsaved.get(editor.id) === count;
      const fresh = parse(answer.html);
      if (!editor.isConnected) {
        const problem = fresh.querySelector(".field-error:not(:empty)")?.textContent;
        if (problem) toast(`Not changed. ${problem}`, "danger");
      } else if (isLatest() && !answer.op) {
        this.showAnswer(editor, fresh, action);
      }
      if (answer.op && !(await this.applyFor(editor, answer.op))) return;
      if ((answer.op || answer.settled) && isLatest()) this.unsaved.delete(editor.id);
      if (answer.op && !editor.hasAttribute("data-on-change")) closeAdder(editor);
      if (answer.next && editor.isConnected) this.go(answer.next);
      this.refresh();
    });
  }

  private showAnswer(editor: HTMLFormElement, fresh: HTMLElement, action?: string): void {
    const focus = fresh.querySelector("[autofocus]")?.id;
    patch(editor, fresh);
    if (action && focus) focusAfter(action, editor, document.getElementById(focus));
  }

  /** Applies an editor's operation, and reports false if it is refused. */
  private async applyFor(editor: HTMLFormElement, op: Op): Promise<boolean> {
    try {
      await apply(this.draft, op);
      return true;
    } catch (error) {
      const refusal = editor.querySelector("[data-refusal]");
      if (refusal?.isConnected) refusal.textContent = (error as Error).message;
      else complain(error);
      return false;
    }
  }

  private clicked(event: MouseEvent): void {
    const control = (event.target as Element).closest<HTMLElement>(
      "[data-op], [data-go], [data-pick], .inspector-adder > summary",
    );
    if (!control) return;
    const editor = editorOf(control);
    const { op, go, pick } = control.dataset;
    if (control.matches("summary")) {
      setTimeout(() => control.parentElement?.querySelector<HTMLElement>("input[type=text], select")?.focus());
      return;
    }
    event.preventDefault();
    if (pick && editor) this.pick(control, editor, pick);
    else if (op) this.run(op, editor, go);
    else if (go) this.go(go);
  }

  private run(op: string, editor: HTMLFormElement | null, next?: string): void {
    this.later(async () => {
      const result = await apply(this.draft, parseExactly<Op>(op));
      if (editor) this.unsaved.delete(editor.id);
      if (result?.created?.length) toast(`The form now asks for ${result.created.join(", ")}.`);
      if (result && next) this.go(next);
      this.refresh();
    });
  }

  private pick(anchor: HTMLElement, editor: HTMLFormElement, slot: string): void {
    openPicker(anchor, {
      load: async (search) => {
        const body = bodyOf(editor);
        body.set("_slot", slot);
        body.set("search", search);
        return (await request(this.url("/picker", editor.dataset.subject ?? ""), { method: "POST", body })).text();
      },
      choose: (name, value) => this.post(editor, undefined, { _slot: slot, [name]: value }),
      run: (op) => this.run(op, editor),
    });
  }

  /** Escape drops what was typed and not applied. */
  private pressed(event: KeyboardEvent): void {
    const editor = editorOf(event.target);
    if (event.key !== "Escape" || !editor) return;
    if (!this.unsaved.delete(editor.id) && editor.hasAttribute("data-on-change")) return;
    event.stopPropagation();
    this.awaitingValue = undefined;
    editor.reset();
    closeAdder(editor);
    this.refresh();
  }
}

function editorOf(target: EventTarget | null): HTMLFormElement | null {
  return target instanceof Element ? target.closest("form.editor") : null;
}

/** The server sorts a map's rows by name, which must not move another row under the caret. */
function wouldReshuffle(editor: HTMLElement, fresh: HTMLElement): boolean {
  if (!editor.matches("form.editor") || !editor.contains(document.activeElement)) return false;
  const names = (root: Element) =>
    [...root.querySelectorAll<HTMLInputElement>("input.slot-key")].map((key) => key.value);
  const [before, after] = [names(editor), names(fresh)];
  return String(before) !== String(after) && String(before.toSorted()) === String(after.toSorted());
}

function closeAdder(editor: HTMLFormElement): void {
  const adder = editor.closest<HTMLDetailsElement>(".inspector-adder");
  if (!adder) return;
  editor.reset();
  adder.open = false;
  adder.querySelector("summary")?.focus();
}
