import { inlineCode } from "../../core/chat/markdown.ts";
import { defineFeature } from "../../core/features/feature.ts";
import type { ClientTerms } from "../../core/sessions/client-terms.ts";
import type { ToolCall, Turn } from "../../core/sessions/conversation.ts";
import { paragraphs } from "../../core/util/text.ts";
import type { AgentContribution } from "../contribution.ts";
import { appendHistory, hasTurnsOf } from "../history/history.ts";
import { withAttachments } from "../run/attachments.ts";
import type { Conclusion } from "../run/conclusion.ts";
import type { RunHooks } from "../run/hooks.ts";
import type { Run } from "../run/run.ts";
import { demandsOf, fitForClient, instructionsOf, isClientCall, leavesRoomFor, withinCallLimit } from "./terms.ts";

const termsOf = ({ input }: Run): ClientTerms | undefined => (input.kind === "message" ? input.client : undefined);

/** Makes a hook that does nothing unless an API client has set terms. */
const withTerms =
  <Args extends unknown[], Result>(hook: (client: ClientTerms, run: Run, ...args: Args) => Result) =>
  (run: Run, ...args: Args): Result | undefined => {
    const client = termsOf(run);
    return client && hook(client, run, ...args);
  };

const hooks: RunHooks = {
  beforeLoad: withTerms((client, run) => {
    const { toolFree: none, tools: outside = [] } = client;
    run.toolTerms = { none, outside, allows: (tool) => leavesRoomFor(client, tool) };
    return takeInEarlierTurns(client, run);
  }),
  briefing: withTerms((client) => instructionsOf(client).filter(Boolean).join("\n\n")),
  afterLoad: withTerms(({ results = [] }, run) => {
    if (!run.isResumed) for (const result of results) run.add(result);
  }),
  beforeModel: withTerms((client, { tools, turns }, request) => ({
    ...request,
    ...demandsOf(client, tools.length > 0, turns.at(-1)),
  })),
  afterModel: withTerms((client, _run, reply) => ({ ...reply, turn: withinCallLimit(client, reply.turn) })),
  afterStep: withTerms((client, _run, { turn, cutOff }) => {
    const calls = turn.toolCalls.filter((call) => isClientCall(client, call));
    return calls.length > 0 ? handedOver(turn.text, calls, cutOff) : undefined;
  }),
  // An answer that the output limit cut off would be cut off again, so the client gets it as it is.
  reviewAnswer: withTerms(async (client, _run, text, isWhole) =>
    isWhole ? { ...(await fitForClient(client, text)), by: "a check of the requested format" } : undefined,
  ),
};

/** What a client of the OpenAI-compatible API may ask of a run: its own history, tools, instructions and format. */
export const clientFeature = defineFeature({ open: (): AgentContribution => ({ hooks }) });

/** Stores the turns that the client kept, apart from the run's own, so that they do not count as its steps. */
async function takeInEarlierTurns({ earlier }: ClientTerms, run: Run): Promise<void> {
  const { claim, runtime } = run;
  if (!earlier || (await hasTurnsOf(runtime.db, claim.session, earlier.id))) return;
  const turns: Turn[] = [];
  for (const { attachments = [], ...turn } of earlier.turns) {
    turns.push(turn.role === "user" ? await withAttachments(run, turn.text, attachments) : turn);
  }
  await claim.commit((tx) => appendHistory(tx, claim.session.id, earlier.id, turns));
}

const handedOver = (words: string, calls: ToolCall[], cutOff: boolean): Conclusion => ({
  reason: "answered",
  text(t) {
    const listed = calls.map(({ name, args }) => inlineCode(`${name} ${JSON.stringify(args)}`)).join(", ");
    return paragraphs(words, t(`Asked the client to call ${listed}.`, `已请客户端调用 ${listed}。`));
  },
  details: { words, calls, cutOff },
});
