import { Decoration, WidgetType } from "@codemirror/view";
import { icon } from "../app";
import { button, byId, html, moveTo, part, polyline, rectangle } from "./dom";
import type { Editor } from "./editor";
import { extent, grow } from "./geometry";
import type { Card, Peer, Point, Presence } from "./protocol";
import { oncePerFrame } from "./signal";
import type { Source } from "./source";

/** How many colours canvas.css has for other people. */
const colours = 6;
/** Of a larger selection, others see this many nodes. */
const mostShared = 200;
/** The least time between two messages about the pointer, in milliseconds. */
const pace = 50;

interface Person extends Presence {
  name: string;
  /** The class that sets the person's colour. */
  colour: string;
}

/** Shows who else is in the draft, with their selections, pointers and cursors, and shows them ours. */
export function sharePresence(editor: Editor, source: Source): void {
  const people = new Map<string, Person>();
  const tell = publish(editor, source, () => people.size > 0);
  const onCanvas = oncePerFrame(() => drawOnCanvas(editor, [...people.values()]));
  const inSource = oncePerFrame(() => drawInSource(source, [...people.values()]));
  const list = (): void =>
    part("people").replaceChildren(
      ...[...people].map(([client, person]) => avatar(editor, person, () => people.get(client))),
    );

  editor.connection.received.listen(({ type, peers = [] }) => {
    const fresh = type === "welcome" || type === "resumed";
    if (!fresh && peers.length === 0) return;
    const count = people.size;
    const cursors = JSON.stringify([...people.values()].map(({ cursor }) => cursor));
    if (fresh) people.clear();
    for (const peer of peers) {
      if (type === "left") people.delete(peer.client);
      else people.set(peer.client, personOf(peer, people));
    }
    if (fresh || people.size !== count) {
      list();
      tell();
    }
    if (cursors !== JSON.stringify([...people.values()].map(({ cursor }) => cursor))) inSource();
    onCanvas();
  });
  editor.scene.changed.listen(onCanvas);
  editor.viewport.moved.listen(() => people.size > 0 && drawOnCanvas(editor, [...people.values()]));
  source.opened.listen(inSource);
}

/** Returns the function that tells the others, and calls it whenever there is something new to tell. */
function publish(editor: Editor, source: Source, watched: () => boolean): () => void {
  let due = false;
  const send = async (): Promise<void> => {
    // The cursor's place means something only in a text that the others have too.
    await editor.documents.saved();
    due = false;
    const range = source.view?.hasFocus ? source.view.state.selection.main : undefined;
    editor.connection.show({
      nodes: editor.selection.cards.slice(0, mostShared).map(({ id }) => id),
      arrow: editor.selection.arrow?.id,
      pointer: editor.pointer,
      cursor: range && { file: source.file, anchor: range.anchor, head: range.head },
    });
  };
  const tell = (): void => {
    if (due || !watched()) return;
    due = true;
    window.setTimeout(send, pace);
  };
  editor.selection.changed.listen(tell);
  source.cursorMoved.listen(tell);
  editor.documents.edited.listen(({ transactions }) => transactions.some(({ docChanged }) => docChanged) && tell());
  for (const type of ["pointermove", "pointerleave"]) editor.viewport.element.addEventListener(type, tell);
  return tell;
}

/** The server passes presence on unread, so nothing about its shape is taken on trust. */
function personOf({ client, name, presence }: Peer, people: Map<string, Person>): Person {
  const { nodes, arrow, pointer, cursor } = (presence ?? {}) as Presence;
  const taken = [...people.values()].map(({ colour }) => colour);
  const all = Array.from({ length: colours }, (_, i) => `person-${i}`);
  return {
    name,
    colour: people.get(client)?.colour ?? all.find((colour) => !taken.includes(colour)) ?? all[people.size % colours],
    nodes: Array.isArray(nodes) ? nodes : [],
    arrow,
    pointer: Number.isFinite(pointer?.x) ? pointer : undefined,
    cursor: Number.isInteger(cursor?.anchor) && Number.isInteger(cursor?.head) ? cursor : undefined,
  };
}

function selectedBy({ scene }: Editor, { nodes = [] }: Person): Card[] {
  return nodes.flatMap((id) => scene.cards.get(id) ?? []);
}

function avatar(editor: Editor, { name, colour }: Person, now: () => Person | undefined): HTMLElement {
  const follow = (): void => {
    const person = now();
    const box = person && (extent(selectedBy(editor, person)) ?? (person.pointer && { ...person.pointer, w: 1, h: 1 }));
    if (box) editor.viewport.reveal(box);
  };
  const element = button(`person-avatar ${colour}`, follow, [...name][0].toUpperCase());
  element.title = name;
  element.ariaLabel = `${name} is here. Show where`;
  return element;
}

function drawOnCanvas(editor: Editor, people: Person[]): void {
  const tag = (at: Point, className: string, ...children: (Node | string)[]): HTMLElement => {
    const element = html("div", className, ...children);
    moveTo(element, editor.viewport.onCanvas(at));
    return element;
  };
  const marks: Element[] = [];
  const tags: Element[] = [];
  for (const person of people) {
    const { name, colour, pointer } = person;
    const cards = selectedBy(editor, person);
    const arrow = editor.scene.arrows.get(person.arrow ?? "");
    marks.push(...cards.map((card) => rectangle(grow(card, 4), `mark-person ${colour}`)));
    if (arrow) marks.push(polyline(arrow.route, `mark-person ${colour}`));
    if (cards[0]) tags.push(tag(grow(cards[0], 4), `person-selection ${colour}`, html("span", "person-name", name)));
    if (pointer)
      tags.push(tag(pointer, `person-pointer ${colour}`, icon("mouse-pointer-2"), html("span", "person-name", name)));
  }
  byId("people-marks", SVGGElement).replaceChildren(...marks);
  part("people-tags").replaceChildren(...tags);
}

class Caret extends WidgetType {
  constructor(private readonly person: Person) {
    super();
  }

  toDOM(): HTMLElement {
    const caret = html("span", `person-caret ${this.person.colour}`);
    caret.dataset.name = this.person.name;
    return caret;
  }
}

function drawInSource({ view, file, peerMarks }: Source, people: Person[]): void {
  if (!view) return;
  const within = (offset: number): number => Math.min(Math.max(offset, 0), view.state.doc.length);
  const marks = people.flatMap((person) => {
    if (person.cursor?.file !== file) return [];
    const [anchor, head] = [within(person.cursor.anchor), within(person.cursor.head)];
    const caret = Decoration.widget({ widget: new Caret(person), side: 1 }).range(head);
    const range = Decoration.mark({ class: `person-range ${person.colour}` });
    return anchor === head ? [caret] : [caret, range.range(Math.min(anchor, head), Math.max(anchor, head))];
  });
  view.dispatch({ effects: peerMarks.replace(marks) });
}
