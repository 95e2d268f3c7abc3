import { readContent } from "../../core/files/content.ts";
import { oneOffName } from "../../core/sessions/of-chats.ts";
import { UsageError } from "../../core/util/errors.ts";
import { legible, printableJson } from "../terminal.ts";
import { type Call, stillOpen } from "../turn/calls.ts";
import { type Said, Turn } from "../turn/turn.ts";
import { conversationAt, placeOf } from "./conversation.ts";
import type { Flags } from "./flags.ts";
import { readPiped } from "./piped.ts";
import { Keyboard } from "./screen/keyboard.ts";
import { INTERRUPTED, interruptibly, openScreen, showTurn } from "./screen/show-turn.ts";
import { withClient } from "./with-client.ts";

const LONGEST_PIPED_QUESTION = 4000;

export async function run(flags: Flags, words: string[]): Promise<void> {
  const place = placeOf(flags, oneOffName());
  const said = await saidIn(words);
  await withClient(flags.config, async (client) => {
    const conversation = conversationAt(client, place);
    const { ending } = await interruptibly(async (cancelled) => {
      if (process.stdout.isTTY && !flags.json) {
        const keyboard = process.stdin.isTTY ? new Keyboard() : undefined;
        return showTurn(conversation, said, cancelled, await openScreen(), keyboard).finally(() => keyboard?.close());
      }
      // A script gets the answer alone, with none of the remarks and drafts on the way to it.
      const calls = new Map<string, Call>();
      function note(call: Call) {
        calls.set(call.id, call);
        const approval = turn.approvals.get(call.approvalId ?? "");
        if (approval?.holdsRun) console.error(legible(stillOpen(approval)));
      }
      const turn = new Turn(conversation, { text() {}, call: note }, cancelled);
      const reply = await turn.take(said);
      const approvals = [...turn.approvals.values()];
      const tools = [...calls.values()].map(({ tool, args, status, result }) => ({ tool, args, status, result }));
      // The agent's words after an approval take it that the outcome has been seen.
      const approved = reply.kind === "findings" ? [...calls.values()].filter(({ approvalId }) => approvalId) : [];
      const outcomes = approved.flatMap(({ result }) => result ?? []);
      if (flags.json) console.log(printableJson({ ...reply, tools, approvals }));
      else console.log(legible([...outcomes, reply.text, ...approvals.map(stillOpen)].join("\n\n")));
      return reply;
    });
    if (ending === "failed") process.exitCode = 1;
    if (ending === "cancelled") process.exitCode = INTERRUPTED;
  });
}

async function saidIn(words: string[]): Promise<Said> {
  const isPatient = words.at(-1) === "-";
  const text = (isPatient ? words.slice(0, -1) : words).join(" ").trim();
  const piped = process.stdin.isTTY && !isPatient ? undefined : await readPiped(process.stdin, isPatient);
  const { bytes = Buffer.alloc(0), caveats = [] } = piped ?? {};
  for (const caveat of caveats) console.error(caveat);
  if (caveats.length > 0 && bytes.length === 0) console.error("End the command with - to wait, or </dev/null not to.");
  const content = readContent(bytes);
  if (!content) throw new UsageError("The piped input is neither text nor an image. Unpack it first, as with zcat.");
  const pipedText = "text" in content ? content.text.trim() : undefined;

  if (!text) {
    if (pipedText && pipedText.length <= LONGEST_PIPED_QUESTION) return { text: pipedText };
    throw new UsageError('Give a question, as in: dutyroom ask "How is this host doing?"');
  }
  if (pipedText === "") return { text };
  const name = ["stdin", ...caveats.map((caveat) => `(${caveat})`)].join(" ");
  return { text, attachments: [{ name, base64: bytes.toString("base64") }] };
}
