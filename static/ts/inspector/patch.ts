import morphdom from "morphdom";

/** Set while a patch is under way, when the focus can leave a box without anyone having left it. */
export let isPatching = false;

/**
 * Makes an element look like a fresh one without replacing it, so that the focus, an open list
 * and a click that is under way all survive. What a person has folded or unfolded stays so.
 */
export function patch(
  old: HTMLElement,
  fresh: HTMLElement,
  spare: (element: HTMLElement, fresh: HTMLElement) => boolean = () => false,
): void {
  const focused = document.activeElement;
  isPatching = true;
  morphdom(old, fresh, {
    onBeforeElUpdated(from, to) {
      if (from instanceof HTMLDetailsElement) to.toggleAttribute("open", from.open);
      to.removeAttribute("autofocus");
      return !spare(from, to) && !isSameList(from, to);
    },
  });
  // To put something before an element morphdom moves that, which costs it the focus but not the caret's place.
  if (focused instanceof HTMLElement && old.contains(focused)) focused.focus({ preventScroll: true });
  isPatching = false;
}

/** A choice among a thousand nodes is slow to go through, and seldom changes. */
function isSameList(old: HTMLElement, fresh: HTMLElement): boolean {
  if (!(old instanceof HTMLSelectElement && fresh instanceof HTMLSelectElement)) return false;
  return old.value === fresh.value && old.isEqualNode(fresh);
}
