import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

/** Classes for YAML's tokens. Their colours are in source.css. */
export function tokenClasses(): Extension {
  return syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.definition(tags.propertyName), class: "token-key" },
      { tag: [tags.string, tags.special(tags.string)], class: "token-string" },
      { tag: [tags.labelName, tags.typeName, tags.keyword], class: "token-anchor" },
      { tag: [tags.comment, tags.meta], class: "token-comment" },
      { tag: [tags.punctuation, tags.separator], class: "token-punctuation" },
    ]),
  );
}

/** A set of decorations that follows the text until it is replaced. */
export class Decorations {
  private readonly effect = StateEffect.define<DecorationSet>();

  readonly extension = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (set, { changes, effects }) => {
      for (const effect of effects) if (effect.is(this.effect)) return effect.value;
      return set.map(changes);
    },
    provide: (field) => EditorView.decorations.from(field),
  });

  replace(ranges: Parameters<typeof Decoration.set>[0]): StateEffect<DecorationSet> {
    return this.effect.of(Decoration.set(ranges, true));
  }
}
