import { DAY_MS, SECOND_MS } from "../../../../../core/util/clock.ts";
import { DAYS_BACK, type Earlier } from "../../../../diagnosis/signals/seasons.ts";
import type { Watch } from "../../../../diagnosis/signals/shift.ts";
import { fill, type Labels } from "../toolkit/labels.ts";
import type { LabelledSeries, Range, Reader } from "../toolkit/reader.ts";
import { rateSecondsFor } from "../toolkit/window.ts";
import { isLarge, matchersFor } from "./grouping.ts";
import type { Scope } from "./scope.ts";

/** Series that are judged together. */
export interface Item {
  /** The same on any day. */
  key: string;
  service: string;
  caller?: string;
  rows: Labels[];
}

export interface Question<One extends Item> {
  metrics: string[];
  /** Each with `$by`, `$match` and perhaps `$rate`. */
  queries: string[];
  by: string;
  /** Labels that name a service, besides those of a subject. */
  naming?: string[];
  /** The most series that are worth reading whole, if not the usual number. */
  few?: number;
  itemsOf(answers: LabelledSeries[][]): One[];
  /** From two points, one in normal times and one now: how much it deserves a close look. 0 is not at all. */
  stir(item: One): number;
}

export interface Answer<One> {
  /** With a point at every step of the window. */
  close: One[];
  /** Those that did not stir, with their two points. */
  calm: One[];
  /** Those that stirred, and were too many to look at closely, with their two points. */
  leftOut: One[];
  watch: Watch;
  /** Matchers for one item's series. Unless they are to be `exact`, they may fit a few others too. */
  matchersOf(item: One, exact?: boolean): string;
  /** Some of the close ones on earlier days. */
  earlier(items: One[]): Promise<(item: One) => Earlier<One>>;
}

const MOST_CLOSE = 60;
/** Two points have no neighbours to average with. */
const GLANCE_SCRAPES = 6;
const UNRELATED_WEIGHT = 0.05;

const intervalOf = (metrics: string[], { topology, window }: Scope) =>
  metrics.map((metric) => topology.intervals.get(metric)).find(Boolean) ?? window.scrapeSeconds;

/** Everything, at two points: one in normal times and one now. */
export async function glance<One extends Item>(
  scope: Scope,
  { metrics, queries, by, itemsOf }: Question<One>,
): Promise<One[]> {
  const { reader, window } = scope;
  const from = Math.round((window.earliest + window.normalUntil) / 2);
  const range = { from, to: window.to, step: Math.max(1, window.to - from) };
  const interval = intervalOf(metrics, scope);
  const rateSeconds = Math.max(rateSecondsFor(window.step, interval), GLANCE_SCRAPES * interval);
  return itemsOf(
    await Promise.all(queries.map((query) => reader.aside().range(fill(query, { by, rateSeconds }), range))),
  );
}

/**
 * Reads a small metric whole. Of a large one it takes a glance, and then reads closely what stirred: first what the
 * alerting service is `related` to, which is asked only if there is too much.
 */
export async function read<One extends Item>(
  scope: Scope,
  question: Question<One>,
  related: () => Promise<Set<string> | undefined>,
): Promise<Answer<One>> {
  const { reader, window, topology, service, alerting } = scope;
  const { metrics, queries, by, naming = [], itemsOf, stir } = question;
  const rateSeconds = rateSecondsFor(window.step, intervalOf(metrics, scope));
  const isRate = queries.some((query) => query.includes("$rate"));
  const ask = (who: Reader, range: Range, parts: { match?: string; rateSeconds: number }) =>
    Promise.all(queries.map((query) => who.range(fill(query, { by, ...parts }), range)));
  const isWanted = (item: Item) => !service || item.service === service || item.caller === service;
  const rowsOf = (items: Item[]) => items.flatMap(({ rows }) => rows);

  async function choose() {
    const all = await glance(scope, question);
    const isAskedFor = (item: Item) => service || item.service === alerting || (alerting && item.caller === alerting);
    const stirred = all
      .filter(isWanted)
      .map((item) => ({ item, stir: (isAskedFor(item) ? 1 : 0) + (stir(item) || 0) }))
      .filter(({ stir }) => stir > 0);
    const near = stirred.length > MOST_CLOSE ? await related() : undefined;
    const worth = ({ item, stir }: (typeof stirred)[number]) =>
      stir * (!near || near.has(item.service) ? 1 : UNRELATED_WEIGHT);
    const ranked = stirred.sort((a, b) => worth(b) - worth(a)).map(({ item }) => item);
    return { all, chosen: ranked.slice(0, MOST_CLOSE), ranked: new Set(ranked) };
  }

  const choice = isLarge(topology, metrics, question.few) ? await choose() : undefined;
  const keys = new Set(choice?.chosen.map(({ key }) => key));
  const match = choice && matchersFor(rowsOf(choice.chosen), rowsOf(choice.all), naming);
  const found = choice?.chosen.length === 0 ? [] : itemsOf(await ask(reader, window, { match, rateSeconds }));
  const everyRow = rowsOf(choice?.all ?? found);

  return {
    close: found.filter((item) => isWanted(item) && (!choice || keys.has(item.key))),
    calm: choice?.all.filter((item) => isWanted(item) && !choice.ranked.has(item)) ?? [],
    leftOut: choice ? [...choice.ranked].slice(MOST_CLOSE) : [],
    watch: { earliest: window.earliest, since: window.since, smearSeconds: isRate ? rateSeconds : window.step },
    matchersOf: ({ rows }, exact) => matchersFor(rows, everyRow, naming, exact ? "exactly" : "nearly"),
    async earlier(items) {
      // Pods have other names on other days.
      const match = matchersFor(rowsOf(items), everyRow, naming, "any_pod");
      const onDay = async (days: number) => {
        const back = (days * DAY_MS) / SECOND_MS;
        const range = { ...window, from: window.from - back, to: window.to - back };
        const answers = items.length > 0 ? await ask(reader.aside(), range, { match, rateSeconds }) : [];
        const moved = answers.map((rows) =>
          rows.map((row) => ({ ...row, times: row.times.map((time) => time + back) })),
        );
        return itemsOf(moved);
      };
      const [yesterday, lastWeek] = await Promise.all([onDay(DAYS_BACK.yesterday), onDay(DAYS_BACK.last_week)]);
      const twin = (then: One[], item: One) =>
        then.find(({ key }) => key === item.key) ??
        then.find(({ service, caller }) => service === item.service && caller === item.caller);
      return (item) => ({ yesterday: twin(yesterday, item), last_week: twin(lastWeek, item) });
    },
  };
}
