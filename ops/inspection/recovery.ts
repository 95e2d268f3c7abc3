import type { Measurement, Reading, SignKind, Usage } from "../../core/tools/signs.ts";
import { LEAST_FACTOR } from "../diagnosis/signals/quantity.ts";

/** What may be left of a fault that is over: a hundredth of it, or the wavering of a well series up to half of it. */
const LEFT = { always: 0.01, atMost: 0.5 };
const WAVERING = 1.3;
/** What rose higher than this many times its usual level was an earlier bout of the fault. */
const HIGHEST_TIDE = 2;

export const usageKey = ({ series, place, resource }: Usage): string => series ?? `${resource.en} ${place}`;

/** Undefined unless every one of its series was measured. */
export function levelNow({ series }: Measurement, readings: Reading[]): number | undefined {
  const levelIn = ({ levels, usage }: Reading, key: string) =>
    levels?.[key] ?? usage?.find((one) => usageKey(one) === key)?.share;
  const levels = series.map((key) => readings.map((one) => levelIn(one, key)).find((level) => level !== undefined));
  return levels.includes(undefined) ? undefined : levels[0];
}

/** 1 at the fault's level and 0 at the normal one, whether it was a rise or a fall. */
export const shareLeft = (faulty: number, normal: number, now: number): number => (now - normal) / (faulty - normal);

/** False for a fault with no level before it. */
export function isBackToNormal(
  kind: SignKind | undefined,
  { level: faulty, normal }: Measurement,
  now: number,
): boolean {
  if (!normal) return false;
  const { level: usual, upTo = usual } = normal;
  const top = faulty > usual ? Math.max(usual, Math.min(upTo, HIGHEST_TIDE * usual)) : usual;
  const factor = kind === "errors" ? LEAST_FACTOR.errors : WAVERING;
  const wavering = Math.abs((factor * top - usual) / (faulty - usual));
  return shareLeft(faulty, usual, now) <= Math.min(LEFT.atMost, Math.max(LEFT.always, wavering));
}

/** More traffic, somewhat more use of what there is plenty of, or a release's new steps may well be the new normal. */
export function isLasting(kind: SignKind | undefined, isCritical: boolean, now = 0, normal = 0): boolean {
  if (kind === "traffic") return now < normal / 10;
  return kind !== "code" && (isCritical || (kind !== "cpu" && kind !== "memory"));
}
