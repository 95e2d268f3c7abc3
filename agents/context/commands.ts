import { eq } from "drizzle-orm";
import { audit } from "../../core/audit/audit.ts";
import { inlineCode } from "../../core/chat/markdown.ts";
import { hasRole } from "../../core/chat/roles.ts";
import type { Command } from "../../core/commands/command.ts";
import { notify, replyingTo } from "../../core/outbox/post.ts";
import type { Runtime, Tx } from "../../core/runtime/runtime.ts";
import { headed } from "../../core/sessions/audience.ts";
import type { CompactInput } from "../../core/sessions/input.ts";
import { wouldNotLast } from "../../core/sessions/of-chats.ts";
import { enqueue } from "../../core/sessions/sessions.ts";
import { sessions } from "../../core/sessions/tables.ts";
import type { Worded } from "../../core/util/language.ts";
import { clip } from "../../core/util/text.ts";
import { loadHistory, saveView } from "../history/history.ts";
import { estimateTokens } from "../models/tokens.ts";
import type { Agent, Roster } from "../roster/roster.ts";
import type { Providers } from "../run/providers.ts";
import { type Claim, Stopped } from "../worker/claim.ts";
import { compactHistory } from "./compact.ts";

export const modelCommand = ({ agents, models }: Roster, providers: Providers): Command => ({
  name: "model",
  usage: "[PROFILE|default]",
  summary: (t) => t("show or choose this conversation's model", "查看或切换本对话的模型"),
  role: "viewer",
  onSession: true,
  async run(call) {
    const { tx, args, actor, session, agent } = call;
    const choices = [...models.keys(), "default"].map((id) => inlineCode(id)).join(", ");
    let { profile } = session;
    if (args) {
      if (!hasRole(actor.role, "operator")) {
        return (t) => t("Changing the model needs the operator role.", "切换模型需要 operator 角色。");
      }
      if (!models.has(args) && args !== "default") {
        const name = inlineCode(clip(args, 60));
        return (t) => t(`There is no profile ${name}. Choose from ${choices}.`, `没有 ${name}，可选：${choices}。`);
      }
      if (call.session.kind === "one_off") return wouldNotLast;
      profile = args === "default" ? null : args;
      await tx.update(sessions).set({ profile }).where(eq(sessions.id, session.id));
      await audit(tx, { actor, action: "model.chosen", sessionId: session.id, details: { profile } });
    }
    const [model] = providers.inOrder(agents.get(agent), { profile });
    if (!model) return (t) => t("No model is configured.", "尚未配置模型。");
    const name = `${inlineCode(model.profile)} (${inlineCode(model.modelId)})`;
    return headed(session, (t) => t(`Model: ${name}\nChoices: ${choices}`, `模型：${name}\n可选：${choices}`));
  },
});

export const compactCommand: Command = {
  name: "compact",
  summary: (t) => t("summarise the conversation to save tokens", "总结对话以节省 token"),
  role: "viewer",
  onSession: true,
  async run({ tx, session, actor, origin, agent }) {
    await enqueue(tx, session.id, { kind: "compact", actor, origin, agent });
    return undefined;
  },
};

const SHARE_TO_KEEP = 0.4;
const LEAST_WORTH_COMPACTING_TOKENS = 500;

export async function compactOnRequest(
  runtime: Runtime,
  providers: Providers,
  agent: Agent | undefined,
  claim: Claim,
  input: CompactInput,
) {
  const { session, entry, signal } = claim;
  const reply = (say: Worded<string>, store?: (tx: Tx) => Promise<void>) =>
    claim.finish(async (tx) => {
      await store?.(tx);
      const to = [replyingTo(input.origin)];
      await notify(tx, to, headed(session, say), session.id);
    });
  const nothingToSave: Worded<string> = (t) => t("There is too little here to compact.", "内容很少，无需压缩。");
  const unchanged: Worded<string> = (t) =>
    t(
      "I got no summary from a model, so nothing has changed. Try again later.",
      "未能生成总结，对话未改变，请稍后再试。",
    );

  // An input that keeps killing its worker must not hold up the session.
  if (!agent || session.attempts > 2) return reply(unchanged);
  const caller = { agent, actor: input.actor, session, origin: input.origin, runId: entry.runId, signal };
  const [model] = providers.candidates(caller);
  if (!model) return reply(unchanged);
  const tokens = estimateTokens((await loadHistory(runtime.db, session)).map(({ turn }) => turn));
  if (tokens < LEAST_WORTH_COMPACTING_TOKENS) return reply(nothingToSave);

  try {
    const goal = { tokens: tokens * SHARE_TO_KEEP, mustSummarise: true };
    const { view, stage, tokensBefore, tokensAfter } = await compactHistory(
      { runtime, providers, caller, model },
      goal,
    );
    if (stage === "tail") return await reply(unchanged);
    if (tokensAfter >= tokensBefore) return await reply(nothingToSave);
    const saved = tokensBefore - tokensAfter;
    await reply(
      (t) =>
        t(
          `Compacted from about ${tokensBefore} tokens to ${tokensAfter}, saving ${saved}. The full history is kept.`,
          `已从约 ${tokensBefore} token 压缩到 ${tokensAfter}，节省 ${saved}。完整记录仍保留。`,
        ),
      async (tx) => {
        await saveView(tx, session.id, view);
        tx.record(session.id, { type: "context.compacted", runId: entry.runId, stage, tokensBefore, tokensAfter });
      },
    );
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    await reply((t) => t("Stopped. Nothing was compacted.", "已停止，未压缩。"));
  }
}
