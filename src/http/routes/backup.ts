import { mkdir } from "node:fs/promises";
import { audit } from "../../../core/audit/audit.ts";
import { transact } from "../../../core/runtime.ts";
import { dump } from "../../backup/dump.ts";
import { scratchFile } from "../../backup/file.ts";
import { fromCopies, inOneTransaction } from "../../backup/snapshot.ts";
import { answerIn, type Routes } from "../api.ts";

const GZIP = "application/gzip";

export const backupRoutes: Routes = async (server, { runtime, config }) => {
  server.post(
    "/api/backup",
    {
      schema: {
        summary: "Take a backup",
        description: "The file that `dutyroom restore` reads. An embedded database pauses while it is written.",
        tags: ["Server"],
        response: answerIn(GZIP),
      },
    },
    async ({ actor }, reply) => {
      await transact(runtime, (tx) => audit(tx, { actor, action: "backup.requested", details: {} }));
      await mkdir(config.server.data_dir, { recursive: true, mode: 0o700 });
      const file = await scratchFile(config.server.data_dir);
      try {
        await dump(runtime, config, file, runtime.mode === "embedded" ? fromCopies : inOneTransaction);
      } catch (error) {
        await file.close();
        throw error;
      }
      const headers = { "content-length": (await file.stat()).size, "cache-control": "no-store" };
      return reply
        .type(GZIP)
        .headers(headers)
        .send(file.createReadStream({ start: 0 }));
    },
  );
};
