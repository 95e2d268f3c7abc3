import { sql } from "drizzle-orm";
import { defineFeature } from "../../core/features/feature.ts";
import type { Connections } from "../connections/connection.ts";
import { fetchAttachments } from "./downloads.ts";
import { downloads } from "./tables.ts";

interface Needs {
  gateway: { connections: Connections; maxAttachmentBytes: number };
}

export const attachmentsFeature = defineFeature({
  name: "attachments",
  retention: {
    kept: { queues: [downloads] },
    busySessions: sql`select session_id from downloads`,
    filesInUse: sql`select file_id::text from downloads`,
  },
  open: (runtime, _config: unknown, { gateway: { connections, maxAttachmentBytes } }: Needs) => ({
    startGatewayJobs() {
      for (const connection of connections.values()) fetchAttachments(runtime, connection, maxAttachmentBytes);
    },
  }),
});
