import { icon } from "../app";
import { type Choice, pick } from "./chooser";
import { byId, polyline } from "./dom";
import { type Drag, type Hint, hint } from "./drag";
import type { Editor } from "./editor";
import { elbow, headerHeight, snap } from "./geometry";
import { notify } from "./notify";
import type { Palette } from "./palette";
import type { Arrow, Card, Op, Point } from "./protocol";
import { Targets, targetChoices, type Verdicts, verdicts } from "./targets";

/** The end of an arrow that is looking for a target. */
export interface Plug {
  source: Card;
  /** Empty for the first requirement that fits the target. */
  requirement: string;
  /** Set when an existing arrow is being moved. */
  index?: number;
}

function connectOp({ source, requirement, index }: Plug, target: string): Op {
  return { op: index === undefined ? "connect" : "reconnect", node: source.id, requirement, index, target };
}

/** Drags an arrow out of a node. Dropped on the empty canvas, it offers what could be at its end. */
export function dragArrow(editor: Editor, palette: Palette, plug: Plug): Drag {
  const { scene, viewport } = editor;
  const { source, requirement } = plug;
  const wire = byId("wire", SVGGElement);
  let last: PointerEvent | undefined;

  const preview = (): void => {
    if (!last) return;
    const pointer = viewport.pointAt(last);
    const under = scene.cardAt(pointer);
    const target = under?.id === source.id ? undefined : under;
    const valid = target && targets.reason(target) === "";
    targets.aim(target);
    wire.replaceChildren(polyline(elbow(source, valid ? target : { ...pointer, w: 0, h: 0 }), "mark-wire"));
    hint(last, target && hintFor(target));
  };
  const hintFor = (target: Card): Hint | undefined => {
    const reason = targets.reason(target);
    if (reason === undefined) return undefined;
    return reason ? { text: reason, refused: true } : { text: `${requirement || "Connect to"} → ${target.title}` };
  };
  const targets = new Targets(editor, { node: source.id, requirement }, () => {
    targets.light();
    preview();
  });

  return {
    scrolls: viewport,
    move(event) {
      last = event;
      preview();
    },
    async drop(event) {
      targets.close();
      const answer = await targets.known;
      const pointer = viewport.pointAt(event);
      const target = scene.cardAt(pointer);
      if (!target) await offer(editor, palette, plug, answer, [], pointer);
      else if (target.id === source.id) return;
      else if (targets.reason(target)) notify(targets.reason(target));
      else await editor.run(connectOp(plug, target.id));
    },
    end() {
      targets.close();
      wire.replaceChildren();
    },
  };
}

/** Connects by choosing from a list: an existing node, a new one, or one from the inventory. */
export async function chooseTarget(editor: Editor, palette: Palette, plug: Plug): Promise<void> {
  const answer = await verdicts(editor, { node: plug.source.id, requirement: plug.requirement });
  await offer(editor, palette, plug, answer, targetChoices(editor, answer, plug.source.id));
}

async function offer(
  editor: Editor,
  palette: Palette,
  plug: Plug,
  answer: Verdicts,
  existing: Choice<string>[],
  place?: Point,
): Promise<void> {
  const { source, requirement } = plug;
  const at = place && { x: snap(place.x), y: snap(place.y - headerHeight / 2) };
  const connect = (target: string): Promise<unknown> => editor.run(connectOp(plug, target));
  const choices: Choice<() => Promise<unknown>>[] = existing.map((choice) => ({
    ...choice,
    value: () => connect(choice.value),
  }));
  if (requirement) {
    const value = (): Promise<void> => leaveToInventory(editor, plug, at);
    choices.push({ label: "From the inventory", detail: "Found when it is ordered", icon: icon("boxes"), value });
  }
  for (const entry of palette.entries.filter(({ type, imports }) => !imports && answer.types?.includes(type))) {
    const add = async (): Promise<void> => {
      const name = await palette.put(entry, { at });
      if (name !== undefined) await connect(name);
    };
    choices.push({ label: `New ${entry.label}`, icon: entry.icon, value: add });
  }
  const beside = editor.viewport.onScreen(place ?? { x: source.x + source.w + 16, y: source.y });
  const chosen = await pick({
    title: `Connect ${source.title}${requirement && ` · ${requirement}`} to`,
    choices,
    at: beside,
  });
  await chosen?.();
}

/** Makes the requirement a dangling one, and selects its placeholder, whose filter is then in the inspector. */
async function leaveToInventory(editor: Editor, { source, requirement, index }: Plug, at?: Point): Promise<void> {
  const assignments = (): Arrow[] =>
    [...editor.scene.arrows.values()].filter((arrow) => arrow.from === source.id && arrow.requirement === requirement);
  const wanted = index ?? assignments().length;
  await editor.run({ op: "set_dangling", node: source.id, requirement, index: wanted });
  const id = assignments().find((arrow) => arrow.index === wanted)?.to;
  if (id === undefined) return;
  if (at) await editor.run({ op: "place", positions: { [id]: at } });
  editor.reveal([id]);
}

/** Nests a node by choosing its host from a list. */
export async function chooseHost(editor: Editor, guest: Card): Promise<void> {
  const nest = (host: string): Op => ({ op: "nest", node: guest.id, host });
  const hosts = targetChoices(editor, await verdicts(editor, { guest: guest.id }), guest.id);
  const choices = hosts.map((choice) => ({ ...choice, value: nest(choice.value) }));
  choices.push(
    guest.host
      ? { label: "No host", value: nest("") }
      : { label: "A new host", value: { op: "add_host", node: guest.id } },
  );
  const op = await pick({ title: `Host ${guest.title} on`, choices });
  if (op) await editor.run(op);
}
