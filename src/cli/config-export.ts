import { pipeline } from "node:stream/promises";
import type { Flags } from "./flags.ts";
import { withClient } from "./with-client.ts";

export async function run({ config, stored }: Flags): Promise<void> {
  const path = `/api/config/export${stored ? "?only=stored" : ""}`;
  await withClient(config, async (client) => pipeline(await client.request(path), process.stdout, { end: false }));
}
