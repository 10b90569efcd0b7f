import { collab, receiveUpdates, sendableUpdates } from "@codemirror/collab";
import { ChangeSet, EditorState, type Extension, Text, type Transaction } from "@codemirror/state";
import type { Connection } from "./connection";
import type { DraftFile, Message, TextUpdate } from "./protocol";
import { Signal } from "./signal";

/** One file of the draft, with what has been typed into it. */
export interface Doc {
  readonly name: string;
  readonly binary: boolean;
  state: EditorState;
  /** The text as the server has it. */
  confirmed: Text;
}

/** Keeps the text of every file in step with the server, whether or not it is on show. */
export class Documents {
  readonly files = new Map<string, Doc>();
  entry = "";
  /** A file has come, gone or been replaced. */
  readonly listed = new Signal();
  readonly edited = new Signal<{ doc: Doc; transactions: readonly Transaction[] }>();
  readonly refused = new Signal<string>();
  /** The editor's extensions for a file. */
  extensions: (name: string) => Extension = () => [];

  private inFlight: { id: number; doc: Doc } | undefined;

  constructor(private readonly connection: Connection) {
    connection.received.listen((message) => {
      this.receive(message);
    });
  }

  get unsaved(): boolean {
    return this.nextToPush() !== undefined;
  }

  /** Resolves once the server has all that has been typed. */
  saved(): Promise<void> {
    return this.connection.changed.until(() => !this.unsaved);
  }

  dispatch(doc: Doc, transactions: readonly Transaction[]): void {
    doc.state = transactions.at(-1)?.state ?? doc.state;
    this.edited.emit({ doc, transactions });
    this.push();
  }

  private receive(message: Message): void {
    const { type, files = [], updates = [], entry } = message;
    if (type === "welcome" || type === "resumed") this.inFlight = undefined;
    if (this.inFlight && this.inFlight.id === message.id) {
      if (message.refusal) this.takeBack(this.inFlight.doc, message.refusal.message);
      this.inFlight = undefined;
    }
    const removed = type === "welcome" ? [...this.files.keys()] : (message.removed ?? []);
    const replacements = files.map((file) => this.open(file));
    for (const name of removed) this.files.delete(name);
    for (const doc of replacements) this.files.set(doc.name, doc);
    this.entry = entry ?? this.entry;
    if (files.length > 0 || removed.length > 0 || entry) this.listed.emit();
    this.update(updates);
    this.push();
  }

  /** Starts a file anew from the server's text, and carries over what was typed and not yet confirmed. */
  private open({ name, text, binary = false }: DraftFile): Doc {
    const state = EditorState.create({
      doc: Text.of(text.split("\n")),
      extensions: [collab({ clientID: this.connection.client }), this.extensions(name)],
    });
    const doc = { name, binary, state, confirmed: state.doc };
    const old = this.files.get(name);
    if (old && !old.state.doc.eq(state.doc)) {
      const theirs = difference(old.confirmed.toString(), text);
      doc.state = state.update({ changes: unconfirmed(old).map(theirs) }).state;
    }
    return doc;
  }

  private update(updates: TextUpdate[]): void {
    for (const doc of this.files.values()) {
      const own = updates
        .filter(({ file }) => file === doc.name)
        .map(({ clientID, changes }) => ({ clientID, changes: ChangeSet.fromJSON(changes) }));
      if (own.length === 0) continue;
      for (const { changes } of own) doc.confirmed = changes.apply(doc.confirmed);
      const transaction = receiveUpdates(doc.state, own);
      doc.state = transaction.state;
      this.edited.emit({ doc, transactions: [transaction] });
    }
  }

  /** Drops typing that the server will not take, such as a paste past the size limit. */
  private takeBack(doc: Doc, reason: string): void {
    if (this.files.get(doc.name) === doc) {
      this.files.delete(doc.name);
      this.files.set(doc.name, this.open({ name: doc.name, text: doc.confirmed.toString() }));
      this.listed.emit();
    }
    this.refused.emit(reason);
  }

  private nextToPush(): Doc | undefined {
    return [...this.files.values()].find((doc) => sendableUpdates(doc.state).length > 0);
  }

  private push(): void {
    const doc = this.nextToPush();
    if (doc && !this.inFlight && this.connection.state === "online") {
      const updates = sendableUpdates(doc.state).map(({ changes }): unknown => changes.toJSON());
      this.inFlight = { id: this.connection.push(doc.name, updates), doc };
    }
  }
}

function unconfirmed(doc: Doc): ChangeSet {
  return sendableUpdates(doc.state).reduce(
    (all, { changes }) => all.compose(changes),
    ChangeSet.empty(doc.confirmed.length),
  );
}

/** The one replacement that turns before into after. */
function difference(before: string, after: string): ChangeSet {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before[start] === after[start]) start++;
  let end = 0;
  while (end < shorter - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  const insert = after.slice(start, after.length - end);
  return ChangeSet.of({ from: start, to: before.length - end, insert }, before.length, "\n");
}
