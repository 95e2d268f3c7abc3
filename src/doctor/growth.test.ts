import { sql } from "drizzle-orm";
import { expect, it } from "vitest";
import { createRedactor } from "../../core/redact/redact.ts";
import { startDutyroom } from "../../test/support/dutyroom.ts";
import { describeInBothModes, embedded } from "../../test/support/stores.ts";
import { leaveCard } from "../client/local-server.ts";
import { loadSettings } from "../config.ts";
import { examineAll } from "./doctor.ts";

describeInBothModes("doctor", (mode) => {
  it("shows the database's size and growth, and what to do before the disk is full", async () => {
    const room = await startDutyroom({ mode });
    const { db, background } = room.app.runtime;
    await leaveCard(room.dataDir, { url: room.app.url, key: room.app.keys.localKey });
    const settings = await loadSettings(room.writeConfig(), room.env);
    async function growth() {
      for await (const { subject, result, detail } of examineAll(settings, createRedactor([]))) {
        if (subject === "database size") return `${result}: ${detail}`;
      }
    }
    async function sweepAfter(duration: string) {
      room.clock.advance(duration);
      await background.runNow("retention");
    }
    await sweepAfter("11m");
    expect(await growth()).toMatch(/^ok: [\d.]+ [KM]iB .* shows once it has run on two days$/);

    await db.execute(sql`insert into results select gen_random_uuid(), gen_random_uuid(), repeat('x', 1000), now()
      from generate_series(1, 8000)`);
    await sweepAfter("4d");
    expect(await growth()).toMatch(
      /^ok: .* MiB \(results 9[\d.]* MiB.* growing by 2[\d.]* MiB a day over the last 4 days/,
    );

    await db.execute(sql`update database_sizes set bytes = 1e15 where day = (select max(day) from database_sizes)`);
    await room.app.stop();
    expect(await growth()).toMatch(mode === embedded ? /^failed: .* room for 0 more days.*\[retention\]/ : /^ok/);
  });
});
