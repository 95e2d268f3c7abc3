import { randomUUID } from "node:crypto";
import { usage } from "../../../agents/usage/tables.ts";
import { DAY_MS, later } from "../../../core/util/clock.ts";
import { recordShopHistory } from "../../support/shop.ts";
import type { Scene } from "./scene.ts";

const SPENDERS = [
  { actorId: "system:alert", agent: "sre", model: "large", costUsd: 0.5 },
  { actorId: "person:bob", agent: "logs", model: "small", costUsd: 0.1 },
  { actorId: "schedule:morning", agent: "sre", model: "small", costUsd: 0.05 },
];

/** Four weeks of calls that ended two days ago: 14 rounds of each spender in a week, for $36.40 in all. */
const pastCalls = (now: Date) =>
  Array.from({ length: 56 }, (_, round) => round).flatMap((round) =>
    SPENDERS.map((spender, at) => ({
      ...{ ...spender, runId: randomUUID(), sessionId: randomUUID(), estimated: false },
      at: later(now, -(2 + (round < 27 ? round : (round * round) % 27)) * DAY_MS),
      ...{ inputTokens: 60_000 / (at + 1), cachedTokens: 12_000, outputTokens: 2500 },
      durationMs: 1500 + ((round * 731 + at * 977) % 3000),
    })),
  );

export default {
  plan: () => ({
    script: () => ({ text: "All is well.", usage: { inputTokens: 25_000, outputTokens: 1000 } }),
    profile: "prices = { input = 3, output = 15 }",
    toml: "[limits]\nperson_daily_usd = 0.1\ndaily_usd = 1",
  }),
  async fill(room) {
    const { db } = room.app.runtime;
    await db.insert(usage).values(pastCalls(room.clock.now()));
    await recordShopHistory(db, room.clock.now());
    await room.ask("How is checkout?");
    return { spending: "/usage?by=person", budgets: "/usage/budgets", response: "/usage/response" };
  },
} satisfies Scene;
