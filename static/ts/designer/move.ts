import { type Drag, type Hint, hint } from "./drag";
import type { Editor } from "./editor";
import { contains, grow, shifted } from "./geometry";
import { Lift } from "./lift";
import { notify } from "./notify";
import type { Card, Op, Point } from "./protocol";
import { Targets } from "./targets";

/** How far outside its host a guest can be dropped and stay in it. The host grows to fit. */
const hostReach = 32;

/** What dropping the cards would do. Without an operation, they go back. */
interface Outcome {
  op?: Op;
  hint?: Hint;
  target?: Card;
}

/** Drags the selection. A single node can be dropped onto a host, or off the one that it is on. */
export function dragSelection(editor: Editor, down: PointerEvent): Drag {
  const { viewport } = editor;
  const from = viewport.pointAt(down);
  const lift = new Lift(editor);
  const [first, second] = lift.cards;
  const guest = first && !first.dangling && !second ? first : undefined;
  let last = down;

  const outcome = (): Outcome =>
    guest && hosts ? outcomeFor(editor, guest, lift, hosts, viewport.pointAt(last)) : { op: lift.asMove() };
  const preview = (): void => {
    const { target, hint: shown } = outcome();
    hosts?.aim(target);
    hint(last, shown);
  };
  const hosts = guest && new Targets(editor, { guest: guest.id }, preview);

  return {
    scrolls: viewport,
    move(event) {
      last = event;
      const to = viewport.pointAt(event);
      lift.glideBy({ x: to.x - from.x, y: to.y - from.y });
      if (guest) preview();
    },
    async drop() {
      hosts?.close();
      // Offline there is no verdict, and the drop is a plain move.
      await hosts?.known.catch(() => undefined);
      const { op, hint: shown } = outcome();
      if (op) await editor.run(op);
      else notify(shown?.text);
    },
    end() {
      hosts?.close();
      lift.release();
    },
  };
}

function outcomeFor({ scene }: Editor, guest: Card, lift: Lift, hosts: Targets, pointer: Point): Outcome {
  const under = scene.cardAt(pointer, lift.ids);
  const present = scene.cards.get(guest.host);
  const target = hosts.around(under);
  const atHome = present !== undefined && contains(grow(present, hostReach), pointer);
  if (target && !(atHome && scene.outward(present).includes(target))) {
    const op = { op: "nest", node: guest.id, host: target.id };
    return { op, target, hint: { text: `Host on ${target.title}` } };
  }
  if (atHome) return { op: lift.asMove() };

  const reason = under && hosts.reason(under);
  if (under && reason) {
    const refusal = { target: under, hint: { text: reason, refused: true } };
    return present ? refusal : { ...refusal, op: lift.asMove() };
  }
  if (!present) return { op: lift.asMove() };
  const { x, y } = shifted(guest, lift.offset);
  return { op: { op: "nest", node: guest.id, host: "", at: { x, y } }, hint: { text: `Take off ${present.title}` } };
}
