import { type Address, directUser } from "../../core/chat/address.ts";
import type { Outgoing } from "../../core/chat/channel.ts";
import type { Action, Severity } from "../../core/chat/message.ts";
import type { ButtonValue } from "./events.ts";
import { withoutPings } from "./markup.ts";

const COLORS: Record<Severity, string> = { critical: "red", warning: "orange", info: "blue", ok: "green" };

const plain = (content: string) => ({ tag: "plain_text", content });

const cell = (weight: number, text: object) => ({
  tag: "column",
  width: "weighted",
  weight,
  elements: [{ tag: "div", text }],
});

const fieldRow = ({ label, value }: { label: string; value: string }) => ({
  tag: "column_set",
  columns: [cell(1, { ...plain(label), text_color: "grey" }), cell(3, plain(value))],
});

function buttonRow(actions: Action[], { chat, thread }: Address) {
  const columns = actions.map(({ label, command, style = "default" }) => {
    const value: ButtonValue = { command, thread, direct: directUser(chat) !== undefined };
    const button = { tag: "button", text: plain(label), type: style, behaviors: [{ type: "callback", value }] };
    return { tag: "column", width: "auto", elements: [button] };
  });
  return { tag: "column_set", flex_mode: "flow", columns };
}

/** Text goes as a card too: only cards render Markdown in full and take over 20 edits, and no edit changes a type. */
export function toCard({ text, preview, card }: Outgoing, to: Address) {
  return {
    schema: "2.0",
    config: { update_multi: true, summary: { content: withoutPings(preview) } },
    header: card && { title: plain(card.title), template: card.severity ? COLORS[card.severity] : "default" },
    body: {
      elements: [
        ...(card?.fields ?? []).map(fieldRow),
        ...(text ? [{ tag: "markdown", content: text }] : []),
        ...(card?.actions?.length ? [buttonRow(card.actions, to)] : []),
      ],
    },
  };
}
