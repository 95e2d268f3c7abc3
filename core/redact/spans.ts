export const MASK = "[redacted]";

/** The start and the end of a stretch of text to hide. */
export type Span = [start: number, end: number];

export function* occurrences(text: string, part: string): Generator<Span> {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) yield [at, at + part.length];
}

/** Spans that overlap each other or an earlier mask become one mask, so no piece of a secret is left between them. */
export function maskSpans(text: string, spans: Span[]): string {
  if (spans.length === 0) return text;
  let masked = "";
  let done = 0;
  for (const [start, end] of [...spans, ...occurrences(text, MASK)].sort((a, b) => a[0] - b[0])) {
    if (start >= done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}
