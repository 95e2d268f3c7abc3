import type { ContentBlock } from "@agentclientprotocol/sdk";
import { Refusal } from "../../../core/util/errors.ts";
import type { Said } from "../../turn/turn.ts";

/** A mention of a file stays where it stood in the sentence, and what the editor embedded becomes an attachment. */
export function readPrompt(blocks: ContentBlock[], mostBytes: number): Said {
  if (Buffer.byteLength(JSON.stringify(blocks)) > mostBytes) {
    const remedy = "Send less, or raise max_attachment_bytes under [delivery].";
    throw new Refusal(413, "body_too_large", `The prompt is over ${mostBytes} bytes. ${remedy}`);
  }
  const attachments: Said["attachments"] = [];
  const pieces = blocks.map((block) => {
    switch (block.type) {
      case "text":
        return block.text;
      case "resource_link":
        return `[${block.name}](${block.uri})`;
      case "image":
        attachments.push({ name: block.uri || `image ${attachments.length + 1}`, base64: block.data });
        return "";
      case "resource": {
        const { resource } = block;
        const base64 = "text" in resource ? Buffer.from(resource.text).toString("base64") : resource.blob;
        attachments.push({ name: resource.uri, base64 });
        return resource.uri;
      }
      default:
        throw new Refusal(400, "unreadable_attachment", `A prompt cannot hold ${block.type}. Send text or an image.`);
    }
  });
  const text = pieces.reduce((whole, piece) => whole + (/\S$/.test(whole) && /^\S/.test(piece) ? " " : "") + piece, "");
  return { text, attachments };
}
