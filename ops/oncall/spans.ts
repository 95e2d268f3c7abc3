/** A stretch of time, in milliseconds since 1970. It holds its start and not its end. */
export interface Span {
  fromMs: number;
  untilMs: number;
}

export const ALWAYS: Span = { fromMs: Number.NEGATIVE_INFINITY, untilMs: Number.POSITIVE_INFINITY };

export const spanOf = ({ from, until }: { from: Date; until: Date }): Span => ({
  fromMs: from.getTime(),
  untilMs: until.getTime(),
});

export const datesOf = ({ fromMs, untilMs }: Span) => ({ from: new Date(fromMs), until: new Date(untilMs) });

export const latest = (...times: Date[]): Date => new Date(Math.max(...times.map(Number)));

export const holds = ({ fromMs, untilMs }: Span, ms: number): boolean => fromMs <= ms && ms < untilMs;

export const overlap = (a: Span, b: Span): boolean => a.fromMs < b.untilMs && b.fromMs < a.untilMs;

export const common = (a: Span, b: Span): Span => ({
  fromMs: Math.max(a.fromMs, b.fromMs),
  untilMs: Math.min(a.untilMs, b.untilMs),
});

/** The part of time that `ms` is in: the span itself, all before it, or all after it. */
export function sideOf(span: Span, ms: number): Span {
  if (ms < span.fromMs) return { ...ALWAYS, untilMs: span.fromMs };
  return ms < span.untilMs ? span : { ...ALWAYS, fromMs: span.untilMs };
}
