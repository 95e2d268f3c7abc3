import { pino } from "pino";
import { expect, it, onTestFinished } from "vitest";
import { openClusterStore } from "../../core/db/cluster.ts";
import { describeWith } from "../../test/support/servers.ts";
import { freshDatabaseUrl } from "../../test/support/stores.ts";
import { addEntries, SHELF_SIZE } from "./entries.ts";
import { searchIndex } from "./query.ts";

describeWith(["postgres"], "an index of more than one shelf", () => {
  it("ranks the newest matches of a common word, and still reaches the oldest entry", async () => {
    const { db, close } = await openClusterStore(await freshDatabaseUrl(), pino({ level: "silent" }));
    onTestFinished(close);
    const count = SHELF_SIZE + 100;
    const entries = Array.from({ length: count }, (_, n) => ({
      ...{ source: `${n}`, title: "", text: `timeout ${n}`, at: new Date(n) },
      tags: [n === 1 ? "quiet" : "busy"],
    }));
    await addEntries(db, "message", entries);
    const found = async (query: string, tag: string) =>
      (await searchIndex(db, { query, tags: [tag], limit: 150 })).map(({ source }) => Number(source));

    expect(await found("timeout", "busy")).toEqual(Array.from({ length: 150 }, (_, n) => count - 1 - n));
    expect(await found("timeout 0", "busy")).toEqual([0]);
    expect(await found("timeout", "quiet")).toEqual([1]);
  });
});
