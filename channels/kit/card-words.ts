/** The keys under which the platforms' cards hold what is shown. */
const SHOWN = new Set(["pretext", "title", "name", "description", "text", "content", "value", "footer"]);
const LINKS = new Set(["url", "href", "title_link"]);
/** Controls and layout, whose values nobody sees. */
const HIDDEN = new Set(["actions", "accessory", "behaviors", "config", "image", "thumbnail"]);
const MAX_DEPTH = 20;

function linesIn(node: unknown, key: string, depth: number): string[] {
  if (typeof node === "string") return SHOWN.has(key) || LINKS.has(key) ? [node.trim()] : [];
  if (typeof node === "number") return key === "value" ? [String(node)] : [];
  if (!node || typeof node !== "object" || depth > MAX_DEPTH || HIDDEN.has(key)) return [];
  if (Array.isArray(node)) return node.flatMap((item) => linesIn(item, key, depth + 1));
  const part: Record<string, unknown> = { ...node };
  if (part.type === "actions" || part.tag === "button") return [];
  const lines = Object.entries(part).flatMap(([name, value]) => linesIn(value, name, depth + 1));
  return key === "fields" && lines.length > 1 ? [lines.join(": ")] : lines;
}

/**
 * A message's text, and then the words of its cards, blocks or embeds. Other bots draw these in every way that a
 * platform allows, so they are searched and not parsed.
 */
export const withCardWords = (text: string, cards: unknown): string =>
  [text.trim(), ...linesIn(cards, "", 0).filter((line) => line !== text.trim())].filter(Boolean).join("\n");

/** Stands for a file that is only named. */
export const fileNote = (name: string): string => `[file ${name}]`;
