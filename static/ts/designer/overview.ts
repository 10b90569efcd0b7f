import { byId, shape } from "./dom";
import type { Editor } from "./editor";
import { centre } from "./geometry";
import type { Card } from "./protocol";
import { oncePerFrame } from "./signal";

/** A generous width of one letter, as a share of the font size. */
const letterWidth = 0.7;
const largestSize = 72;

/** Writes the names of the outermost cards large. They are shown when the view is too far out for the cards' own text. */
export function showOverviewTitles({ scene }: Editor): void {
  const group = byId("overview", SVGGElement);
  const titles = new WeakMap<Card, Element>();
  const draw = (): void => {
    const wanted = new Set(scene.guests("").map((card) => titles.get(card) ?? remember(card)));
    for (const element of [...group.children]) if (!wanted.delete(element)) element.remove();
    group.append(...wanted);
  };
  const remember = (card: Card): Element => {
    const size = Math.min(card.w / (card.title.length * letterWidth + 1), card.h / 2, largestSize);
    const title = shape("text", { ...centre(card), "font-size": Math.round(size) });
    title.textContent = card.title;
    titles.set(card, title);
    return title;
  };
  scene.changed.listen(oncePerFrame(draw));
}
