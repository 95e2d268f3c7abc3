import { diceOf } from "../diagnosis/dice.ts";

/** What a team has after a year. */
const USUAL = {
  people: 50,
  services: 200,
  incidents: 2000,
  messages: 20_000,
  silences: 500,
  schedules: 20,
  reports: 2000,
  changes: 5000,
  approvals: 500,
  tasks: 1000,
  auditEntries: 10_000,
  notes: 20,
  lessons: 20,
  keys: 20,
};

export type Size = typeof USUAL;

export const usualTimes = (factor: number) =>
  Object.fromEntries(Object.entries(USUAL).map(([what, count]) => [what, Math.ceil(count * factor)])) as Size;

export const dice = diceOf(Number(process.env.BENCH_SEED ?? 1));

export const times = <Item>(count: number, make: (at: number) => Item) =>
  Array.from({ length: count }, (_, at) => make(at));

export const below = (count: number) => Math.floor(dice.between(0, count));

const WORDS = times(5000, () => dice.suffix(4 + below(5)));

/** With a chance that falls as 1 / rank, as in real talk. */
export const word = () => WORDS[Math.floor(WORDS.length ** dice.between(0, 1)) - 1] ?? "";

export const sentence = () => times(4 + below(10), word).join(" ");
