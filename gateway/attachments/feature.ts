import { defineFeature } from "../../core/features/feature.ts";
import type { Connections } from "../connections/connection.ts";
import { fetchAttachments } from "./downloads.ts";

interface Needs {
  gateway: { connections: Connections; maxAttachmentBytes: number };
}

export const attachmentsFeature = defineFeature({
  name: "attachments",
  open: (runtime, _config: unknown, { gateway: { connections, maxAttachmentBytes } }: Needs) => ({
    startGatewayJobs() {
      for (const connection of connections.values()) fetchAttachments(runtime, connection, maxAttachmentBytes);
    },
  }),
});
