import { toast } from "../app";
import { request } from "../form";
import { Connection } from "./connection";
import { Documents } from "./documents";
import { part } from "./dom";
import { extent } from "./geometry";
import { notify } from "./notify";
import type { Import, Op, Point, Problem, Rename, Result, SceneUpdate } from "./protocol";
import { Scene } from "./scene";
import { withScope } from "./scope";
import { Selection } from "./selection";
import { Signal } from "./signal";
import { Viewport } from "./viewport";

export const views = ["canvas", "source", "split", "form"] as const;
type View = (typeof views)[number];

/** One open draft: the state that all parts of the page share, and the way to change it. */
export class Editor {
  readonly page = part("designer");
  readonly id = this.page.dataset.draft ?? "";
  readonly connection = new Connection(this.id, Number(this.page.dataset.largestMessage));
  readonly documents = new Documents(this.connection);
  readonly scene = new Scene();
  readonly selection = new Selection(this.scene);
  readonly viewport = new Viewport();

  /** The draft has a new revision, which has been checked. */
  readonly revised = new Signal<SceneUpdate>();
  /** A definition has another name. This comes before the picture and the selection change. */
  readonly renamed = new Signal<Rename>();
  readonly viewChanged = new Signal();
  /** The inspector is asked to take the focus. */
  readonly inspected = new Signal();
  /** Whether all is saved may have changed. */
  readonly progressed = new Signal();
  view: View = "canvas";
  problems: Problem[] = [];
  missing: Import[] = [];
  /** The pointer's place in the picture, while it is over the canvas. */
  pointer: Point | undefined;

  /** False while the picture is not what it will be, as the source is broken or an import is missing. */
  private complete = false;
  /** The inspector's changes that are on their way to being operations. */
  private readonly held = new Set<Promise<unknown>>();

  constructor() {
    this.connection.received.listen(({ view }) => {
      if (!view) return;
      this.problems = view.problems ?? this.problems;
      this.missing = view.missing ?? [];
      this.complete = !view.broken && !view.missing;
      const seen = this.scene.guests("").map(({ id }) => id);
      for (const rename of view.renamed ?? []) this.renamed.emit(rename);
      this.scene.update(view);
      if (this.isNewPicture(seen, view)) this.fit();
      this.revised.emit(view);
    });
    new ResizeObserver(() => this.viewport.resize(this.scene.bounds())).observe(this.viewport.element);
    this.documents.refused.listen(notify);
    for (const signal of [this.connection.changed, this.documents.edited]) signal.listen(() => this.progressed.emit());
  }

  get unsaved(): boolean {
    return this.connection.busy || this.documents.unsaved || this.held.size > 0;
  }

  saved(): Promise<void> {
    return this.progressed.until(() => !this.unsaved);
  }

  hold(work: Promise<unknown>): void {
    this.held.add(work);
    this.progressed.emit();
    void work.finally(() => {
      this.held.delete(work);
      this.progressed.emit();
    });
  }

  /** Connects, in the view that the address names. */
  open(): void {
    const view = views.find((name) => `#${name}` === location.hash) ?? "canvas";
    this.show(view);
    this.viewport.element.focus();
    this.connection.open();
  }

  show(view: View): void {
    this.view = view;
    this.page.dataset.view = view;
    history.replaceState(null, "", view === "canvas" ? location.pathname : `#${view}`);
    this.viewport.resize(this.scene.bounds());
    this.viewChanged.emit();
  }

  showCanvas(): void {
    if (this.view === "source" || this.view === "form") this.show("canvas");
    this.viewport.element.focus();
  }

  /** Selects nodes from outside the canvas, and brings them into view. */
  reveal(ids: string[]): void {
    this.selection.set(ids, "elsewhere");
    const box = extent(this.selection.cards);
    if (box) this.viewport.reveal(box);
  }

  fit(): void {
    const bounds = this.scene.bounds();
    if (bounds) this.viewport.fit(bounds);
  }

  /** Applies an operation after all that has been typed, in the inspector too. It rejects if the server refuses. */
  async apply(op: Op): Promise<Result> {
    await Promise.all(this.held);
    return this.send(op);
  }

  /** Is apply for the work that is held, which cannot wait for itself. */
  async send(op: Op): Promise<Result> {
    await this.documents.saved();
    if (!["undo", "redo", "copy"].includes(op.op)) this.pin();
    const result = await this.connection.apply(op);
    if (result.note) toast(result.note);
    return result;
  }

  /** Applies an operation and selects what it made. A refusal is shown, or, where it is a question, asked. */
  async run(op: Op): Promise<Result | undefined> {
    try {
      const result = await withScope(op, (scoped) => this.apply(scoped));
      this.selectCreated(result?.created ?? []);
      return result;
    } catch (error) {
      notify(error);
      return undefined;
    }
  }

  /** Asks the server a question about the draft. One with a body is posted, and changes nothing either. */
  async ask(
    question: string,
    query: string | string[][] | Record<string, string> = "",
    body?: BodyInit,
  ): Promise<Response> {
    const url = `/drafts/${this.id}/${question}?${new URLSearchParams(query).toString()}`;
    const response = await request(url, body ? { method: "POST", body } : undefined);
    if (response.redirected) throw new Error("You are signed out. Sign in again in another tab to go on.");
    return response;
  }

  /** Saves the places that the automatic layout chose, so that the picture is the same on another day. */
  pin(): void {
    const loose = this.scene.guests("").filter(({ pinned, dangling }) => !pinned && !dangling);
    if (loose.length === 0 || !this.complete) return;
    const positions = Object.fromEntries(loose.map(({ id, x, y }) => [id, { x, y }]));
    for (const card of loose) card.pinned = true;
    // A refusal means that a node has just gone. The next edit pins the rest.
    this.connection.apply({ op: "place", positions }).catch(() => {
      for (const card of loose) card.pinned = false;
    });
  }

  /** Reports whether nothing is left of what was on show, and what has come was not put there by hand. */
  private isNewPicture(seen: string[], { whole, cards = [] }: SceneUpdate): boolean {
    const arrived = Boolean(whole) || cards.length > 2;
    return arrived && !seen.some((id) => this.scene.cards.has(id));
  }

  private selectCreated(names: string[]): void {
    const created = names.flatMap((name) => this.scene.cards.get(name) ?? []);
    const box = extent(created);
    if (!box) return;
    this.selection.set(created.map(({ id }) => id));
    this.viewport.include(box);
  }
}
