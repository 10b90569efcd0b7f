import { onRetry } from "../designer/dom";
import type { Editor } from "../designer/editor";
import { notify } from "../designer/notify";
import { Signal } from "../designer/signal";
import { parse } from "../form";
import { Sheet } from "./sheet";
import { afterRename, nothing, parseSubject, queryOf, type Subject, same, subjectOf } from "./subject";

/** Shows the sheet of what is selected, and keeps it in step with the draft. */
export class Panel {
  /** The sheet that is on show, or on its way. */
  sheet = new Sheet(nothing);
  /** The panel has turned to another subject. */
  readonly turned = new Signal();
  /** Editors of this sheet have left the page, or are about to. */
  readonly dropped = new Signal<Sheet>();

  private selected = nothing;
  /** The sheets that the queue may still have work for. */
  private sheets = [this.sheet];
  /** Changes go one after the other, and the panel is fetched again only between them. */
  private queue: Promise<unknown> = Promise.resolve();
  private refreshIsDue = false;
  /** What gets the focus once the sheet is there. */
  private focusOn: string | undefined;

  constructor(
    private readonly host: HTMLElement,
    private readonly draft: Editor,
  ) {
    draft.selection.changed.listen(() => this.follow());
    draft.viewChanged.listen(() => this.show(this.sheet.subject));
    draft.revised.listen(() => this.refresh());
    draft.inspected.listen(() => this.focus("input:not([type=hidden]), select, button"));
    draft.renamed.listen((rename) => {
      this.selected = afterRename(this.selected, rename);
      for (const sheet of this.sheets) sheet.subject = afterRename(sheet.subject, rename);
    });
    onRetry(host, () => this.refresh());
    this.refresh();
  }

  /** Turns to a subject. */
  show(wanted: Subject): void {
    const subject = isWhole(wanted) ? { ...nothing, kind: this.draft.view === "form" ? "form" : "" } : wanted;
    if (same(subject, this.sheet.subject)) return;
    // From now on, whatever is typed is meant for the new subject.
    this.sheet.element?.toggleAttribute("inert", true);
    this.dropped.emit(this.sheet);
    this.sheet = new Sheet(subject);
    this.sheets.push(this.sheet);
    this.host.dataset.state = "loading";
    this.turned.emit();
    this.refresh();
  }

  /** Follows a link. One that names nothing leads back to what is selected. */
  go(query: string): void {
    const subject = parseSubject(query);
    if (subject.kind === "node") this.draft.reveal([subject.name]);
    this.show(subject.kind === "" && this.draft.view !== "form" ? this.selected : subject);
    this.focus("h2");
  }

  /** Runs a task after those that were asked for before it, and shows its failure. */
  later<T>(task: () => Promise<T>): Promise<T | undefined> {
    const done = this.queue.then(task).catch((error: unknown) => void notify(error));
    this.queue = done;
    this.host.ariaBusy = "true";
    void done.then(() => {
      if (done !== this.queue) return;
      this.host.ariaBusy = null;
      this.sheets = [this.sheet];
    });
    return done;
  }

  refresh(): void {
    if (this.refreshIsDue) return;
    this.refreshIsDue = true;
    void this.later(() => {
      this.refreshIsDue = false;
      return this.load();
    });
  }

  /** Fetches the sheet now. Only a task of the queue may call it. */
  async load(): Promise<void> {
    const { sheet } = this;
    const { subject } = sheet;
    const html = await this.draft
      .ask("inspector", queryOf(subject))
      .then((response) => response.text())
      .catch(() => undefined);
    if (html === undefined) {
      // A sheet that is on show stays. The header says that the connection is lost, and a revision follows its return.
      if (!this.sheet.element) this.host.dataset.state = "failed";
      return;
    }
    const fresh = parse(html);
    // The server may know of a rename that this page has yet to hear of.
    await this.draft.connection.reached(Number(fresh.dataset.revision));
    if (sheet !== this.sheet || subject !== sheet.subject) return;
    const isGone = !isWhole(subject) && parseSubject(fresh.dataset.subject).kind !== subject.kind;
    if (isGone) this.show(nothing);
    else this.render(fresh);
  }

  private follow(): void {
    const selected = subjectOf(this.draft.selection.describe());
    if (same(selected, this.selected)) return;
    this.selected = selected;
    this.show(selected);
  }

  private render(fresh: HTMLElement): void {
    if (this.sheet.element) {
      this.sheet.update(fresh);
      this.dropped.emit(this.sheet);
      return;
    }
    this.sheet.element = fresh;
    this.host.querySelector(".inspector")?.remove();
    this.host.append(fresh);
    this.host.scrollTop = 0;
    this.host.dataset.state = "ready";
    if (this.focusOn && document.activeElement === this.host) this.focus(this.focusOn);
    this.focusOn = undefined;
  }

  /** Until the sheet is there the panel itself holds the focus, lest the canvas take keys for shortcuts. */
  private focus(selector: string): void {
    const { element } = this.sheet;
    this.focusOn = element ? undefined : selector;
    (element?.querySelector<HTMLElement>(selector) ?? this.host).focus();
  }
}

function isWhole({ kind }: Subject): boolean {
  return kind === "" || kind === "form";
}
