/** Passes on streamed text as far as the first of `sequences`, for an API that cannot stop there itself. */
export function stopAt(sequences: string[], pass: (text: string) => void) {
  const stops = sequences.filter(Boolean);
  const heldLength = Math.max(1, ...stops.map(({ length }) => length)) - 1;
  let held = "";
  let stopped = false;
  return {
    add(delta: string): void {
      if (stopped) return;
      held += delta;
      const found = stops.map((stop) => held.indexOf(stop)).filter((at) => at >= 0);
      stopped = found.length > 0;
      const end = stopped ? Math.min(...found) : Math.max(0, held.length - heldLength);
      pass(held.slice(0, end));
      held = stopped ? "" : held.slice(end);
    },
    /** True if a sequence ended the text. */
    end(): boolean {
      pass(held);
      held = "";
      return stopped;
    },
  };
}
