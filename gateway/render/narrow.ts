import type { PlatformCapabilities } from "../../core/chat/capabilities.ts";
import type { ChannelSettings } from "../../core/chat/channel-settings.ts";

/** Settings can take an ability away but never grant one. Streaming alone is a choice, wherever edits exist. */
export function narrow(capabilities: PlatformCapabilities, settings: ChannelSettings): PlatformCapabilities {
  const wanted = settings.capabilities;
  const keeps = (ability: "markdown" | "images" | "edits" | "threads" | "mentions") =>
    capabilities[ability] && wanted[ability] !== false;
  return {
    ...capabilities,
    maxText: Math.min(capabilities.maxText, wanted.max_text ?? Infinity),
    maxLaterText: capabilities.maxLaterText && Math.min(capabilities.maxLaterText, wanted.max_text ?? Infinity),
    markdown: keeps("markdown"),
    cards: wanted.cards === false ? "none" : capabilities.cards,
    maxButtons: wanted.cards === false || wanted.buttons === false ? 0 : capabilities.maxButtons,
    images: keeps("images"),
    edits: keeps("edits"),
    streaming: keeps("edits") && (settings.streaming ?? capabilities.streaming),
    threads: keeps("threads"),
    mentions: keeps("mentions"),
  };
}
