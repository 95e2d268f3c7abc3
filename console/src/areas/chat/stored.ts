import { api, body } from "../../api/client.ts";
import { useMe } from "../../api/me.ts";
import { queryClient, useData } from "../../api/queries.ts";
import type { MirrorLine } from "../../api/schema.ts";
import type { Place } from "./completions.ts";
import { keyOf } from "./turns.ts";

export interface Stored {
  /** Absent until something has been said. */
  sessionId?: string | null;
  lines: MirrorLine[];
}

async function sessionIdOf(place: Place) {
  if ("incident" in place) {
    return (await body(api.GET("/api/incidents/{id}", { params: { path: { id: place.incident } } }))).sessionId;
  }
  const { items } = await body(api.GET("/api/conversations", { params: { query: { name: place.session } } }));
  return items[0]?.sessionId;
}

/** The mirror only grows, so only what is new is fetched. */
async function catchUp(place: Place, known?: Stored): Promise<Stored> {
  const sessionId = known?.sessionId ?? (await sessionIdOf(place));
  if (!sessionId) return { lines: [] };
  const lines = [...(known?.lines ?? [])];
  for (;;) {
    const query = { cursor: String(lines.at(-1)?.seq ?? 0), limit: 500 };
    const { items, next } = await body(
      api.GET("/api/sessions/{id}/steps", { params: { path: { id: sessionId }, query } }),
    );
    lines.push(...items);
    if (!next) return { sessionId, lines };
  }
}

export function useStored(place: Place) {
  const key = ["transcript", keyOf(place)];
  return useData(key, () => catchUp(place, queryClient.getQueryData(key)), ["message", "tool", "approval", "run"]);
}

/**
 * The run that is still answering one's last question, for a page that has lost its stream. The server is asked, as a
 * run is not in the mirror before its first checkpoint.
 */
export function useOwnRun(lines: MirrorLine[]): string | undefined {
  const me = useMe();
  const asked = lines.findLast(
    ({ type, from, actor }) => type === "message.in" && from?.channel === "api" && actor?.id === me.id,
  );
  const id = lines.some(({ replyTo }) => replyTo === asked?.id) ? undefined : asked?.id;
  const run = useData(
    ["own run", id],
    async () => (id ? body(api.GET("/api/runs/{id}", { params: { path: { id } } })) : null),
    ["message"],
  );
  return run.data && run.data.state !== "ended" ? id : undefined;
}
