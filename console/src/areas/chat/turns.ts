import { useSyncExternalStore } from "react";
import { queryClient } from "../../api/queries.ts";
import { ask, type Place } from "./completions.ts";
import { type Item, withHeard } from "./items.ts";

/** A question and its answer so far, until the stored conversation has them. */
export interface Turn {
  runId: string;
  items: Item[];
  /** It has ended badly, which may not be stored anywhere. */
  error?: Error;
}

// Turns outlive the page, so that one can look at an incident and come back to the words so far.
const turns = new Map<string, Turn>();
const changes = new EventTarget();

export const keyOf = (place: Place): string => JSON.stringify(place);

function show(place: Place, turn: Turn | undefined) {
  if (turn) turns.set(keyOf(place), turn);
  else turns.delete(keyOf(place));
  changes.dispatchEvent(new Event("change"));
}

function subscribe(onChange: () => void) {
  changes.addEventListener("change", onChange);
  return () => changes.removeEventListener("change", onChange);
}

export const useTurn = (place: Place): Turn | undefined =>
  useSyncExternalStore(subscribe, () => turns.get(keyOf(place)));

/** Resolves once the question is taken in, and throws if it is refused. The answer goes on streaming. */
export async function startTurn(place: Place, agent: string, text: string): Promise<void> {
  const { runId, answer } = await ask(place, agent, text);
  let items: Item[] = [{ key: runId, kind: "question", text }];
  async function follow() {
    for await (const heard of answer) {
      items = withHeard(items, heard);
      show(place, { runId, items });
    }
  }
  async function end(error?: Error) {
    // The streamed words stay until the stored ones can take their place.
    await queryClient.invalidateQueries({ queryKey: ["transcript", keyOf(place)] });
    show(place, error && { runId, items, error });
  }
  show(place, { runId, items });
  void follow().then(() => end(), end);
}
