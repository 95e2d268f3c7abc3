import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describeError } from "../../core/util/errors.ts";
import { dim, legible } from "../terminal.ts";
import { checkAgent, conversationAt, placeOf } from "./conversation.ts";
import type { Flags } from "./flags.ts";
import { joinIncident } from "./incident.ts";
import { History } from "./screen/history.ts";
import { Keyboard } from "./screen/keyboard.ts";
import { interruptibly, openScreen, showTurn } from "./screen/show-turn.ts";
import { withClient } from "./with-client.ts";

const HINT = "Ask anything. /help lists commands, Ctrl-C stops an answer, Ctrl-D leaves.";
const LEAVE = /^\/(exit|quit)$/i;

export async function run(flags: Flags): Promise<void> {
  // In an incident, a name of its own tells this terminal's messages from everyone else's.
  const place = placeOf(flags, flags.incident ? randomUUID() : "terminal");
  await withClient(flags.config, async (client) => {
    await checkAgent(client, place);
    const conversation = conversationAt(client, place);
    const screen = await openScreen();
    const isAttended = process.stdin.isTTY && process.stdout.isTTY;
    const keyboard = isAttended ? new Keyboard(new History(join(homedir(), ".dutyroom", "history"))) : undefined;
    let lastAnswer = "";
    const show = (markdown: string) => {
      const print = () => {
        // What the agent says after an approval is also posted to the incident's chats.
        if (lastAnswer && markdown.endsWith(lastAnswer)) return;
        screen.text(markdown);
        screen.end();
        console.log();
      };
      keyboard ? keyboard.abovePrompt(print) : print();
    };
    const incident = place.incident ? await joinIncident(client, place.incident, place.session, show) : undefined;
    if (keyboard) {
      incident?.listen();
      keyboard.abovePrompt(() => console.log(dim(HINT)));
    }
    try {
      const prompt = place.incident ? `#${place.incident}> ` : "> ";
      for await (const line of keyboard?.messages(prompt) ?? createInterface({ input: process.stdin })) {
        const text = line.trim();
        if (LEAVE.test(text)) break;
        if (!text) continue;
        const reply = await interruptibly((cancelled) =>
          showTurn(conversation, { text }, cancelled, screen, keyboard),
        ).catch((error) => console.error(legible(describeError(error))));
        console.log();
        lastAnswer = reply?.kind === "findings" ? reply.text : "";
        if (!keyboard && (!reply || reply.ending === "failed")) process.exitCode = 1;
        if (!keyboard && reply?.ending === "cancelled") break;
      }
    } finally {
      incident?.leave();
      keyboard?.close();
    }
  });
}
