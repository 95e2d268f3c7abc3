import { once } from "node:events";
import type { MirrorLine } from "../../core/mirror/events.ts";
import { UsageError } from "../../core/util/errors.ts";
import { transcribe } from "../../gateway/mirror/transcript.ts";
import { printable } from "../terminal.ts";
import type { Flags } from "./flags.ts";
import { withClient } from "./with-client.ts";

export async function run({ config, session, json }: Flags): Promise<void> {
  if (session && !/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(session)) {
    throw new UsageError("Here --session takes a session's id. Find it with --json, or in GET /api/sessions.");
  }
  const path = session ? `/api/sessions/${encodeURIComponent(session)}/mirror` : "/api/mirror";
  await withClient(config, async (client) => {
    for await (const line of client.lines<MirrorLine>(path)) {
      const text = json ? JSON.stringify(line) : printable(transcribe(line) ?? "");
      if (text && !process.stdout.write(`${text}\n`)) await once(process.stdout, "drain");
    }
  });
}
