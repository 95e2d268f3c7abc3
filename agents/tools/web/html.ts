import { cleanText } from "../../../core/util/text.ts";

const UNSEEN = /^(script|style|svg|template|noscript)$/;
const BLOCK = /^(p|div|br|hr|h[1-6]|title|tr|ul|ol|dt|dd|pre|table|section|article|header|footer|nav|blockquote)$/;
const ENTITIES = new Map(
  Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " ", mdash: "—", ndash: "–", rsquo: "’" }),
);

const decodeEntities = (text: string): string =>
  text.replace(/&(#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,6});/gi, (whole, name: string) => {
    if (!name.startsWith("#")) return ENTITIES.get(name) ?? whole;
    const code = Number(`0${name.slice(1)}`);
    return code <= 0x10ffff ? cleanText(String.fromCodePoint(code)) : whole;
  });

/** The words of a page, with its links and line breaks. No pattern here backtracks far, whatever the page holds. */
export function htmlToText(html: string): string {
  const tokens = /<!--.*?(?:-->|$)|<[!?][^<>]*>|<(\/?)([a-z][\w:-]*)([\s/][^<>]*)?>|([^<]+|<)/gis;
  const pieces: string[] = [];
  let isPreformatted = false;
  let link: string | undefined;

  for (let token = tokens.exec(html); token; token = tokens.exec(html)) {
    const [, closes, name = "", attributes = "", words] = token;
    const tag = name.toLowerCase();
    if (words) {
      pieces.push(isPreformatted ? words : words.replace(/\s+/g, " "));
    } else if (UNSEEN.test(tag) && !closes && !attributes.endsWith("/")) {
      const end = new RegExp(`</${tag}|$`, "gi");
      end.lastIndex = tokens.lastIndex;
      tokens.lastIndex = end.exec(html)?.index ?? html.length;
    } else if (tag === "a") {
      if (closes && link) pieces.push(` (${link})`);
      link = /\shref=["']?([^"'\s#]+)/i.exec(attributes)?.[1];
    } else if (tag === "li") {
      pieces.push(closes ? "\n" : "\n- ");
    } else if (tag === "td" || tag === "th") {
      if (!closes) pieces.push("| ");
      else pieces.push(" ");
    } else if (BLOCK.test(tag)) {
      if (tag === "pre") isPreformatted = !closes;
      pieces.push("\n");
    }
  }
  const lines = decodeEntities(pieces.join("")).split("\n");
  return lines.flatMap((line) => line.trimEnd() || []).join("\n");
}
