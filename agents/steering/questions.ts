import { and, eq, gt, inArray, sql } from "drizzle-orm";
import { z } from "zod";
import { literal } from "../../core/chat/markdown.ts";
import type { Card } from "../../core/chat/message.ts";
import type { Command } from "../../core/commands/command.ts";
import type { Saying } from "../../core/outbox/post.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import type { ToolCall } from "../../core/sessions/conversation.ts";
import { incidentOf } from "../../core/sessions/sessions.ts";
import { inbox } from "../../core/sessions/tables.ts";
import { defineTool } from "../../core/tools/tool.ts";
import type { Translate } from "../../core/util/language.ts";
import { oneLine, paragraphs } from "../../core/util/text.ts";
import type { Conclusion } from "../run/conclusion.ts";
import { type CallsMade, footnotes } from "../run/footnotes.ts";
import type { Run } from "../run/run.ts";
import type { Claim } from "../worker/claim.ts";
import { sayToAgent, withoutIncident } from "./say.ts";
import { questions } from "./tables.ts";

const questionSchema = z.object({
  question: z.string().trim().min(1).max(2000),
  choices: z.array(z.string().trim().min(1).max(200)).max(8).default([]).describe("Short answers to choose from"),
});

type Question = z.output<typeof questionSchema>;

const numbered = (choices: string[]) => choices.map((choice, at) => `${at + 1}. ${oneLine(choice)}`).join("\n");

/** The run that calls it posts the question as its reply. */
export const askUser = defineTool({
  name: "ask_user",
  description:
    "Ask the person one question when you cannot go on without their answer. This ends your turn; their reply is the next message.",
  effect: "read",
  asksPerson: true,
  parameters: questionSchema,
  run: async ({ question, choices }) => ({
    status: "ok",
    evidence: { text: `Asked, and awaiting a reply: ${question}\n${numbered(choices)}`.trim(), query: question },
  }),
});

/** Ends a run with the question that its model has put. */
export function asked(run: CallsMade & Pick<Run, "claim">, preamble: string, { args }: ToolCall): Conclusion {
  const question = questionSchema.parse(args);
  const inWords = `${question.question}\n\n${numbered(question.choices.map(literal))}`.trim();
  return {
    reason: "answered",
    text: (t) => paragraphs(preamble, inWords, footnotes(run, t)),
    ...(question.choices.length > 0 && {
      card: (t) => choiceButtons(run.claim, question, t),
      keep: (tx) => rememberQuestion(tx, run.claim, run.input.agent, question),
    }),
  };
}

const codeOf = ({ entry }: Claim) => entry.runId.slice(0, 8);

function choiceButtons(claim: Claim, { choices }: Question, t: Translate): Card {
  const number = incidentOf(claim.session);
  const incident = number ? `#${number} ` : "";
  return {
    title: t("Choose one, or just reply", "请选择，或直接回复"),
    actions: choices.map((label, at) => ({ label, command: `/answer ${incident}${codeOf(claim)} ${at + 1}` })),
  };
}

async function rememberQuestion(tx: Tx, claim: Claim, agent: string, question: Question): Promise<void> {
  const sessionId = claim.session.id;
  const afterSeq = sql`(select last_seq from sessions where id = ${sessionId})`;
  const row = { ...tx.redact(question), code: codeOf(claim), agent, afterSeq };
  await tx
    .insert(questions)
    .values({ sessionId, ...row })
    .onConflictDoUpdate({ target: questions.sessionId, set: row });
}

const stale: Saying = (t) =>
  t("That question is no longer open here. Tell me in words what you want.", "这个问题已失效，请直接用文字告诉我。");

export const answerCommand: Command = {
  name: "answer",
  usage: "QUESTION NUMBER",
  summary: (t) => t("pick one of the choices that I offered", "选择我给出的选项"),
  role: "viewer",
  async run(call) {
    const { tx, session, shared = session } = call;
    const [, code, number] = /^(\w+)\s+(\d+)$/.exec(withoutIncident(call)) ?? [];
    if (!code) return (t) => t("Press a choice's button, or just reply.", "请点击选项按钮，或直接回复。");
    // The lock makes the second of two presses see the first one's message.
    const [open] = await tx
      .select()
      .from(questions)
      .where(and(inArray(questions.sessionId, [session.id, shared.id]), eq(questions.code, code)))
      .for("update");
    if (!open || (await hasMovedOn(tx, open.sessionId, open.afterSeq))) return stale;
    const choice = open.choices[Number(number) - 1];
    const most = open.choices.length;
    if (!choice) return (t) => t(`Choose a number from 1 to ${most}.`, `请选择 1 到 ${most}。`);
    await sayToAgent({ ...call, agent: open.agent }, `${choice} (in answer to: ${open.question})`);
    return undefined;
  },
};

async function hasMovedOn(tx: Tx, sessionId: string, afterSeq: number): Promise<boolean> {
  const movesOn = sql`${inbox.input}->>'kind' in ('message', 'reset')`;
  return (await tx.$count(inbox, and(eq(inbox.sessionId, sessionId), gt(inbox.seq, afterSeq), movesOn))) > 0;
}
