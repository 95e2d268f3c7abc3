const CODE = /```\n?([\s\S]*?)\n?```|`([^`\n]+)`/g;
const TOKEN = /<([^<>|\n]+)(?:\|([^<>\n]*))?>/g;
/** A soft hyphen counts as a letter, so a mark beside one is inside a word. */
const STYLE = /(?<![\p{L}\p{N}\u00ad])([*_~])(?!\s)([^\n]+?)(?<!\s)\1(?![\p{L}\p{N}\u00ad])/gu;
const HELD = /\ue000(\d+)\ue001/g;

export const encode = (typed: string) => typed.replace(/[&<>]/g, (c) => ({ "&": "&amp;", "<": "&lt;" })[c] ?? "&gt;");

const decode = (text: string) => text.replace(/&(amp|lt|gt);/g, (e) => ({ "&amp;": "&", "&lt;": "<" })[e] ?? ">");

function withoutStyles(text: string): string {
  const stripped = text.replace(STYLE, "$2");
  return stripped === text ? text : withoutStyles(stripped);
}

/** What a reader meets. Angle brackets keep their power inside code; `autoParse` gives it to a bare @here too. */
export function readMrkdwn(source: string, autoParse = false) {
  const pinged = autoParse && /@(here|channel|everyone)\b/.test(source) ? ["everyone"] : [];
  const links: string[] = [];
  const held: string[] = [];
  const hold = (text: string) => `\ue000${held.push(text) - 1}\ue001`;
  const release = (text: string): string => text.replace(HELD, (_, index) => release(held[index] ?? ""));

  const prose = source
    .replace(TOKEN, (_, target, label) => {
      if (target.startsWith("@")) pinged.push(target.slice(1));
      else if (target.startsWith("!")) pinged.push("everyone");
      else links.push(decode(target));
      return hold(label ?? target);
    })
    .replace(CODE, (_, block, inline) => hold(block ?? inline))
    .replace(/^(>|&gt;) ?/gm, "");
  const visible = decode(release(withoutStyles(prose))).replace(/[\u00ad\u200b]/g, "");
  return { text: visible.replaceAll("｀", "`"), pinged, links };
}
