import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, foldGutter, foldKeymap } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type Text, type Transaction } from "@codemirror/state";
import {
  Decoration,
  drawSelection,
  EditorView,
  highlightActiveLineGutter,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { styleNonce } from "../app";
import { completions } from "./completion";
import type { Doc } from "./documents";
import { part } from "./dom";
import type { Editor } from "./editor";
import { Decorations, tokenClasses } from "./highlight";
import { start } from "./notify";
import { indentation, nodeRanges, type Range, surroundings } from "./outline";
import type { Problem } from "./protocol";
import { Signal } from "./signal";

type Place = Pick<Problem, "file" | "line" | "column">;

/** The text editor. It shows one of the draft's documents, and keeps the selection in step with the canvas. */
export class Source {
  /** Another file is on show, or the list of files has changed. */
  readonly opened = new Signal();
  readonly cursorMoved = new Signal();
  readonly peerMarks = new Decorations();
  /** Made when the source is first shown, so that a canvas opens without it. */
  view: EditorView | undefined;
  private doc: Doc | undefined;
  private readonly nodeMarks = new Decorations();

  constructor(private readonly editor: Editor) {
    const { documents, selection } = editor;
    documents.extensions = (name) => this.extensions(name);
    documents.listed.listen(() => this.open(this.file));
    documents.edited.listen(({ doc, transactions }) => {
      if (doc === this.doc) this.view?.update(transactions);
    });
    editor.revised.listen(() => {
      this.diagnose();
      this.markNodes(false);
    });
    editor.viewChanged.listen(() => {
      this.open(this.file);
      this.markNodes(true);
    });
    selection.changed.listen((origin) => {
      if (origin !== "source" && selection.node && this.shown) this.open(documents.entry);
      this.markNodes(origin !== "source");
    });
  }

  get file(): string {
    return this.doc?.name ?? "";
  }

  private get shown(): boolean {
    return this.editor.view === "source" || this.editor.view === "split";
  }

  /** Shows a file, or the entry template if there is none of that name. */
  open(name: string): void {
    const { files, entry } = this.editor.documents;
    const doc = files.get(name) ?? files.get(entry);
    if (!doc) return;
    this.doc = doc;
    if (this.shown) {
      this.view ??= new EditorView({
        state: doc.state,
        parent: part("source-editor"),
        dispatchTransactions: (transactions) => this.dispatch(transactions),
      });
    }
    if (this.view && this.view.state !== doc.state) this.view.setState(doc.state);
    part("source-editor").hidden = doc.binary;
    part("source-binary").hidden = !doc.binary;
    part("source-name").textContent = doc.name;
    this.diagnose();
    this.opened.emit();
  }

  focus(): void {
    this.view?.focus();
  }

  goTo(place: Place): void {
    if (!this.editor.documents.files.has(place.file)) return;
    if (!this.shown) this.editor.show("split");
    this.open(place.file);
    if (this.view) this.putCursor(offsetOf(this.view.state.doc, place));
  }

  goToSelection(): void {
    if (!this.shown) this.editor.show("split");
    this.open(this.editor.documents.entry);
    const [first] = this.selectedRanges();
    if (first) this.putCursor(first.from);
  }

  private putCursor(anchor: number): void {
    this.view?.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.focus();
  }

  private dispatch(transactions: readonly Transaction[]): void {
    if (!this.doc) return;
    if (transactions.some(({ docChanged }) => docChanged)) this.editor.pin();
    this.editor.documents.dispatch(this.doc, transactions);
    if (transactions.some(({ selection }) => selection)) this.cursorMoved.emit();
    if (transactions.some((transaction) => transaction.isUserEvent("select"))) this.selectAtCursor();
  }

  private selectAtCursor(): void {
    const { documents, scene, selection, viewport } = this.editor;
    if (this.doc?.name !== documents.entry) return;
    const { doc, selection: cursor } = this.doc.state;
    const [, section, name] = surroundings(doc, doc.lineAt(cursor.main.head).to).path;
    const card = section === "node_templates" ? scene.cards.get(name) : undefined;
    selection.set(card ? [card.id] : [], "source");
    if (card) viewport.include(card);
  }

  private selectedRanges(): Range[] {
    const { documents, selection } = this.editor;
    const ids = selection.arrow ? [selection.arrow.from] : selection.nodes.map(({ id }) => id);
    if (ids.length === 0 || this.doc?.name !== documents.entry) return [];
    const ranges = nodeRanges(this.doc.state);
    return ids.flatMap((id) => ranges.get(id) ?? []);
  }

  /** Tints the lines of the selected nodes. */
  private markNodes(scroll: boolean): void {
    if (!this.view || !this.shown) return;
    const { doc } = this.view.state;
    const tint = Decoration.line({ class: "source-selected" });
    const ranges = this.selectedRanges();
    const lines = ranges.flatMap(({ from, to }) => {
      const first = doc.lineAt(from).number;
      const count = doc.sliceString(from, to).trimEnd().split("\n").length;
      return Array.from({ length: count }, (_, i) => tint.range(doc.line(first + i).from));
    });
    const jump = scroll && ranges[0] ? EditorView.scrollIntoView(ranges[0].from, { y: "start", yMargin: 80 }) : [];
    this.view.dispatch({ effects: [this.nodeMarks.replace(lines), jump].flat() });
  }

  /** Underlines the problems. While typing is unconfirmed their places are out of date, and the old marks stay. */
  private diagnose(): void {
    const { view, editor } = this;
    if (!view || !this.shown || editor.documents.unsaved) return;
    const diagnostics = editor.problems
      .filter(({ file }) => file === this.file)
      .map((p) => this.diagnostic(view.state.doc, p));
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }

  private diagnostic(doc: Text, problem: Problem): Diagnostic {
    const from = offsetOf(doc, problem);
    const token = /^\S*[^\s:,\]}]/.exec(doc.sliceString(from, doc.lineAt(from).to))?.[0] ?? "";
    const fixes = problem.fixes ?? [];
    return {
      from,
      to: from + token.length,
      severity: problem.severity,
      message: problem.message,
      actions: fixes.map(({ label, op }) => ({ name: label, apply: () => start(this.editor.run(op)) })),
    };
  }

  private extensions(name: string): Extension {
    const isYAML = /\.(ya?ml|tosca|json)$/i.test(name) || !name.includes(".");
    const language = [yaml(), indentation(), tokenClasses(), foldGutter(), closeBrackets()];
    return [
      EditorView.cspNonce.of(styleNonce),
      EditorView.contentAttributes.of({ "aria-label": `Source of ${name}`, tabindex: "0" }),
      EditorState.allowMultipleSelections.of(true),
      lineNumbers(),
      highlightActiveLineGutter(),
      drawSelection(),
      bracketMatching(),
      highlightSelectionMatches(),
      search({ top: true }),
      isYAML ? [language, autocompletion({ override: [completions(this.editor, name)], icons: false })] : [],
      // There is no history extension: undo is the draft's, and covers the canvas too.
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        indentWithTab,
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...searchKeymap,
        ...foldKeymap,
        ...lintKeymap,
      ]),
      this.nodeMarks.extension,
      this.peerMarks.extension,
    ];
  }
}

/** The server counts lines and characters from 1, and the editor UTF-16 units from 0. */
function offsetOf(doc: Text, { line, column }: Place): number {
  const { from, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  return from + [...text].slice(0, Math.max(column - 1, 0)).join("").length;
}
