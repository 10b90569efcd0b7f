import { toast } from "../app";
import { part } from "./dom";

/** Shows why something could not be done. */
export function notify(reason: unknown): void {
  toast(messageOf(reason), "danger");
}

/** Tells screen readers of something that others can see. */
export function announce(message: string): void {
  part("announcer").textContent = message;
}

/** Lets work go on without waiting for it, and shows its failure. */
export function start(work: unknown): void {
  Promise.resolve(work).catch(notify);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
