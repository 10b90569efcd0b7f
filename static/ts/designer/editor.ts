import { toast } from "../app";
import { Connection } from "./connection";
import { Documents } from "./documents";
import { part } from "./dom";
import { encloses, extent } from "./geometry";
import { Refused, type View, views } from "./link";
import { notify } from "./notify";
import { pick } from "./picker";
import type { Import, Op, Point, Problem, Result, SceneUpdate } from "./protocol";
import { Scene } from "./scene";
import { Selection } from "./selection";
import { Signal } from "./signal";
import { Viewport } from "./viewport";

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
  readonly viewChanged = new Signal();
  view: View = "canvas";
  problems: Problem[] = [];
  missing: Import[] = [];
  /** The pointer's place in the picture, while it is over the canvas. */
  pointer: Point | undefined;

  /** False while the picture is not what it will be, as the source is broken or an import is missing. */
  private complete = false;

  constructor() {
    this.connection.received.listen(({ view }) => {
      if (!view) return;
      this.problems = view.problems ?? this.problems;
      this.missing = view.missing ?? [];
      this.complete = !view.broken && !view.missing;
      const seen = this.scene.guests("").map(({ id }) => id);
      this.scene.update(view);
      if (this.isNewPicture(seen, view)) this.fit();
      this.revised.emit(view);
    });
    this.documents.refused.listen(notify);
  }

  /** Connects, in the view that the address names. */
  open(): void {
    const view = views.find((name) => `#${name}` === location.hash) ?? "canvas";
    this.show(view);
    this.viewport.element.focus();
    this.connection.open();
  }

  show(view: View): void {
    const bounds = this.scene.bounds();
    const fitted = bounds && encloses(this.viewport.visible(), bounds);
    this.view = view;
    this.page.dataset.view = view;
    history.replaceState(null, "", view === "canvas" ? location.pathname : `#${view}`);
    this.viewport.measure();
    if (fitted) this.viewport.include(bounds);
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

  /** Applies an operation after all that has been typed. It rejects if the server refuses. */
  async apply(op: Op): Promise<Result> {
    await this.documents.saved();
    if (!["undo", "redo", "copy"].includes(op.op)) this.pin();
    const result = await this.connection.apply(op);
    if (result.note) toast(result.note);
    return result;
  }

  /** Applies an operation and selects what it made. A refusal is shown, or, where it is a question, asked. */
  async run(op: Op): Promise<Result | undefined> {
    try {
      const result = await this.apply(op);
      this.selectCreated(result.created ?? []);
      return result;
    } catch (error) {
      if (error instanceof Refused && error.detail.code === "shared") return this.askScope(op);
      notify(error);
      return undefined;
    }
  }

  /** Asks the server a question about the draft. */
  async ask(question: string, parameters: string[][] | Record<string, string> = {}): Promise<Response> {
    const response = await fetch(`/drafts/${this.id}/${question}?${new URLSearchParams(parameters).toString()}`).catch(
      () => undefined,
    );
    if (!response?.ok || response.redirected) throw new Error("The server cannot be reached. Try again in a moment.");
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

  private async askScope(op: Op): Promise<Result | undefined> {
    const scope = await pick({
      title: "Other places share this through a YAML anchor",
      choices: [
        { label: "Change it here only", value: "this" },
        { label: "Change it everywhere", value: "all" },
      ],
    });
    return scope === undefined ? undefined : this.run({ ...op, scope });
  }
}
