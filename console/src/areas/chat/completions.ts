import { EventSourceParserStream } from "eventsource-parser/stream";
import { CONSOLE_HEADER, send } from "../../api/client.ts";

/** A private conversation by its name, or an incident's. */
export type Place = { session: string } | { incident: number };

export type Heard =
  | { kind: "text"; delta: string }
  | { kind: "tool"; callId: string; name: string; args: Record<string, unknown> }
  | { kind: "tool_end"; callId: string; status: string; summary: string };

interface Chunk {
  choices?: { delta: { content?: string } }[];
  dutyroom?: Heard;
  error?: { message: string };
}

export async function listAgents(): Promise<string[]> {
  const response = await send(new Request("/v1/models", { headers: CONSOLE_HEADER }));
  const { data }: { data: { id: string }[] } = await response.json();
  return data.flatMap(({ id }) => (id.endsWith(":no-tools") ? [] : id));
}

/** Resolves once the server has taken the message in. */
export async function ask(place: Place, model: string, content: string) {
  const session: HeadersInit = "session" in place ? { "x-session-id": place.session } : {};
  // A phone drops its connections when its screen locks, and the answer must be there when it wakes.
  const dutyroom = { events: true, keep_running: true, ...("incident" in place && place) };
  const response = await send(
    new Request("/v1/chat/completions", {
      method: "POST",
      headers: { ...CONSOLE_HEADER, ...session, "content-type": "application/json" },
      body: JSON.stringify({ model, stream: true, messages: [{ role: "user", content }], dutyroom }),
    }),
  );
  return { runId: response.headers.get("x-run-id") ?? "", answer: hear(response) };
}

/** Just ends if the connection breaks: the rest of the answer is stored. */
async function* hear({ body }: Response): AsyncGenerator<Heard> {
  const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  for (;;) {
    const data = (await events?.read().catch(() => undefined))?.value?.data;
    if (data === undefined || data === "[DONE]") return;
    const { choices, dutyroom, error }: Chunk = JSON.parse(data);
    if (error) throw new Error(error.message);
    const delta = choices?.[0]?.delta.content;
    if (delta) yield { kind: "text", delta };
    if (dutyroom) yield dutyroom;
  }
}
