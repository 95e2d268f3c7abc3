import type { Phrase, Reading } from "../../../../../core/tools/signs.ts";
import { rounded } from "../../../../analysis/stats.ts";
import { percent } from "../../../toolkit/listing.ts";
import { showAmount } from "./resources.ts";

/** Cores or bytes, for one replica. `used` is the 95th percentile of CPU, which may burst, and the peak of memory, which may not. */
export interface Sizing {
  used?: number;
  request?: number;
  limit?: number;
}

export interface Workload {
  name: string;
  replicas: number;
  cpu: Sizing;
  memory: Sizing;
}

/** Shares of the host, measured as for `Sizing`. */
export interface Host {
  name: string;
  cpu?: number;
  memory?: number;
}

export type Advice = NonNullable<Reading["advice"]>[number];

/** What is advised leaves use at this share of it. */
const TARGET = { cpu: 0.7, memory: 0.8 };
const NEAR_LIMIT = 0.9;
const WASTEFUL = 0.3;
/** Kubernetes quantities are rounded up to these, and less than `worthSaving` is not worth a rollout. */
const QUANTITY = {
  cpu: {
    unit: 0.001,
    suffix: "m",
    grain: 10,
    worthSaving: 0.1,
    measure: { en: "CPU p95", zh: "CPU p95 " },
    shown: "cores",
  },
  memory: {
    unit: 2 ** 20,
    suffix: "Mi",
    grain: 16,
    worthSaving: 2 ** 27,
    measure: { en: "memory peak", zh: "内存峰值" },
    shown: "bytes",
  },
} as const;

export const sizingKey = (resource: "cpu" | "memory", subject: string): string => `size ${resource} ${subject}`;

export const adviseWorkload = (workload: Workload): Advice[] => [
  ...resize(workload, "cpu"),
  ...resize(workload, "memory"),
];

function resize({ name, replicas, ...sizings }: Workload, resource: "cpu" | "memory"): Advice[] {
  const { used, request, limit } = sizings[resource];
  if (used === undefined) return [];
  const { unit, suffix, grain, worthSaving, measure, shown } = QUANTITY[resource];
  const needed = used / TARGET[resource];
  const quantity = (amount: number) => `${Math.max(1, Math.ceil(Math.round(amount / unit) / grain)) * grain}${suffix}`;
  const amount = showAmount(used, shown);
  const advice = (direction: Advice["direction"], en: string, zh: string): Advice[] => [
    {
      direction,
      subject: name,
      series: sizingKey(resource, name),
      says: { en: `${measure.en} of ${amount} ${en}`, zh: `${measure.zh}为 ${amount.replace("cores", "核")}，${zh}` },
    },
  ];
  // More replicas share out CPU, but seldom memory.
  function orScale(allowed: number): Phrase {
    if (resource !== "cpu") return { en: "", zh: "" };
    const wanted = Math.ceil(rounded((replicas * needed) / allowed));
    return { en: `, or scale from ${replicas} to ${wanted} replicas`, zh: `，或将副本从 ${replicas} 扩到 ${wanted}` };
  }

  if (limit && used >= NEAR_LIMIT * limit) {
    const [share, or] = [percent(used / limit), orScale(limit)];
    return advice(
      "grow",
      `is ${share} of its limit. Raise the limit to at least ${quantity(needed)}${or.en}.`,
      `占 limit 的 ${share}。建议将 limit 提高到至少 ${quantity(needed)}${or.zh}。`,
    );
  }
  if (!request) {
    return advice(
      "grow",
      `has no request. Request ${quantity(needed)}.`,
      `未设置 request。建议设为 ${quantity(needed)}。`,
    );
  }
  const [share, or] = [percent(used / request), orScale(request)];
  const [en, zh] = [`is ${share} of its request.`, `占 request 的 ${share}。`];
  const fitting = quantity(Math.min(needed, limit ?? needed));
  if (used > request) {
    return advice("grow", `${en} Raise the request to ${fitting}${or.en}.`, `${zh}建议提高到 ${fitting}${or.zh}。`);
  }
  const isWasteful = used < WASTEFUL * request && request - needed >= worthSaving;
  return isWasteful ? advice("shrink", `${en} Lower the request to ${fitting}.`, `${zh}建议降低到 ${fitting}。`) : [];
}

export function adviseHost({ name: subject, ...shares }: Host): Advice[] {
  const uses = (["cpu", "memory"] as const).flatMap((resource) => {
    const share = shares[resource];
    if (share === undefined) return [];
    const { en, zh } = QUANTITY[resource].measure;
    return {
      resource,
      share,
      en: `${en} is ${percent(share)}`,
      zh: `${zh}为 ${percent(share)}`,
      target: TARGET[resource],
    };
  });
  if (uses.length === 2 && uses.every(({ share }) => share < WASTEFUL)) {
    const says = {
      en: `${uses.map(({ en }) => en).join(" and ")}. A host of half the size would do.`,
      zh: `${uses.map(({ zh }) => zh).join("，")}。规格减半即可满足。`,
    };
    return [{ direction: "shrink", subject, series: sizingKey("cpu", subject), says }];
  }
  return uses
    .filter(({ share }) => share >= NEAR_LIMIT)
    .map(({ resource, share, en, zh, target }) => {
      const more = percent(share / target - 1, 2);
      const says = {
        en: `${en}. Add at least ${more}, or move load away.`,
        zh: `${zh}。建议至少扩容 ${more}，或迁走部分负载。`,
      };
      return { direction: "grow", subject, series: sizingKey(resource, subject), says };
    });
}
