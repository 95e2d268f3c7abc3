import type { Chart, Sign } from "../../../core/tools/signs.ts";
import { distinctBy } from "../../../core/util/collections.ts";
import type { Translate } from "../../../core/util/language.ts";
import { CLEARLY_WRONG } from "../../diagnosis/signals/strength.ts";
import { byTone, type Concern, type Fault, type Tone } from "../sheet.ts";
import { said, sinceWhen } from "../words.ts";

const MOST_CHARTS = 4;

export type Seen = Sign & { chart?: Chart; evidence?: number };

export const toneOf = (strength: number): Tone =>
  strength >= CLEARLY_WRONG ? "critical" : strength > 0 ? "warning" : "ok";

function describe({ says, since, instance, service }: Sign, timeZone: string, t: Translate): string {
  const words = said(says, t);
  const place = instance && instance !== service && !words.includes(instance) ? `${instance} ` : "";
  return `${place}${words}${sinceWhen(since, timeZone, t)}`;
}

/** Pods come and go, so a concern is a kind of trouble in a service, told by its worst sign. */
export const faultsOf = (signs: Seen[], timeZone: string, t: Translate): Fault[] =>
  signs.map((sign) => {
    const { kind, service, since, measured, evidence } = sign;
    const row = { title: service, detail: describe(sign, timeZone, t), tone: toneOf(sign.strength), evidence };
    return { ...row, key: `${kind} ${service}`, kind, service, since, measured };
  });

/** The worst under each key. */
export const distinct = (concerns: Concern[]): Concern[] =>
  distinctBy(byTone(concerns), ({ key }) => key).map(({ key, title, detail, value, tone, share, evidence }) => ({
    ...{ key, title, detail, value, tone, share, evidence },
  }));

export const chartsOf = (signs: Seen[]): Chart[] => signs.flatMap(({ chart }) => chart ?? []).slice(0, MOST_CHARTS);
