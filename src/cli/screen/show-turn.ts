import { isFancy, printable } from "../../terminal.ts";
import { describeRequest } from "../../turn/calls.ts";
import { type Conversation, type Ending, type Said, Turn, type Viewer } from "../../turn/turn.ts";
import type { Keyboard } from "./keyboard.ts";
import { plainScreen, type Screen } from "./screen.ts";

export const INTERRUPTED = 130;

export const openScreen = async (): Promise<Screen> =>
  isFancy()
    ? (await import("./live.ts")).liveScreen(process.stdout)
    : plainScreen((text) => process.stdout.write(text));

/** The first Ctrl-C cancels `work`. A second leaves, in case the server does not answer. */
export async function interruptibly<Result>(work: (cancelled: AbortSignal) => Promise<Result>): Promise<Result> {
  const cancelled = new AbortController();
  const interrupt = () => (cancelled.signal.aborted ? process.exit(INTERRUPTED) : cancelled.abort());
  process.on("SIGINT", interrupt);
  return work(cancelled.signal).finally(() => process.off("SIGINT", interrupt));
}

/** Without a keyboard, requests for approval are left open. */
export async function showTurn(
  conversation: Conversation,
  said: Said,
  cancelled: AbortSignal,
  screen: Screen,
  keyboard?: Keyboard,
): Promise<Ending> {
  const viewer: Viewer = { text: screen.text, call: screen.call };
  let isOver = false;
  if (keyboard) {
    viewer.decide = async (approval, _call, moot) => {
      screen.end();
      console.log(`\n${printable(describeRequest(approval))}`);
      const isYes = await keyboard.confirm(`Approve ${approval.id}? [y/N] `, moot);
      console.log();
      if (!isOver) screen.wait();
      return isYes ? "approve" : "deny";
    };
  }
  screen.wait();
  return new Turn(conversation, viewer, cancelled).take(said).finally(() => {
    isOver = true;
    screen.end();
  });
}
