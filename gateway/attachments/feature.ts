import { sql } from "drizzle-orm";
import { defineFeature } from "../../core/features/feature.ts";
import type { Connections } from "../connections/connection.ts";
import { fetchAttachments } from "./downloads.ts";

interface Needs {
  gateway: { connections: Connections; maxAttachmentBytes: number };
}

export const attachmentsFeature = defineFeature({
  retention: { filesInUse: sql`select payload->>'fileId' from jobs where ended_at is null` },
  open: (runtime, _config: unknown, { gateway: { connections, maxAttachmentBytes } }: Needs) => ({
    jobs: [...connections.values()].flatMap((connection) => fetchAttachments(runtime, connection, maxAttachmentBytes)),
  }),
});
