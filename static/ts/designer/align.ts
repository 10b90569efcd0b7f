import type { Command } from "./commands";
import type { Editor } from "./editor";
import { extent } from "./geometry";
import { moveOp } from "./lift";
import type { Box, Card, Point } from "./protocol";

/** An axis, with the side of a box that lies along it. */
type Axis = readonly [keyof Point, "w" | "h"];

const across: Axis = ["x", "w"];
const down: Axis = ["y", "h"];

/** Gives each of the cards a new coordinate on an axis. */
type Arrangement = (cards: Card[], all: Box, axis: Axis) => [Card, number][];

/** Lines cards up at a fraction of the way through their extent. */
function lineUp(fraction: number): Arrangement {
  return (cards, all, [start, size]) => cards.map((card) => [card, all[start] + (all[size] - card[size]) * fraction]);
}

const spread: Arrangement = (cards, all, [start, size]) => {
  const gap = (all[size] - cards.reduce((sum, card) => sum + card[size], 0)) / (cards.length - 1);
  let next = all[start];
  return cards
    .toSorted((a, b) => a[start] - b[start])
    .map((card) => {
      const at = next;
      next += card[size] + gap;
      return [card, at];
    });
};

export function alignmentCommands(editor: Editor): Command[] {
  const selected = (): Card[] => editor.scene.outermost(editor.selection.cards);
  const command = (id: string, label: string, axis: Axis, arrange: Arrangement): Command => ({
    id,
    label,
    available: () => selected().length > 1,
    run: () => {
      const all = extent(selected());
      const moved = all ? arrange(selected(), all, axis) : [];
      const places = moved.map(([card, at]): [Card, Point] => [card, { ...card, [axis[0]]: Math.round(at) }]);
      return editor.run(moveOp(editor, new Map(places)));
    },
  });
  return [
    command("align-left", "Align left", across, lineUp(0)),
    command("align-centre", "Align centres", across, lineUp(0.5)),
    command("align-right", "Align right", across, lineUp(1)),
    command("align-top", "Align top", down, lineUp(0)),
    command("align-middle", "Align middles", down, lineUp(0.5)),
    command("align-bottom", "Align bottom", down, lineUp(1)),
    command("spread-across", "Distribute horizontally", across, spread),
    command("spread-down", "Distribute vertically", down, spread),
  ];
}
