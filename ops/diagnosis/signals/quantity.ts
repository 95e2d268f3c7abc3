import type { Chart, Flow, Phrase, SignKind } from "../../../core/tools/signs.ts";
import { show } from "./figures.ts";
import { onScale, strengthBetween, UNUSUAL } from "./strength.ts";

export interface Quantity {
  kind: SignKind;
  title: Phrase;
  unit: Chart["unit"];
}

export type Note = Phrase | false | undefined;

export const MEASURES: Record<Flow["measure"], Quantity> = {
  errors: { kind: "errors", title: { en: "Error rate", zh: "错误率" }, unit: "ratio" },
  latency: { kind: "latency", title: { en: "Mean latency", zh: "平均延迟" }, unit: "seconds" },
  traffic: { kind: "traffic", title: { en: "Requests", zh: "请求量" }, unit: "per_second" },
};

/** So many failures that the past is no excuse. */
export const FAILING_SHARE = 0.25;
/** However sure a smaller change is, nobody would call it a fault. */
export const LEAST_FACTOR = { errors: 2, latency: 1.3, traffic: 1.5 };

/** Half by how many times its usual level it is, and half by how much users would feel that. */
export function harmOf(measure: Flow["measure"], now: number, before = 0): number {
  if (measure === "traffic") return Math.min(0.5, strengthBetween(Math.max(now / before, before / now), 1.5, 30));
  const [factor, gain] = [now / before, now - before];
  const [unusual, felt] =
    measure === "errors"
      ? [onScale(factor, 2, 30), onScale(gain, 0.02, 0.5)]
      : [onScale(factor, 1.3, 10), onScale(gain, 0.05, 1)];
  return Math.max(UNUSUAL, felt, (unusual + felt) / 2);
}

export function joined(notes: Note[]): Phrase {
  const clauses = notes.flatMap((clause) => clause || []);
  return { en: clauses.map(({ en }) => en).join(", "), zh: clauses.map(({ zh }) => zh).join("，") };
}

/** "CPU 0.98 cores, up from 0.04 cores". */
export function describeChange({ title, unit }: Quantity, level: number, before = Number.NaN): Phrase {
  const [now, then] = [show[unit](level), show[unit](before || 0)];
  let past = { en: `${level > before ? "up" : "down"} from ${then}`, zh: `此前为 ${then}` };
  if (now === then) past = { en: "as before", zh: "与此前相同" };
  if (Number.isNaN(before)) past = { en: "with no earlier data", zh: "此前没有数据" };
  return joined([{ en: `${title.en} ${now}`, zh: `${title.zh} ${now}` }, past]);
}

export const inCallsFrom = (caller: string | undefined): Note =>
  caller !== undefined && { en: `in calls from ${caller}`, zh: `见于 ${caller} 发起的调用` };

export const describeFlow = ({ measure, now, before, caller }: Flow): Phrase =>
  joined([describeChange(MEASURES[measure], now, before), inCallsFrom(caller)]);
