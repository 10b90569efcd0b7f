import type { Choice } from "./chooser";
import { byId, rectangle } from "./dom";
import type { Editor } from "./editor";
import { grow } from "./geometry";
import type { Card } from "./protocol";

/** The server's verdict on each node as a target or a host. */
export interface Verdicts {
  /** Why each node will not do; "" for one that will. */
  reasons: Record<string, string>;
  /** The types of which a new node would do. */
  types?: string[];
}

type Question = { node: string; requirement: string } | { guest: string } | { type: string; import: string };

export async function verdicts(editor: Editor, question: Question): Promise<Verdicts> {
  return (await (await editor.ask("verdicts", question)).json()) as Verdicts;
}

function reasonFor(card: Card, { reasons }: Verdicts): string {
  return Object.hasOwn(reasons, card.id) ? reasons[card.id] : "This is not another node of the template.";
}

/** The nodes to choose from with the keyboard, each with its reason if it will not do. */
export function targetChoices(editor: Editor, answer: Verdicts, except: string): Choice<string>[] {
  return editor.scene
    .nodes()
    .filter(({ id }) => id !== except)
    .map((card) => ({
      value: card.id,
      label: card.title,
      detail: card.type,
      refusal: reasonFor(card, answer) || undefined,
    }));
}

/** Lights the valid targets of a drag, and marks the one under the pointer. */
export class Targets {
  /** Resolves once the server has answered. A drop waits for it. */
  readonly known: Promise<Verdicts>;
  private answer: Verdicts | undefined;
  private readonly lit = byId("lit", SVGGElement);
  private readonly aimed = byId("aimed", SVGGElement);
  private aimedAt: Card | undefined;
  private over = false;

  constructor(
    private readonly editor: Editor,
    question: Question,
    onAnswer: () => void,
  ) {
    this.known = verdicts(editor, question).then((answer) => {
      this.answer = answer;
      if (!this.over) onAnswer();
      return answer;
    });
    this.known.catch(() => this.close()); // a drop that needs the answer reports the failure
  }

  light(): void {
    const valid = this.editor.scene.nodes().filter((card) => this.reason(card) === "");
    this.lit.replaceChildren(...valid.map((card) => rectangle(card, "mark-valid")));
  }

  /** Why a card will not do, "" if it will, and undefined until the server has answered. */
  reason(card: Card): string | undefined {
    return this.answer && reasonFor(card, this.answer);
  }

  /** The innermost valid target among a card and the hosts around it. */
  around(card: Card | undefined): Card | undefined {
    return this.editor.scene.outward(card).find((host) => this.reason(host) === "");
  }

  aim(card: Card | undefined): void {
    if (card === this.aimedAt) return;
    this.aimedAt = card;
    const mark = card && rectangle(grow(card, 2), this.reason(card) ? "mark-refused" : "mark-aimed");
    this.aimed.replaceChildren(mark ?? "");
  }

  /** Puts the lights out. The verdicts can still be read. */
  close(): void {
    this.over = true;
    this.lit.replaceChildren();
    this.aimed.replaceChildren();
  }
}
